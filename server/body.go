package server

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"countersign/engine/api"
)

// A body holds memory that others need. So it must keep arriving, at least stallBytes in every stallTimeout, and
// be whole within bodyTimeout.
const (
	bodyTimeout  = 2 * time.Minute
	stallTimeout = 10 * time.Second
	stallBytes   = 64 << 10
)

// steadyBody is a request's body that fails once the client stalls.
type steadyBody struct {
	io.ReadCloser
	connection *http.ResponseController
	ended      <-chan struct{} // closed once the body is no longer wanted
	begun      time.Time       // zero until the first read
	owed       int             // bytes that must arrive before the deadline moves on
}

func (b *steadyBody) Read(into []byte) (int, error) {
	select {
	case <-b.ended:
		return 0, context.Canceled
	default:
	}
	if b.begun.IsZero() {
		b.begun = time.Now()
	}
	if b.owed <= 0 {
		b.owed = stallBytes
		left := min(stallTimeout, bodyTimeout-time.Since(b.begun))
		_ = b.connection.SetReadDeadline(time.Now().Add(left)) // a test's recorder has no connection
	}
	n, err := b.ReadCloser.Read(into)
	if b.owed -= n; err == io.EOF {
		// Left in place, the deadline would cancel a request that is only waiting for its reply.
		b.owed = stallBytes
		_ = b.connection.SetReadDeadline(time.Time{})
	}
	return n, err
}

// discardBody reads what is left of a refused request. Many clients look for a reply only once they have sent
// everything, and would otherwise see a broken connection in place of the reason.
func discardBody(r *http.Request) {
	body, steady := r.Body.(*steadyBody)
	if !steady || r.ContentLength > 2*api.MaxDocument || body.begun.IsZero() && r.Header.Get("Expect") != "" {
		return
	}
	if x, throttled := r.Context().Value(exchangeKey{}).(*exchange); throttled {
		x.held.End() // discarding takes no memory
	}
	body.ended = nil
	_, _ = io.CopyN(io.Discard, body, 2*api.MaxDocument) // the reply says what matters
}

func readBody(r *http.Request, limit int64) ([]byte, error) {
	if encoding := r.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		return nil, api.Refuse(http.StatusBadRequest, api.CodeMalformed, "send the body without a Content-Encoding")
	}
	if r.ContentLength == 0 {
		return nil, nil
	}
	if r.ContentLength > limit {
		return nil, bodyTooLarge(limit)
	}
	// The throttle has set this much memory aside.
	body := bytes.NewBuffer(make([]byte, 0, max(r.ContentLength, 0)+bytes.MinRead))
	switch size, err := body.ReadFrom(io.LimitReader(r.Body, limit+1)); {
	case size > limit:
		return nil, bodyTooLarge(limit)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, api.Refuse(http.StatusBadRequest, api.CodeMalformed,
			"less than %d KiB of the body arrived in %s, or not all of it in %s; send it again",
			stallBytes>>10, stallTimeout, bodyTimeout)
	case err != nil:
		return nil, api.Refuse(http.StatusBadRequest, api.CodeMalformed, "the body did not arrive whole; send it again")
	}
	return body.Bytes(), nil
}

func bodyTooLarge(limit int64) error {
	return api.TooLarge("", "the body has more than %d MiB; split it, or upload a document as a source", limit>>20)
}
