package app

import (
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"time"
)

func TestAClientThatStopsReadingIsDropped(t *testing.T) {
	ours, theirs := net.Pipe()
	defer theirs.Close()
	go func() { _, _ = io.CopyN(io.Discard, theirs, 2*stallChunk) }()
	written, err := impatientConn{ours, time.Second}.Write(make([]byte, 3*stallChunk))
	if written != 2*stallChunk || !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("wrote %d bytes: %v", written, err)
	}
}
