package search

// A Sketch is a Bloom filter of a case's words. It is small enough to keep in a list's own index, where it rules out
// nearly every other case with no lookup. A case has all of some words only if its sketch has every bit of theirs.
type Sketch [2]int64

// SketchOf returns the sketch of those terms that are words.
func SketchOf(terms []Term) (s Sketch) {
	for _, term := range terms {
		if term.Field != Word {
			continue
		}
		// With four bits a word, a case of ten words passes for about 1 other word in 200.
		for i, key := 0, term.Key(); i < 4; i, key = i+1, key>>6 {
			s[i%2] |= 1 << (key & 63)
		}
	}
	return s
}
