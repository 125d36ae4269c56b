package models

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"sync"
	"time"
)

// FolderVariable is the environment variable that names another folder, or "none" to run without models.
const FolderVariable = "COUNTERSIGN_MODELS"

// ErrNotPulled means that a model is not in the folder, or not yet.
var ErrNotPulled = errors.New("the model is not installed: run countersign model pull")

var errWrongDigest = errors.New("its SHA-256 is not the pinned one")

// A Folder holds pulled models. The zero Folder holds none, and never will.
type Folder string

// DefaultFolder is this user's folder of models.
func DefaultFolder() Folder {
	switch set := os.Getenv(FolderVariable); set {
	case "none":
		return ""
	case "":
		cache, err := os.UserCacheDir()
		if err != nil {
			return "" // a user with no home has pulled nothing
		}
		return Folder(filepath.Join(cache, "countersign", "models"))
	default:
		return Folder(set)
	}
}

// Path is where the folder keeps a file. The name carries the digest, so that releases which pin
// different weights can share a folder.
func (f Folder) Path(file File) string {
	return filepath.Join(string(f), file.SHA256[:16]+"-"+path.Base(file.Path))
}

// Await waits for a model, which may be pulled while the service runs. It returns false if ctx ends first.
func (f Folder) Await(ctx context.Context, model Model) bool {
	for !f.Has(model) {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(time.Second):
		}
	}
	return true
}

// Has reports whether all of a model's files have arrived. It is cheap, and does not read them.
func (f Folder) Has(model Model) bool {
	if f == "" {
		return false
	}
	for _, file := range model.Files {
		if _, err := os.Stat(f.Path(file)); err != nil {
			return false
		}
	}
	return true
}

// Check reads all of a model's files and compares their digests.
func (f Folder) Check(model Model) error {
	if !f.Has(model) {
		return ErrNotPulled
	}
	for _, file := range model.Files {
		if err := file.check(f.Path(file)); err != nil {
			return fmt.Errorf("%s is damaged (%w): run countersign model pull", f.Path(file), err)
		}
	}
	return nil
}

func (file File) check(name string) error {
	content, err := os.Open(name)
	if err != nil {
		return err
	}
	defer content.Close()
	return file.copy(io.Discard, content)
}

// copy fails unless from holds exactly the pinned bytes.
func (file File) copy(to io.Writer, from io.Reader) error {
	digest := sha256.New()
	if _, err := io.Copy(io.MultiWriter(to, digest), io.LimitReader(from, file.Size+1)); err != nil {
		return err
	}
	if hex.EncodeToString(digest.Sum(nil)) != file.SHA256 {
		return errWrongDigest
	}
	return nil
}

// OnceArrived returns a function that gives the loaded model, or ErrNotPulled while its files are missing.
// Digests are checked before load runs. Only success is remembered, so a running service picks up a model
// that is pulled or repaired later.
func OnceArrived[T any](f Folder, model Model, load func(Folder) (T, error)) func() (T, error) {
	var (
		mu     sync.Mutex
		loaded *T
	)
	return func() (value T, err error) {
		mu.Lock()
		defer mu.Unlock()
		if loaded != nil {
			return *loaded, nil
		}
		if err = f.Check(model); err != nil {
			return value, err
		}
		if value, err = load(f); err == nil {
			loaded = &value
		}
		return value, err
	}
}
