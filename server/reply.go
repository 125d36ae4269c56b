package server

import (
	"context"
	"errors"
	"log/slog"
	"mime"
	"net/http"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"countersign/engine/api"
)

func setHeaders(w http.ResponseWriter, contentType string) {
	header := w.Header()
	header.Set("Content-Type", contentType)
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
}

// WriteJSON sends a reply.
func WriteJSON(w http.ResponseWriter, status int, reply any) {
	writeAs(w, status, "application/json", reply)
}

func writeAs(w http.ResponseWriter, status int, contentType string, reply any) {
	setHeaders(w, contentType)
	out := replyWriters.Get().(*replyWriter)
	out.w, out.status = w, status
	defer func() {
		*out = replyWriter{buffered: out.buffered[:0]}
		replyWriters.Put(out)
	}()
	// A problem may quote bytes of a path that are not UTF-8.
	if err := json.MarshalWrite(out, reply, jsontext.AllowInvalidUTF8(true)); err != nil && !out.streaming {
		panic(err)
	} else if err != nil {
		panic(http.ErrAbortHandler) // so that the part which arrived is not taken for the whole
	}
	out.finish()
}

// maxBuffered is the size past which a reply is sent as it is encoded.
const maxBuffered = 64 << 10

// A replyWriter sends a small reply in one piece with its length, and streams a large one.
type replyWriter struct {
	w         http.ResponseWriter
	status    int
	buffered  []byte
	streaming bool
}

var replyWriters = sync.Pool{New: func() any { return new(replyWriter) }}

func (r *replyWriter) Write(data []byte) (int, error) {
	if !r.streaming && len(r.buffered)+len(data) <= maxBuffered {
		r.buffered = append(r.buffered, data...)
		return len(data), nil
	}
	if !r.streaming {
		r.w.WriteHeader(r.status)
		_, _ = r.w.Write(r.buffered) // the next write reports a failure
		r.streaming, r.buffered = true, r.buffered[:0]
	}
	return r.w.Write(data)
}

func (r *replyWriter) finish() {
	if !r.streaming {
		r.w.Header().Set("Content-Length", strconv.Itoa(len(r.buffered)+1))
		r.w.WriteHeader(r.status)
	}
	_, _ = r.w.Write(append(r.buffered, '\n')) // the client has gone
}

// ProblemOf returns what to tell a caller of an error. A fault of the service
// is logged, and never shown.
func ProblemOf(r *http.Request, err error) *api.Problem {
	if problem, ok := errors.AsType[*api.Problem](err); ok {
		return problem
	}
	if r.Context().Err() == nil {
		slog.ErrorContext(r.Context(), "a request failed", "error", err)
	}
	return api.Refuse(http.StatusServiceUnavailable, api.CodeUnavailable,
		"the service could not complete the request; try again with the same Idempotency-Key, "+
			"since a write may have been stored")
}

// WriteError sends an error as a problem.
func WriteError(w http.ResponseWriter, r *http.Request, err error) {
	if revoked, ok := errors.AsType[*api.Problem](context.Cause(r.Context())); ok {
		err = revoked
	}
	discardBody(r)
	problem := ProblemOf(r, err)
	switch problem.Status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "1")
	}
	writeAs(w, problem.Status, "application/problem+json", problem)
}

// WriteFile streams a file. If that fails half way it breaks the connection,
// so that the part which arrived is not taken for the whole.
func WriteFile(w http.ResponseWriter, r *http.Request, file *api.File) {
	setHeaders(w, file.MediaType)
	if file.Name != "" {
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}))
	}
	if err := file.WriteTo(w); err != nil {
		_ = ProblemOf(r, err) // logs it; it is too late to tell the caller
		panic(http.ErrAbortHandler)
	}
}
