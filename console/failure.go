package console

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"

	"countersign/auth"
	"countersign/console/ui"
	"countersign/engine/api"
)

var failureTitles = map[int]string{
	http.StatusForbidden:          "You cannot do this",
	http.StatusNotFound:           "Not found",
	http.StatusGone:               "Erased",
	http.StatusServiceUnavailable: "Not available just now",
}

// fail tells the person what went wrong: in place for a form, and otherwise on a page.
func (c *Console) fail(v *visit, err error) {
	problem := refusal(err)
	if problem == nil {
		if v.ctx.Err() == nil {
			c.logger.ErrorContext(v.ctx, "a page failed", "method", v.r.Method, "route", v.r.Pattern, "error", err)
		}
		problem = api.Refuse(http.StatusInternalServerError, "internal", "the service failed, and has logged why; try again, and tell its operator if this goes on")
	}
	v.w.Header().Del("Content-Disposition")
	title := cmp.Or(failureTitles[problem.Status], "That did not work")
	if problem.Code == auth.CodeSignIn {
		title = "Sign-in did not finish"
	}
	// If even this cannot be sent, there is no other way to answer.
	switch {
	case v.fromScript():
		_ = v.sendJSON(problem.Status, map[string]string{"code": problem.Code, "detail": ui.Sentence(problem.Detail)})
	case errors.Is(err, auth.ErrSignedOut) && v.r.Method == http.MethodGet && v.r.URL.RequestURI() != "/":
		_ = v.goTo("/sign-in?return=" + url.QueryEscape(v.r.URL.RequestURI()))
	case errors.Is(err, auth.ErrSignedOut):
		_ = v.goTo("/sign-in")
	default:
		_ = v.write(problem.Status, c.framed(v, ui.Page{Title: title, Narrow: true}, failurePage(title, problem.Detail, v.person != nil)))
	}
}

// refusal returns the problem in an error that is the person's to mend, or nil.
func refusal(err error) *api.Problem {
	problem, _ := errors.AsType[*api.Problem](err)
	return problem
}
