package console

import (
	"bytes"
	"context"
	"errors"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/a-h/templ"
	"github.com/go-json-experiment/json"

	"countersign/auth"
	"countersign/console/ui"
	"countersign/engine"
	"countersign/engine/api"
	"countersign/evidence/history"
	"countersign/server"
)

// A visit is one request, with who made it.
type visit struct {
	w      http.ResponseWriter
	r      *http.Request
	ctx    context.Context
	person *history.Person // nil only on a public route
	caller engine.Caller
}

func (c *Console) admit(v *visit, public bool) (err error) {
	if err := c.auth.Protect(v.w, v.r); err != nil {
		return err
	}
	if v.person, err = c.auth.Person(v.r); err == nil {
		v.caller = engine.AsPerson(v.person)
	} else if !public || !errors.Is(err, auth.ErrSignedOut) {
		return err
	}
	return v.parseForm()
}

func (v *visit) parseForm() error {
	limit := maxFormBytes
	if v.person == nil {
		limit = maxStrangersFormBytes
	}
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, int64(limit))
	err := v.r.ParseForm()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return api.TooLarge("", "a form can hold at most %s", ui.Size(limit))
	}
	for name, values := range v.r.Form {
		if !utf8.ValidString(name) || slices.ContainsFunc(values, func(value string) bool { return !utf8.ValidString(value) }) {
			err = errors.New("it is not UTF-8")
		}
	}
	if err != nil {
		return api.Refuse(http.StatusBadRequest, api.CodeMalformed, "the form or address cannot be read: %v", err)
	}
	return nil
}

// path returns a part of the address that the route's pattern names.
func (v *visit) path(name string) string { return server.PathValue(v.r, name) }

// field returns a field of the form or query, trimmed, with plain line ends.
func (v *visit) field(name string) string {
	return strings.TrimSpace(strings.ReplaceAll(v.r.Form.Get(name), "\r\n", "\n"))
}

// number returns a field that is a whole number, or else 0.
func (v *visit) number(name string) int {
	n, err := strconv.ParseUint(v.field(name), 10, 48)
	if err != nil {
		return 0
	}
	return int(n)
}

// require refuses a person who has none of the roles.
func (v *visit) require(roles ...string) error {
	if !slices.ContainsFunc(roles, v.person.HasRole) {
		return api.Refuse(http.StatusForbidden, api.CodeForbidden, "this needs the role %s; an administrator can grant it", strings.Join(roles, " or "))
	}
	return nil
}

func (v *visit) fromScript() bool { return v.r.Header.Get("Countersign-Script") != "" }

// inPanel reports whether the reply goes into the shared dialog, whose title has the id panel-title.
func (v *visit) inPanel() bool { return v.r.Header.Get("Countersign-Panel") != "" }

// page shows content in the layout.
func (c *Console) page(v *visit, p ui.Page, content templ.Component) error {
	return v.write(http.StatusOK, c.framed(v, p, content))
}

// fragment answers with part of a page.
func (v *visit) fragment(content templ.Component) error { return v.write(http.StatusOK, content) }

// write renders first, so that a failure never leaves half a page to be signed.
func (v *visit) write(status int, content templ.Component) error {
	var html bytes.Buffer
	if err := content.Render(v.ctx, &html); err != nil {
		return err
	}
	v.send(status, "text/html; charset=utf-8", html.Bytes())
	return nil
}

func (v *visit) send(status int, mediaType string, body []byte) {
	v.w.Header().Set("Content-Type", mediaType)
	v.w.WriteHeader(status)
	_, _ = v.w.Write(body) // fails only if the browser has gone
}

func (v *visit) sendJSON(status int, value any) error {
	body, err := json.Marshal(value)
	if err == nil {
		v.send(status, "application/json", body)
	}
	return err
}

// attach makes the browser save the reply as a file.
func (v *visit) attach(name string) {
	v.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}

// goTo ends a form's submission by sending the browser to an address.
func (v *visit) goTo(address string) error {
	if v.fromScript() {
		return v.sendJSON(http.StatusOK, map[string]string{"location": address})
	}
	http.Redirect(v.w, v.r, address, http.StatusSeeOther)
	return nil
}

// ask has the browser run a passkey ceremony, and then post the form again to finish.
func (v *visit) ask(ceremony *auth.Ceremony, finish string) error {
	return v.sendJSON(http.StatusOK, map[string]any{"ceremony": ceremony, "finish": finish})
}

// response returns what the browser posts to finish a ceremony.
func (v *visit) response() auth.Response {
	return auth.Response{State: v.field("state"), Credential: []byte(v.field("credential"))}
}
