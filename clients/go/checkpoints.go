package countersign

import (
	"io"
	"log/slog"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"countersign/evidence"
)

// Checkpoints keeps the log's signed checkpoints. Whoever holds one can show
// that the log was later rewritten, by listing it in the verifier's trust file.
type Checkpoints struct {
	// Archive, if set before the first write, gets each new checkpoint as a JSON
	// string on a line. Append to a file: a rewritten log's checkpoint must not
	// replace the one that exposes it.
	Archive io.Writer

	mu           sync.Mutex
	latest, last string
	size         int64
}

// Latest returns the checkpoint of the largest tree so far, and that tree's size.
func (c *Checkpoints) Latest() (checkpoint string, size int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.latest, c.size
}

// keep never fails a call, since the write that it follows has happened.
func (c *Checkpoints) keep(proof string) {
	_, checkpoint, _ := strings.Cut(proof, "\n\n")
	tree, _, err := evidence.CheckpointTree([]byte(checkpoint))
	if err == nil {
		err = c.add(checkpoint, tree.N)
	}
	if err != nil {
		slog.Warn("a Countersign checkpoint was not kept", "error", err)
	}
}

func (c *Checkpoints) add(checkpoint string, size int64) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if size > c.size {
		c.latest, c.size = checkpoint, size
	}
	if c.Archive == nil || checkpoint == c.last {
		return nil
	}
	c.last = checkpoint
	line, err := json.Marshal(checkpoint)
	if err == nil {
		_, err = c.Archive.Write(append(line, '\n'))
	}
	return err
}
