// Package console serves the pages on which people read and decide. Each file
// named noun_verb.go has one handler, and registers its own route in init.
package console

//go:generate go tool templ generate

import (
	"log/slog"
	"net/http"

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"countersign/auth"
	"countersign/console/ui"
	"countersign/engine"
	"countersign/engine/api"
)

// maxFormBytes has room for a policy, or for a ruling on every claim.
const maxFormBytes = 2 << 20

// maxStrangersFormBytes has room for a passkey's response.
const maxStrangersFormBytes = 128 << 10

// A Console is an http.Handler for every address that the API does not have.
type Console struct {
	// Banner, if set, stands above every page. The demo says there what it is.
	Banner templ.Component

	engine *engine.Engine
	auth   *auth.Service
	logger *slog.Logger
	http.Handler
}

// A handler answers a request. A returned *api.Problem is shown to the person;
// any other error is logged, and shown only as a failure.
type handler func(*Console, *visit) error

type route struct {
	method, pattern string
	handle          handler
	public          bool
}

var routes []route

// get and post register a route for people who are signed in. Call them from init.
func get(pattern string, h handler) {
	routes = append(routes, route{http.MethodGet, pattern, h, false})
}
func post(pattern string, h handler) {
	routes = append(routes, route{http.MethodPost, pattern, h, false})
}

// public registers a route that needs no session. Its visit may have no person.
func public(method, pattern string, h handler) {
	routes = append(routes, route{method, pattern, h, true})
}

// New returns the console.
func New(e *engine.Engine, a *auth.Service, logger *slog.Logger) *Console {
	c := &Console{engine: e, auth: a, logger: logger}
	router := chi.NewRouter()
	router.Use(middleware.GetHead)
	for _, r := range routes {
		router.Method(r.method, r.pattern, c.serve(r))
	}
	router.With(middleware.Compress(5), middleware.SetHeader("X-Content-Type-Options", "nosniff")).Get("/assets/*", ui.ServeAsset)
	missing := c.serve(route{public: true, handle: func(*Console, *visit) error {
		return api.Refuse(http.StatusNotFound, api.CodeNotFound, "there is no page at this address")
	}})
	router.NotFound(missing)
	router.MethodNotAllowed(missing)
	c.Handler = router
	return c
}

func (c *Console) serve(r route) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		if address, is := c.auth.Misdirected(req); is {
			http.Redirect(w, req, address, http.StatusFound)
			return
		}
		v := &visit{w: w, r: req, ctx: req.Context()}
		err := c.admit(v, r.public)
		if err == nil {
			err = r.handle(c, v)
		}
		if err != nil {
			c.fail(v, err)
		}
	}
}
