package verify_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"countersign/evidence"
	"countersign/evidence/bundle"
	"countersign/verify"
	"countersign/verify/forge"
	"countersign/verify/vectors"
)

var everyBit = flag.Bool("every-bit", false, "also flip each bit of the sample bundle, which takes minutes")

var scrambles = flag.Int("scrambles", 100, "how many scrambled histories to check")

// No key is given: even so, no byte is free to change.
func TestAChangeToAnyByteFails(t *testing.T) {
	for part, parts := 0, runtime.GOMAXPROCS(0); part < parts; part++ {
		t.Run(fmt.Sprint("part ", part), func(t *testing.T) {
			t.Parallel()
			file, random := vectors.Named("small.csb").Bytes(), rand.New(rand.NewPCG(1, uint64(part)))
			for i := part; i < len(file); i += parts {
				masks := []byte{byte(1 + random.IntN(255))}
				if *everyBit {
					masks = append(masks, 1, 2, 4, 8, 16, 32, 64, 128)
				}
				for _, mask := range masks {
					file[i] ^= mask
					if r := check(file, verify.Trust{}); r.Verdict != verify.Failed || r.Err() == nil {
						t.Errorf("byte %d xor %#x: %s", i, mask, r.Verdict)
					}
					file[i] ^= mask
				}
			}
		})
	}
}

