package ocr

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// Unknown stands for a character that is not of the Latin script.
const Unknown = unicode.ReplacementChar

// A Character is one that was read on a line. Spaces are not characters: the model often misses them.
type Character struct {
	Rune       rune
	Rival      rune    // the next most likely reading, or 0 for none at all
	X          float64 // roughly its middle, in the line's pixels
	Confidence float32
	Space      float32 // how likely it is that a space comes before it
	Skipped    float32 // how likely it is that a digit, point or sign before it was not read
}

const blank = 0

// An alphabet merges the model's classes that mean the same here, such as a comma and its wide Chinese form.
type alphabet struct {
	runes   []rune
	classes []int // for each of the model's classes, an index into runes
}

var sameAs = map[rune]rune{
	'—': '-', '一': '-', '─': '-', '‘': '\'', '’': '\'', '′': '\'', '´': '\'', '“': '"', '”': '"', '″': '"',
	'。': '.', '、': ',', '∶': ':', '【': '[', '】': ']', '│': '|', '口': '□', '回': '□', '区': '□', '√': '✓',
	'·': '•', '‧': '•', '●': '•', '■': '•', '▪': '•', '◆': '•', '◎': '○', '⊙': '○', '〇': '○',
}

// alphabetOf takes the model's characters, one to a line. Its first class is the blank, and its last the space.
func alphabetOf(characters string) alphabet {
	a := alphabet{runes: []rune{blank, ' '}, classes: []int{0}}
	for _, r := range strings.ReplaceAll(characters, "\n", "") + " " {
		if folded := width.LookupRune(r).Folded(); folded != 0 {
			r = folded
		}
		if same, found := sameAs[r]; found {
			r = same
		} else if r > unicode.MaxLatin1 && !unicode.Is(unicode.Latin, r) && !strings.ContainsRune("□○…™", r) {
			r = Unknown
		}
		if !slices.Contains(a.runes, r) {
			a.runes = append(a.runes, r)
		}
		a.classes = append(a.classes, slices.Index(a.runes, r))
	}
	return a
}

// A step is the model's view of a few columns of the line.
type step struct {
	best, rival         rune
	ofBest, ofRival     float32
	ofSpace, ofAnything float32 // anything but a space or the blank
}

func (a alphabet) step(probabilities []float32) (s step) {
	merged := make([]float32, len(a.runes))
	for class, p := range probabilities {
		if p > 1e-7 { // nearly all are less, and would queue up to be added to Unknown
			merged[a.classes[class]] += p
		}
	}
	s.ofSpace, s.ofAnything = merged[1], 1-merged[0]-merged[1]
	merged[0], merged[1] = merged[0]+merged[1], 0
	for i, p := range merged {
		if p > s.ofBest {
			s.best, s.ofBest, s.rival, s.ofRival = a.runes[i], p, s.best, s.ofBest
		} else if p > s.ofRival {
			s.rival, s.ofRival = a.runes[i], p
		}
	}
	return s
}

// decode takes the best class of each step, and merges repeats that no blank parts (greedy CTC decoding).
func decode(steps []step, left float64) (line []Character) {
	var space, skipped float32
	for i := 0; i < len(steps); {
		s, start := steps[i], i
		if i++; s.best == blank {
			space = max(space, s.ofSpace)
			spills := start > 0 && steps[start-1].best == s.rival || i < len(steps) && steps[i].best == s.rival
			if !spills && strings.ContainsRune("0123456789.,-(", s.rival) {
				skipped = max(skipped, s.ofRival)
			}
			continue
		}
		for ; i < len(steps) && steps[i].best == s.best; i++ {
			if steps[i].ofBest > s.ofBest {
				s = steps[i]
			}
		}
		line = append(line, Character{
			Rune: s.best, Rival: s.rival, X: left + float64(start+i)/2*stepWidth, Space: space, Skipped: skipped,
			// A character that lies between two steps shares each with the blank, which is no doubt about what it is.
			Confidence: min(s.ofBest/s.ofAnything, s.ofBest+0.3),
		})
		space, skipped = 0, 0
	}
	return line
}
