package attack

import (
	"errors"
	"strings"

	"golang.org/x/mod/sumdb/note"

	"countersign/evidence"
	"countersign/verify/forge"
)

// Rewrite is the attacker who rebuilds everything. It changes words, for others of the same length,
// in the documents, events, claims and quotes. With impersonate it also replaces every passkey
// with its own, and signs the decisions again.
func Rewrite(file []byte, key note.Signer, words *strings.Replacer, impersonate bool) ([]byte, error) {
	b, err := forge.Open(file)
	if err != nil {
		return nil, err
	}
	for _, version := range forge.All[*evidence.Version](b) {
		text := words.Replace(string(b.Documents[version.Is.Text]))
		delete(b.Documents, version.Is.Text)
		version.Is.Text = b.AddDocument([]byte(text))
		version.Is.Original = version.Is.Text
	}
	for _, e := range forge.All[*evidence.Event](b) {
		e.Is.Text = words.Replace(e.Is.Text)
	}
	claim := &forge.Last[*evidence.Event](b).Is.Answer.Claims[0]
	citation := &forge.Last[*evidence.Receipts](b).Is.Receipts[0].Citations[0]
	if !set(&claim.Text, words.Replace(claim.Text)) || !set(&citation.Quote, words.Replace(citation.Quote)) ||
		!set(&claim.Value, evidence.JSON(words.Replace(string(claim.Value)))) {
		return nil, errors.New("the rewrite leaves the claim, its value or its quote as it was")
	}
	if b.Receipts = forge.Everything; impersonate {
		b.Impersonate()
	}
	return b.Sign(key)
}
