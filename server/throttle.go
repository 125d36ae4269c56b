package server

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net/http"
	"regexp"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-chi/chi/v5"

	"countersign/engine/api"
	"countersign/engine/fair"
)

// The limits of a Throttle.
const (
	DefaultRate      = 50_000 // requests a second, for each key
	MaxInFlight      = 20_000 // requests, waiting agents included
	MaxInFlightOfKey = MaxInFlight / 2
)

// A Throttle is the middleware around every request. It gives the request an id,
// sheds load, and counts and logs what happened.
type Throttle struct {
	rate        int
	logRequests bool
	metrics     *Metrics

	inFlight atomic.Int64
	keys     sync.Map // a key's name to its *keyLimits

	ordinaryBodies, mediumBodies, largeBodies *fair.Pool
}

// NewThrottle allows each key so many requests a second. Besides failures,
// it logs every request if asked to.
func NewThrottle(requestsPerSecond int, logRequests bool, metrics *Metrics) *Throttle {
	return &Throttle{
		rate: requestsPerSecond, logRequests: logRequests, metrics: metrics,
		ordinaryBodies: fair.NewPool("bodies of up to 1 MiB", ordinaryBodies, ordinaryBodiesOfKey),
		mediumBodies:   fair.NewPool("bodies of 1 to 8 MiB", mediumBodies, mediumBodiesOfKey),
		largeBodies:    fair.NewPool("bodies of over 8 MiB", largeBodies, largeBodiesOfKey),
	}
}

// An exchange is one request on its way through a Throttle.
type exchange struct {
	http.ResponseWriter
	throttle *Throttle
	id       string
	key      string
	status   int
	limits   *keyLimits // once its key is known
	held     fair.Request
	cancel   context.CancelCauseFunc
	recheck  *time.Timer // of its key
}

type exchangeKey struct{}

func (x *exchange) WriteHeader(status int) {
	x.status = status
	x.ResponseWriter.WriteHeader(status)
}

// Unwrap lets http.ResponseController reach the connection.
func (x *exchange) Unwrap() http.ResponseWriter { return x.ResponseWriter }

// Flush is for handlers that look for an http.Flusher.
func (x *exchange) Flush() { _ = http.NewResponseController(x.ResponseWriter).Flush() }

var requestID = regexp.MustCompile(`^[A-Za-z0-9-]{8,64}$`)

// Wrap is chi middleware.
func (t *Throttle) Wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		x := &exchange{ResponseWriter: w, throttle: t, id: r.Header.Get("X-Request-Id"), status: http.StatusOK}
		if x.id == "" || !requestID.MatchString(x.id) {
			x.id = rand.Text()
		}
		w.Header().Set("X-Request-Id", x.id)
		ctx, cancel := context.WithCancelCause(r.Context())
		defer cancel(nil)
		x.cancel, r = cancel, r.WithContext(x.held.Begin(context.WithValue(ctx, exchangeKey{}, x)))
		defer t.finish(x, r, time.Now())
		if t.inFlight.Add(1) > MaxInFlight {
			WriteError(x, r, errOverloaded())
			return
		}
		next.ServeHTTP(x, r)
	})
}

func errOverloaded() error {
	return api.Refuse(http.StatusServiceUnavailable, api.CodeOverloaded,
		"the service has too much to do; nothing was stored, so try again")
}

// finish logs a route's pattern and never the path, which may name an applicant.
func (t *Throttle) finish(x *exchange, r *http.Request, began time.Time) {
	t.inFlight.Add(-1)
	if x.held.End(); x.limits != nil {
		x.limits.inFlight.Add(-1)
		x.recheck.Stop()
	}
	cause := recover()
	if cause != nil {
		x.status = http.StatusInternalServerError
	}
	took, route := time.Since(began), chi.RouteContext(r.Context()).RoutePattern()
	t.metrics.observe(r.Method, route, x.status, took)
	if t.logRequests {
		slog.InfoContext(r.Context(), "request", "method", r.Method, "route", route,
			"status", x.status, "key", x.key, "ms", took.Milliseconds())
	}
	if cause != nil {
		if cause != http.ErrAbortHandler { //nolint:errorlint // net/http compares it so too
			slog.ErrorContext(r.Context(), "a request panicked", "route", route, "stack", string(debug.Stack()))
		}
		panic(http.ErrAbortHandler)
	}
}

// WithRequestIDs adds the request's id to every line that is logged with its context.
func WithRequestIDs(h slog.Handler) slog.Handler { return requestIDs{h} }

type requestIDs struct{ slog.Handler }

func (h requestIDs) Handle(ctx context.Context, line slog.Record) error {
	if x, ok := ctx.Value(exchangeKey{}).(*exchange); ok {
		line.AddAttrs(slog.String("request_id", x.id))
	}
	return h.Handler.Handle(ctx, line)
}

func (h requestIDs) WithAttrs(attrs []slog.Attr) slog.Handler {
	return requestIDs{h.Handler.WithAttrs(attrs)}
}
