package ledger

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
)

// A keptFile holds the latest checkpoint outside the database, where putting
// back an older database does not change it. Each batch overwrites it before
// anyone is answered, which outlasts the process and costs no sync. It is synced
// every second, so after a power cut it may be that much older, but never newer,
// than the log. A nil keptFile keeps nothing.
type keptFile struct {
	mu       sync.Mutex
	file     *os.File
	written  []byte
	unsynced bool
}

// ReadKept returns the checkpoint that a ledger kept in a file, or nil if none did.
func ReadKept(path string) (checkpoint []byte, err error) {
	// Another process may be writing it, so read until it stands still.
	for earlier := []byte{0}; err == nil && !bytes.Equal(earlier, checkpoint); {
		earlier = checkpoint
		if checkpoint, err = os.ReadFile(path); len(checkpoint) == 0 {
			break
		}
	}
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(checkpoint) == 0 {
		return nil, nil
	}
	return checkpoint, err
}

func openKept(path string) (*keptFile, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	return &keptFile{file: file}, SyncName(path)
}

func (k *keptFile) write(checkpoint []byte) error {
	if k == nil {
		return nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if bytes.Equal(checkpoint, k.written) {
		return nil
	}
	_, err := k.file.WriteAt(checkpoint, 0)
	if err == nil && len(checkpoint) != len(k.written) {
		err = k.file.Truncate(int64(len(checkpoint)))
	}
	if err != nil {
		return fmt.Errorf("the latest checkpoint cannot be kept: %w", err)
	}
	k.written, k.unsynced = checkpoint, true
	return nil
}

// sync lets writes go on meanwhile. If it fails, the next batch writes the file again.
func (k *keptFile) sync() {
	if k == nil {
		return
	}
	k.mu.Lock()
	unsynced := k.unsynced
	k.unsynced = false
	k.mu.Unlock()
	if unsynced && k.file.Sync() != nil {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.written = nil
	}
}

func (k *keptFile) close() {
	if k != nil {
		k.sync()
		_ = k.file.Close() // an older checkpoint is still a true one
	}
}
