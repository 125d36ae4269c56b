package server

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"countersign/engine"
	"countersign/engine/api"
	"countersign/engine/fair"
	"countersign/engine/services"
)

// Bodies are in memory while their requests run, which takes minutes on a slow link. Each range of sizes has a pool, so
// that a body never waits behind much larger ones. The smallest are not counted.
const (
	uncountedBody = 16 << 10
	ordinaryBody  = 1 << 20

	ordinaryBodies, ordinaryBodiesOfKey = 32 << 20, 8 << 20
	mediumBodies, mediumBodiesOfKey     = 8 * api.MaxBody, 2 * api.MaxBody
	largeBodies, largeBodiesOfKey       = 4 * api.MaxDocument, api.MaxDocument
)

// keyLimits is what a Throttle keeps of one API key.
type keyLimits struct {
	rate     *rate.Limiter
	inFlight atomic.Int64
}

func (t *Throttle) limitsOf(key string) *keyLimits {
	limits, known := t.keys.Load(key)
	if !known {
		limits, _ = t.keys.LoadOrStore(key, &keyLimits{rate: rate.NewLimiter(rate.Limit(t.rate), t.rate)})
	}
	return limits.(*keyLimits)
}

// admitKey applies the limits of an authenticated request, before its body is read.
func admitKey(e *services.Set, r *http.Request, caller engine.Caller) error {
	x, throttled := r.Context().Value(exchangeKey{}).(*exchange)
	if !throttled || x.limits != nil {
		return nil
	}
	t := x.throttle
	x.key, x.limits = caller.Name, t.limitsOf(caller.Name)
	fair.ChargeTo(r.Context(), caller.Account())
	ctx := r.Context()
	x.recheck = time.AfterFunc(recheckEvery, func() { x.endIfRevoked(ctx, e, caller) })
	if r.ContentLength != 0 {
		r.Body = &steadyBody{ReadCloser: r.Body, ended: ctx.Done(), connection: http.NewResponseController(x)}
	}
	switch {
	case x.limits.inFlight.Add(1) > MaxInFlightOfKey:
		return api.Refuse(http.StatusTooManyRequests, api.CodeRateLimited,
			"this key has %d requests in progress, waiting ones included; let some end first", MaxInFlightOfKey)
	case !x.limits.rate.Allow():
		return api.Refuse(http.StatusTooManyRequests, api.CodeRateLimited,
			"this key may make %d requests a second; slow down, or send events in batches", t.rate)
	}
	return engine.AsProblem(t.makeRoom(r))
}

// recheckEvery is how long a request may go on after its key was revoked or has expired.
const recheckEvery = time.Second

// endIfRevoked watches the key until the request ends, so that revoking it takes back what its requests hold.
func (x *exchange) endIfRevoked(ctx context.Context, e *services.Set, caller engine.Caller) {
	if ctx.Err() != nil {
		return
	}
	problem, refused := errors.AsType[*api.Problem](e.Admit(ctx, caller, engine.Anyone...))
	if refused && problem.Status == http.StatusUnauthorized {
		x.cancel(problem)
		return
	}
	time.AfterFunc(recheckEvery, func() { x.endIfRevoked(ctx, e, caller) })
}

func (t *Throttle) makeRoom(r *http.Request) error {
	switch size := r.ContentLength; {
	case size < 0 && r.Method == http.MethodPut: // of unknown length, and perhaps a document
		return t.largeBodies.Hold(r.Context(), api.MaxDocument)
	case size < 0:
		return t.mediumBodies.Hold(r.Context(), api.MaxBody)
	case size <= uncountedBody, size > api.MaxDocument: // the latter is refused unread
		return nil
	case size <= ordinaryBody:
		return t.ordinaryBodies.Hold(r.Context(), size)
	case size <= api.MaxBody:
		return t.mediumBodies.Hold(r.Context(), size)
	default:
		return t.largeBodies.Hold(r.Context(), size)
	}
}
