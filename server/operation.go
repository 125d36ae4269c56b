package server

import (
	"net/http"
	"reflect"
	"strings"

	"countersign/engine"
	"countersign/engine/api"
	"countersign/engine/services"
	"countersign/evidence"
)

// An operation serves one api.Spec.
type operation struct {
	engine *services.Set
	*api.Spec
	run Runner
}

func (o *operation) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reply, err := o.call(r)
	if err != nil {
		WriteError(w, r, err)
		return
	}
	status := o.Status
	switch reply := reply.(type) {
	case *api.File:
		WriteFile(w, r, reply)
		return
	case interface{ AsWritten() *api.Written }:
		if reply.AsWritten().Replayed {
			w.Header().Set("Idempotent-Replayed", "true")
		}
		if reply.AsWritten().Unchanged {
			status = http.StatusOK
		}
	}
	WriteJSON(w, status, reply)
}

// Authenticate returns the caller of a request, who must hold one of the roles
// and be within the limits that Throttle sets.
func Authenticate(e *services.Set, r *http.Request, roles ...string) (engine.Caller, error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		token = ""
	}
	caller, err := e.Identity.Authenticate(r.Context(), strings.TrimSpace(token))
	if err != nil {
		return caller, err
	}
	if err := e.Admit(r.Context(), caller, roles...); err != nil {
		return caller, err
	}
	return caller, admitKey(e, r, caller)
}

const maxIdempotencyKey = 255

// call reads nothing of the body until the caller is admitted.
func (o *operation) call(r *http.Request) (any, error) {
	caller, err := Authenticate(o.engine, r, o.Roles...)
	if err != nil {
		return nil, err
	}
	request := reflect.New(o.Request).Interface()
	body, err := o.decode(r, request)
	if err != nil {
		return nil, err
	}
	if key := r.Header.Get("Idempotency-Key"); len(key) > maxIdempotencyKey {
		return nil, api.Invalid("", "the Idempotency-Key has more than %d bytes; a UUID will do", maxIdempotencyKey)
	} else if key != "" && o.Writes() {
		target := o.Name
		for _, p := range o.Params {
			if text, given := textOf(p, request); given {
				target += "\x00" + p.Name + "=" + text
			}
		}
		caller = o.engine.Once(caller, key, target, body)
	}
	// A header is no part of the request that a key is bound to, so a retry may be in another trace.
	if traceparent := evidence.Traceparent(r.Header.Get("Traceparent")); traceparent != "" {
		if _, _, valid := traceparent.IDs(); valid {
			caller.Traceparent = traceparent
		}
	}
	return o.run(r.Context(), caller, request)
}

func textOf(p api.Param, request any) (string, bool) {
	if p.In == api.InBody {
		return "", false
	}
	return p.Text(request)
}
