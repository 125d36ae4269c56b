package fair

import (
	"context"
	"io"
)

// Produce runs write with one unit of the pool, which it gives up during each write to w. So the pool bounds how many
// producers work at once, and one whose receiver is slow holds nothing. All producers count as one caller.
func (p *Pool) Produce(ctx context.Context, w io.Writer, write func(io.Writer) error) error {
	out := &pausingWriter{to: w, acquire: func() (func(), error) { return p.Acquire(ctx, "", 1) }}
	defer out.pause()
	if err := out.resume(); err != nil {
		return err
	}
	return write(out)
}

type pausingWriter struct {
	to      io.Writer
	acquire func() (release func(), err error)
	release func() // nil while it is paused
}

func (w *pausingWriter) Write(data []byte) (int, error) {
	w.pause()
	n, err := w.to.Write(data)
	if err != nil {
		return n, err
	}
	return n, w.resume()
}

func (w *pausingWriter) resume() (err error) {
	w.release, err = w.acquire()
	return err
}

func (w *pausingWriter) pause() {
	if w.release != nil {
		w.release()
		w.release = nil
	}
}
