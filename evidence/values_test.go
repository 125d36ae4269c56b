package evidence

import (
	"crypto/rand"
	"strings"
	"testing"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

func TestAnIDHasOneSpellingAndNamesItsStream(t *testing.T) {
	stream := NewStreamID()
	id := stream.NewID()
	if parsed, err := ParseID(id.String()); err != nil || parsed != id || parsed.Stream() != stream {
		t.Errorf("got %s, %v", parsed, err)
	}
	zero := ID{}.String()
	for _, text := range []string{"", stream.String(), strings.ToUpper(zero), zero + "\n", zero[:len(zero)-1] + "b"} {
		if _, err := ParseID(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
	if a, b := GrantID(stream, Digest{1}), GrantID(stream, Digest{2}); a == b || a.Stream() != stream {
		t.Errorf("two pins gave the grants %s and %s", a, b)
	}
}

func TestSpanOf(t *testing.T) {
	for span, want := range map[Span]string{{0, 3}: "pay", {2, 3}: "y", {1, 1}: "", {2, 1}: "", {-1, 2}: "", {0, 4}: ""} {
		if got, ok := span.Of("pay"); got != want || ok != (want != "") {
			t.Errorf("%v gives %q, %t", span, got, ok)
		}
	}
}

func TestWithheldIn(t *testing.T) {
	m := Manifest{Withheld: []string{"marital_status", "--"}}
	for value, want := range map[JSON]string{
		`{"a":[{"Marital Status":1}]}`:   "Marital Status",
		`{"\u0067old_label":1}`:          "gold_label",
		`"{\"GoldAnswer\":1}"`:           "GoldAnswer",
		`{"note":"marital_status","":1}`: "",
		`{"status":1,"++":2}`:            "",
	} {
		if got, found := m.Withholds().In("", value); got != want || found != (want != "") {
			t.Errorf("%s gives %q, want %q", value, got, want)
		}
	}
}

func TestSameStepIgnoresIDsAndSpellingOnly(t *testing.T) {
	call := func(id string, args JSON) *Event {
		return &Event{Run: NewStreamID().NewID(), Type: ToolCallEvent, Call: id, Tool: "score", Args: args}
	}
	original := call("c1", `{"a":5,"n":9007199254740993}`)
	if !SameStep(original, call("c2", `{ "n":9007199254740993, "a":5.0 }`)) {
		t.Error("the same call differs")
	}
	if SameStep(original, call("c1", `{"a":5,"n":9007199254740992}`)) {
		t.Error("numbers were rounded")
	}
}

func TestJointDigestCoversEveryPart(t *testing.T) {
	seen := map[Digest]bool{}
	for i, r := range []Receipt{
		{}, {Execution: Digest{1}}, {Manifest: Digest{1}}, {Anchor: Anchor{Event: 1}}, {Anchor: Anchor{Claim: Digest{1}}},
		{Citations: []Citation{{Event: 1}, {Event: 2}}}, {Citations: []Citation{{Event: 2}, {Event: 1}}}, {States: []Head{{}}},
	} {
		if seen[r.JointDigest()] {
			t.Errorf("receipt %d has an earlier one's digest", i)
		}
		seen[r.JointDigest()] = true
	}
}

func TestCheckpoints(t *testing.T) {
	newKey := func(origin string) (note.Signer, string) {
		private, public, _ := note.GenerateKey(rand.Reader, origin)
		signer, err := note.NewSigner(private)
		if err != nil {
			t.Fatal(err)
		}
		return signer, public
	}
	signer, key := newKey("example.com/log")
	other, otherKey := newKey("example.com/log")
	tree := tlog.Tree{N: 7, Hash: tlog.Hash{1}}
	checkpoint, _ := SignCheckpoint(tree, signer)
	if got, err := OpenBareCheckpoint(checkpoint, key); err != nil || got != tree {
		t.Fatalf("got %v, %v", got, err)
	}
	if _, err := OpenCheckpoint(checkpoint, otherKey); err == nil {
		t.Error("another key opened it")
	}
	opened, _ := OpenNote(checkpoint, key)
	cosigned, _ := note.Sign(opened, other)
	_, withOthers := OpenCheckpoint(cosigned, key)
	if _, bare := OpenBareCheckpoint(cosigned, key); withOthers != nil || bare == nil {
		t.Errorf("with a second signature: %v, and as a bare one: %v", withOthers, bare)
	}
	for _, text := range []string{strings.Replace(opened.Text, "example.com", "other.example", 1), EndorsementText(otherKey)} {
		signed, _ := note.Sign(&note.Note{Text: text}, signer)
		if _, err := OpenCheckpoint(signed, key); err == nil {
			t.Errorf("%q passed for a checkpoint of the log", text)
		}
	}
}
