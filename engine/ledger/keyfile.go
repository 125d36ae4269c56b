package ledger

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/mod/sumdb/note"
)

// A KeyFile is a Keyring in a file, with one signed-note private key to a line.
// It is read again when a key is missing, so adding one needs no restart.
type KeyFile struct {
	Path    string
	signers sync.Map
}

// Signer returns the signer for a verifier key.
func (f *KeyFile) Signer(key string) (note.Signer, error) {
	if signer, ok := f.signers.Load(key); ok {
		return signer.(note.Signer), nil
	}
	text, err := os.ReadFile(f.Path)
	if err != nil {
		return nil, fmt.Errorf("read the log's private key: %w", err)
	}
	for private := range strings.FieldsSeq(string(text)) {
		signer, err := note.NewSigner(private)
		if err != nil {
			return nil, fmt.Errorf("%s holds something that is not a private log key", f.Path)
		}
		if publicKey(signer, private) == key {
			f.signers.Store(key, signer)
			return signer, nil
		}
	}
	return nil, fmt.Errorf("%s has no private key for %s", f.Path, key)
}

// publicKey derives the whole verifier key: a signer's own 32-bit hash of it is
// too short to identify it by. NewSigner has already checked the form.
func publicKey(signer note.Signer, private string) string {
	seed, _ := base64.StdEncoding.DecodeString(strings.SplitN(private, "+", 5)[4])
	key, _ := note.NewEd25519VerifierKey(signer.Name(), ed25519.NewKeyFromSeed(seed[1:]).Public().(ed25519.PublicKey))
	return key
}

// Generate adds a new key for an origin to the file, and returns its verifier key.
func (f *KeyFile) Generate(origin string) (string, error) {
	private, public, err := note.GenerateKey(rand.Reader, origin)
	if err == nil {
		_, err = note.NewSigner(private)
	}
	if err != nil {
		return "", fmt.Errorf("%q cannot be a log's origin: use a name such as bank.example/countersign, with no space or plus sign", origin)
	}
	file, err := os.OpenFile(f.Path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return "", err
	}
	// A checkpoint must never outlive the key that signed it, so sync both the
	// file and its name.
	_, err = file.WriteString("\n" + private + "\n")
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil || runtime.GOOS == "windows" {
		return public, err
	}
	dir, err := os.Open(filepath.Dir(f.Path))
	if err != nil {
		return "", err
	}
	return public, errors.Join(dir.Sync(), dir.Close())
}
