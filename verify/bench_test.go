package verify_test

import (
	"bytes"
	"crypto/sha256"
	"slices"
	"testing"
	"time"

	"github.com/go-webauthn/webauthn/protocol/webauthncose"
	"golang.org/x/mod/sumdb/tlog"

	"countersign/approvals/policy"
	"countersign/evidence"
	"countersign/evidence/bundle"
	"countersign/verify"
	"countersign/verify/vectors"
)

// bare returns the signature checks and hashing that a bundle calls for, on
// input that is already parsed: the floor under any verifier of this format.
func bare(b *testing.B, v vectors.Vector) func() {
	b.Helper()
	file := v.Bytes()
	reader, err := bundle.Open(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		b.Fatal(err)
	}
	checkpoint := []byte(reader.Opening.Checkpoint)
	tree, _, _ := evidence.CheckpointTree(checkpoint)
	work := []func() bool{func() bool { _, err := evidence.OpenNote(checkpoint, v.LogKey); return err == nil }}
	hash := func(data []byte) {
		work = append(work, func() bool { return evidence.OfBody.Sum(data) != evidence.Digest{} })
	}
	keys := map[string]any{}
	for i := range reader.Len() {
		entry, _ := reader.Entry(i) // TestVectors has read them
		r, _ := evidence.ParseRecord(entry.Header, entry.Body)
		work = append(work, func() bool {
			return tlog.CheckRecord(entry.Proof, tree.N, tree.Hash, r.Index, tlog.RecordHash(entry.Header)) == nil
		})
		content := evidence.Encode(r.Content)
		hash(entry.Header)
		hash(content)
		hash(slices.Concat(entry.Body[:len(entry.Body)-len(content)], r.ContentDigest[:]))
		switch c := r.Content.(type) {
		case *evidence.Passkey:
			keys[string(c.ID)], _ = webauthncose.ParsePublicKey(c.PublicKey)
		case *evidence.Decision:
			hash(evidence.Encode(&c.Statement))
			work = append(work, func() bool {
				client := sha256.Sum256(c.ClientData)
				ok, _ := webauthncose.VerifySignature(keys[string(c.Passkey)], slices.Concat(c.AuthenticatorData, client[:]), c.Signature)
				return ok
			})
		case *evidence.Run, *evidence.Event:
			hash(make([]byte, 2*len(evidence.Digest{})))
		case *evidence.Receipts:
			for _, receipt := range c.Receipts {
				hash(evidence.Encode(&receipt))
			}
		}
	}
	for _, digest := range reader.Digests() {
		document, _ := reader.Document(digest)
		hash(document)
	}
	return func() {
		for _, do := range work {
			if !do() {
				b.Fatal("a bare check failed")
			}
		}
	}
}

func whole(b *testing.B, v vectors.Vector) func() {
	b.Helper()
	file := v.Bytes()
	return func() {
		if r := check(file, verify.Trust{LogKey: v.LogKey}); r.Verdict != verify.Verified {
			b.Fatal(r.Err())
		}
	}
}

// BenchmarkOneApproval times one of many bundles under the same policy. A process compiles a policy
// once, which "policy" times.
func BenchmarkOneApproval(b *testing.B) { benchmark(b, "small.csb") }

func BenchmarkMortgage(b *testing.B) { benchmark(b, "format-2-mortgage.csb") }

func BenchmarkLongCase(b *testing.B) { benchmark(b, "loan.csb") }

func compile(b *testing.B, v vectors.Vector) func() {
	b.Helper()
	text := check(v.Bytes(), verify.Trust{}).World.Stream(evidence.PolicyStream).Policy.Text()
	return func() {
		if _, err := policy.Parse(text); err != nil {
			b.Fatal(err)
		}
	}
}

func benchmark(b *testing.B, vector string) {
	b.Helper()
	v := vectors.Named(vector)
	for name, prepare := range map[string]func(*testing.B, vectors.Vector) func(){"verify": whole, "bare": bare, "policy": compile} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for run := prepare(b, v); b.Loop(); {
				run()
			}
		})
	}
	// Taking turns, and medians, keep the ratio steady on a busy machine.
	b.Run("ratio", func(b *testing.B) {
		runs, took := []func(){whole(b, v), bare(b, v)}, [2][]time.Duration{}
		for b.Loop() {
			for i, run := range runs {
				start := time.Now()
				run()
				took[i] = append(took[i], time.Since(start))
			}
		}
		median := func(i int) float64 { return slices.Sorted(slices.Values(took[i]))[len(took[i])/2].Seconds() * 1e6 }
		b.ReportMetric(median(0), "verify-µs")
		b.ReportMetric(median(1), "bare-µs")
		b.ReportMetric(median(0)/median(1), "ratio")
	})
}
