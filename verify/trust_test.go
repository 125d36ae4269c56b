package verify_test

import (
	"bytes"
	"crypto/x509"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/mod/sumdb/tlog"
	"golang.org/x/text/encoding/unicode"

	"countersign/evidence"
	"countersign/evidence/bundle"
	"countersign/verify"
	"countersign/verify/forge"
	"countersign/verify/report"
	"countersign/verify/stamp/stamptest"
	"countersign/verify/vectors"
)

func TestReadTrust(t *testing.T) {
	key, witness := vectors.Named("small.csb").LogKey, stamptest.NewWitness(t, "w.example").Key
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(key + "\r\n")
	for _, file := range []string{key, " " + key + "\r\n", utf16, "\ufeff{\r\n\"log_key\": \"" + key + "\"\r\n}\r\n"} {
		if got, err := verify.ReadTrust(strings.NewReader(file)); err != nil || !reflect.DeepEqual(got, verify.Trust{LogKey: key}) {
			t.Errorf("%q gives %+v, %v", file, got, err)
		}
	}
	for file, want := range map[string]string{
		"```json\n{}\n```":                               "before its first brace",
		"":                                               "it is empty",
		key[:len(key)-4]:                                 "not a log key",
		"PRIVATE+KEY+log+1+secret":                       "private key",
		strings.Repeat(" ", 1<<20) + key:                 "over 1 MiB",
		`{"witneses":[]}`:                                "witneses",
		`{"log_key":"a","log_key":"b"}`:                  "duplicate",
		`{"log_key":"secret"}`:                           "log_key: not a log key",
		`{"first_admins":["ab"]}`:                        "64 hexadecimal digits",
		`{"checkpoints":["x"]}`:                          "checkpoints",
		`{"witnesses":["x"]}`:                            "witnesses",
		`{"witness_quorum":1}`:                           "there are 0 witnesses",
		`{"stamped_within_seconds":1}`:                   "needs witnesses",
		`{"timestamp_authorities":["x"]}`:                "PEM",
		fmt.Sprintf(`{"witnesses":[%q,%[1]q]}`, witness): "listed twice",
	} {
		if _, err := verify.ReadTrust(strings.NewReader(file)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "+secret") {
			t.Errorf("%.60q gives %v, want %q", file, err, want)
		}
	}
}

func TestABundleSignedWithAnotherKeyIsNeverVerified(t *testing.T) {
	trust := verify.Trust{LogKey: vectors.Named("loan.csb").LogKey}
	f := newForger(t, "loan.csb")
	expect(t, check(f.sign(t), trust), "log", "not the trusted key")
	if r := check(f.sign(t), verify.Trust{}); r.Verdict != verify.Untrusted {
		t.Errorf("with no key it is %s", r.Verdict)
	}

	// The records are untouched, and only the checkpoint is the forger's.
	b := open(t, "loan.csb")
	file, _ := b.Sign(f.signer)
	expect(t, check(file, trust), "log", "not signed by")

	// The trusted key is named, and never handed over to the forger's.
	export := forge.Last[*evidence.Export](b)
	b.Insert(b.Records[len(b.Records)-2], byService(evidence.LogStream, &evidence.LogKey{Key: f.key, Restored: true}))
	export.Relies = append(export.Relies, evidence.LogStream)
	file, _ = b.Sign(f.signer)
	expect(t, check(file, trust), "log", "did not endorse")
}

func TestPinsCatchAConsistentRebuild(t *testing.T) {
	v, genuine := vectors.Named("loan.csb"), open(t, "loan.csb")
	trust := verify.Trust{
		LogKey:      v.LogKey,
		FirstAdmins: []evidence.Digest{forge.All[*evidence.Activation](genuine)[0].Is.Passkey},
		FirstPolicy: evidence.OfPolicy.Sum([]byte(forge.All[*evidence.Policy](genuine)[0].Is.Text)),
	}
	expect(t, check(v.Bytes(), trust), "", "")

	f := newForger(t, "loan.csb")
	trust.LogKey = f.key
	expect(t, check(f.sign(t), trust), "approval", "not one of the trusted first administrators")
	trust.FirstAdmins = nil
	forge.All[*evidence.Policy](f.Bundle)[0].Is.Text += "\n# changed\n"
	f.Receipts = forge.Everything
	expect(t, check(f.sign(t), trust), "approval", "first policy")
}