// Base64 and signature lines are where one value could have two spellings.
func TestEveryValueOfTheCheckpointsLineEndsFails(t *testing.T) {
	file := vectors.Named("small.csb").Bytes()
	reader, err := bundle.Open(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	checkpoint := []byte(reader.Opening.Checkpoint)
	start := bytes.Index(file, checkpoint)
	for _, end := range []int{start + bytes.Index(checkpoint, []byte("\n\n")) + 1, start + len(checkpoint)} {
		for i := end - 3; i < end; i++ {
			for mask := 1; mask < 256; mask++ {
				file[i] ^= byte(mask)
				if r := check(file, verify.Trust{}); r.Verdict != verify.Failed {
					t.Errorf("byte %d xor %#x: %s", i, mask, r.Verdict)
				}
				file[i] ^= byte(mask)
			}
		}
	}
}

func TestEveryTruncationAndExtensionFails(t *testing.T) {
	v := vectors.Named("small.csb")
	file, trust := v.Bytes(), verify.Trust{LogKey: v.LogKey}
	for n := range file {
		expect(t, check(file[:n], trust), "log", "")
		expect(t, check(file[n+1:], trust), "log", "")
	}
	for b := range 256 {
		expect(t, check(append(v.Bytes(), byte(b)), trust), "log", "goes on after its last item")
	}
	expect(t, check(slices.Concat(file, file), trust), "log", "goes on after its last item")
}

// rewrite frames other entries under a vector's own checkpoint, as someone
// without the log key could.
func rewrite(t *testing.T, vector string, edit func([]bundle.Entry) []bundle.Entry) []byte {
	t.Helper()
	file := vectors.Named(vector).Bytes()
	reader, err := bundle.Open(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	entries := make([]bundle.Entry, reader.Len())
	for i := range entries {
		entries[i], _ = reader.Entry(i) // TestVectors has read them
	}
	entries, opening := edit(entries), reader.Opening
	opening.Entries = int64(len(entries))
	var out bytes.Buffer
	w := bundle.NewWriter(&out, opening)
	for _, e := range entries {
		_ = w.Entry(e) // a buffer never fails
	}
	for _, c := range reader.Consistencies {
		_ = w.Consistency(c)
	}
	for _, digest := range reader.Digests() {
		data, _ := reader.Document(digest)
		_ = w.Document(bundle.Document{Digest: digest, Data: data})
	}
	_ = w.Flush()
	return out.Bytes()
}

func TestNoEntryCanBeDroppedRepeatedMovedOrEmptied(t *testing.T) {
	trust := verify.Trust{LogKey: vectors.Named("small.csb").LogKey}
	expect(t, check(rewrite(t, "small.csb", slices.Clone), trust), "", "")
	for i := range open(t, "small.csb").Records {
		for name, edit := range map[string]func([]bundle.Entry) []bundle.Entry{
			"dropped":  func(e []bundle.Entry) []bundle.Entry { return slices.Delete(e, i, i+1) },
			"repeated": func(e []bundle.Entry) []bundle.Entry { return slices.Insert(e, i, e[i]) },
			"the end":  func(e []bundle.Entry) []bundle.Entry { return e[:i] },
			"moved":    func(e []bundle.Entry) []bundle.Entry { j := (i + 1) % len(e); e[i], e[j] = e[j], e[i]; return e },
			"emptied":  func(e []bundle.Entry) []bundle.Entry { e[i].Body = nil; return e },
			"unproven": func(e []bundle.Entry) []bundle.Entry { e[i].Proof = nil; return e },
		} {
			if r := check(rewrite(t, "small.csb", edit), trust); r.Checks[verify.Log].Status != verify.Fail {
				t.Errorf("entry %d %s: the log check passed%s", i, name, problems(r))
			}
		}
	}
}

func TestRecordsSplicedFromAnotherCaseFail(t *testing.T) {
	for _, foreign := range open(t, "small.csb").Records {
		f := newForger(t, "loan.csb")
		if _, exports := foreign.Content.(*evidence.Export); exports || foreign.Stream != open(t, "small.csb").Case() {
			continue
		}
		foreign.Stream, foreign.Index, foreign.Time = f.Case(), 0, 0
		f.before(last[*evidence.Export](f).Record, foreign)
		r := f.verify(t)
		if noFault(t, r); r.Verdict != verify.Failed {
			t.Errorf("a %s record of another case: %s", foreign.Content.Kind(), r.Verdict)
		}
	}
}

func TestADeeplyNestedBodyFails(t *testing.T) {
	file := rewrite(t, "small.csb", func(e []bundle.Entry) []bundle.Entry {
		r, _ := evidence.ParseRecord(e[3].Header, e[3].Body) // TestVectors has read it
		e[3].Body = slices.Concat(bytes.TrimSuffix(e[3].Body, evidence.Encode(r.Content)), bytes.Repeat([]byte{0x81}, 400_000))
		return e
	})
	if r := check(file, verify.Trust{}); r.Verdict != verify.Failed || !bytes.Contains([]byte(problems(r)), []byte("unreadable invitation")) {
		t.Errorf("%s%s", r.Verdict, problems(r))
	}
}

func FuzzBundle(f *testing.F) {
	v := vectors.Named("small.csb")
	f.Add(v.Bytes())
	f.Fuzz(func(t *testing.T, file []byte) {
		if r := check(file, verify.Trust{LogKey: v.LogKey}); r.Verdict != verify.Failed && !bytes.Equal(file, v.Bytes()) {
			t.Errorf("another file is %s", r.Verdict)
		}
	})
}

// A holder of the log key can sign records in any order and in any stream. The
// verifier must give a verdict on each such history, and a reason for a failure.
func TestScrambledHistoriesGetAVerdict(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range *scrambles {
		b := open(t, "loan.csb")
		signer, key, err := b.ReplaceLogKey()
		if err != nil {
			t.Fatal(err)
		}
		if random.IntN(2) == 0 {
			b.UpgradeFrom(b.Records[0])
		}
		for range 1 + random.IntN(4) {
			scramble(b, random)
		}
		file, err := b.Sign(signer)
		if err != nil {
			t.Fatal(err)
		}
		r := check(file, verify.Trust{LogKey: key})
		if noFault(t, r); r.Verdict != verify.Failed || r.Err() == nil {
			t.Errorf("%s, though no passkey signed this history", r.Verdict)
		}
	}
}

func scramble(b *forge.Bundle, random *rand.Rand) {
	one, other := b.Records[random.IntN(len(b.Records))], b.Records[random.IntN(len(b.Records))]
	switch random.IntN(4) {
	case 0:
		b.Remove(one)
	case 1:
		b.Insert(other, one.Copy())
	case 2:
		one.Stream = other.Stream
	default:
		one.Content, other.Content = other.Content, one.Content
	}
}