// upTo returns the checkpoint that a forger's log had just after a record, and
// the record's proof in it.
func (f *forger) upTo(t *testing.T, r *forge.Record) (checkpoint string, s evidence.Stamp) {
	t.Helper()
	all := f.Records
	defer func() { f.Records = all }()
	for f.Records[len(f.Records)-1] != r {
		f.Records = f.Records[:len(f.Records)-1]
	}
	file := f.sign(t)
	reader, err := bundle.Open(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	entry, _ := reader.Entry(reader.Len() - 1) // it was just written
	s = evidence.Stamp{Record: r.Index, Checkpoint: reader.Opening.Checkpoint}
	for _, hash := range entry.Proof {
		s.Proof = append(s.Proof, hash)
	}
	return s.Checkpoint, s
}

func TestEarlierCheckpoints(t *testing.T) {
	f := newForger(t, "loan.csb")
	against := func(checkpoint string) *verify.Report {
		return check(f.sign(t), verify.Trust{LogKey: f.key, Checkpoints: []string{checkpoint}})
	}
	for _, r := range f.Records {
		checkpoint, _ := f.upTo(t, r)
		expect(t, against(checkpoint), "", "")
	}
	checkpoint, _ := f.upTo(t, last[*evidence.Result](f).Record)
	last[*evidence.Result](f).Is.Status = evidence.Failed
	expect(t, against(checkpoint), "log", "the log was rewritten")

	export := last[*evidence.Export](f)
	export.Index += 8
	sized := func(n int64) string {
		text, _ := evidence.SignCheckpoint(tlog.Tree{N: n}, f.signer)
		return string(text)
	}
	expect(t, against(sized(export.Index+2)), "log", "later than the bundle")
	expect(t, against(sized(export.Index-1)), "log", fmt.Sprintf("since=%d", export.Index-1))
	export.Is.Since = []int64{export.Index - 1}
	expect(t, f.verify(t), "", "")
	expect(t, against(sized(export.Index-1)), "log", "the log was rewritten")
}

var stampsShown = map[string]string{
	"not demanded": "carries 1 stamp from outside parties, who count only if",
	"witnessed":    "UTC by <bdi>one.example",
	"timestamped":  "<dt>Timestamped</dt><dd>2027-01-04 11:15:05 UTC by <bdi>CN=TSA",
}

func TestStamps(t *testing.T) {
	one, two := stamptest.NewWitness(t, "one.example"), stamptest.NewWitness(t, "two.example")
	tsa, otherTSA := stamptest.NewAuthority("TSA", x509.ExtKeyUsageTimeStamping), stamptest.NewAuthority("TSA", x509.ExtKeyUsageTimeStamping)
	f := newForger(t, "loan.csb")
	decisions := inCase[*evidence.Decision](f)
	stampOf := func(r *forge.Record, edit func(*evidence.Stamp)) []evidence.Stamp {
		checkpoint, s := f.upTo(t, r)
		s.Checkpoint, s.Timestamp = one.Cosign([]byte(checkpoint)), tsa.Stamp([]byte(checkpoint), r.Time.UTC().Add(time.Minute))
		if edit != nil {
			edit(&s)
		}
		return []evidence.Stamp{s}
	}
	both, first := stampOf(decisions[1].Record, nil), stampOf(decisions[0].Record, nil)
	broken := func(edit func(*evidence.Stamp)) []evidence.Stamp { return stampOf(decisions[1].Record, edit) }
	unrelated := byService(forge.All[*evidence.Person](f.Bundle)[0].Stream, &evidence.Revocation{Role: "none"})
	unrelated.Index = last[*evidence.Export](f).Index
	f.before(last[*evidence.Export](f).Record, unrelated)

	witnessed, timed := verify.Trust{Witnesses: []string{one.Key}}, verify.Trust{TimestampAuthorities: []string{tsa.PEM}}
	for name, c := range map[string]struct {
		stamps  []evidence.Stamp
		trust   verify.Trust
		because string // of a failure
	}{
		"not demanded":        {both, verify.Trust{}, ""},
		"witnessed":           {both, witnessed, ""},
		"timestamped":         {both, timed, ""},
		"one of two":          {both, verify.Trust{Witnesses: []string{two.Key, one.Key}, WitnessQuorum: 1}, ""},
		"in time":             {both, verify.Trust{TimestampAuthorities: timed.TimestampAuthorities, StampedWithin: 120}, ""},
		"too late":            {both, verify.Trust{TimestampAuthorities: timed.TimestampAuthorities, StampedWithin: 30}, "within 30 seconds"},
		"none":                {nil, witnessed, "0 trusted witnesses"},
		"one witness twice":   {append(first, both...), verify.Trust{Witnesses: []string{one.Key, two.Key}}, "1 trusted witnesses"},
		"an earlier decision": {first, timed, "no trusted authority"},
		"another stream":      {stampOf(unrelated, nil), witnessed, "0 trusted witnesses"},
		"another authority":   {both, verify.Trust{TimestampAuthorities: []string{otherTSA.PEM}}, "no trusted authority"},
		"another record":      {broken(func(s *evidence.Stamp) { s.Record = decisions[0].Index }), verify.Trust{}, "proof does not lead"},
		"another token":       {broken(func(s *evidence.Stamp) { s.Timestamp = first[0].Timestamp }), timed, "another checkpoint"},
		"not the log's":       {broken(func(s *evidence.Stamp) { s.Checkpoint = strings.Replace(s.Checkpoint, "— ", "— x", 1) }), witnessed, "no key of the log"},
	} {
		t.Run(name, func(t *testing.T) {
			last[*evidence.Export](f).Is.Stamps, c.trust.LogKey = c.stamps, f.key
			fails := "log"
			if c.because == "" {
				fails = ""
			}
			r := check(f.sign(t), c.trust)
			expect(t, r, fails, c.because)
			section, err := report.Render("", r)
			if shown := strings.Contains(string(section.HTML), stampsShown[name]); err != nil || !shown {
				t.Errorf("the report lacks %q: %v", stampsShown[name], err)
			}
		})
	}
}
