package engine

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"countersign/engine/api"
	"countersign/evidence"
	"countersign/evidence/exactjson"
)

// Each check takes the pointer of a member, or else the name of a parameter,
// and returns nil or a problem. cmp.Or picks the first of several.

func invalid(member, format string, args ...any) *api.Problem {
	p := api.Invalid(member, strings.TrimPrefix(member, "/")+" "+format, args...)
	if !strings.HasPrefix(member, "/") {
		p.Pointer = ""
	}
	return p
}

func tooLarge(member string, limit int, unit string) *api.Problem {
	p := invalid(member, "has more than %d %s; send less", limit, unit)
	return api.TooLarge(p.Pointer, "%s", p.Detail)
}

// checkName accepts a name that the caller chooses.
func checkName(member, name string) error {
	switch {
	case name == "":
		return invalid(member, "is missing")
	case len(name) > api.MaxName:
		return invalid(member, "has more than %d bytes", api.MaxName)
	case strings.TrimSpace(name) != name:
		return invalid(member, "begins or ends with white space")
	}
	return checkLine(member, name)
}

func checkOptionalName(member, name string) error {
	if name == "" {
		return nil
	}
	return checkName(member, name)
}

func checkNames(member string, names []string) error {
	if len(names) > api.MaxNames {
		return tooLarge(member, api.MaxNames, "items")
	}
	for i, name := range names {
		if err := checkName(item(member, i), name); err != nil {
			return err
		}
	}
	return nil
}

// checkLine accepts one line of text.
func checkLine(member, text string) error {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return invalid(member, "holds a line break or another control character")
	}
	return checkNote(member, text)
}

// checkNote accepts a few paragraphs of text.
func checkNote(member, text string) error {
	if len(text) > api.MaxNote {
		return tooLarge(member, api.MaxNote, "bytes")
	}
	if !utf8.ValidString(text) {
		return invalid(member, "is not UTF-8")
	}
	return nil
}

// checkJSON accepts a value that can be compared exactly, or none.
func checkJSON(member string, value evidence.JSON) error {
	if value == "" {
		return nil
	}
	if _, err := exactjson.Canonical(string(value)); errors.Is(err, exactjson.ErrTooDeep) {
		return tooLarge(member, exactjson.MaxDepth, "levels of nesting")
	} else if err != nil {
		return invalid(member, "cannot be kept exactly: %v", err)
	}
	return nil
}

// checkObject accepts an object whose values a page can list, or none.
func checkObject(member string, value evidence.JSON) error {
	if value != "" && !value.IsObject() {
		return invalid(member, "must be a JSON object")
	}
	if err := checkJSON(member, value); err != nil || value == "" || exactjson.Leaves(string(value)) != nil {
		return err
	}
	return tooLarge(member, exactjson.MaxPaths, "bytes in the paths of its values")
}

// present treats null as a member that was left out.
func present(value evidence.JSON) evidence.JSON {
	if value == "null" {
		return ""
	}
	return value
}

func objectOrEmpty(value evidence.JSON) evidence.JSON { return cmp.Or(present(value), "{}") }

func item(member string, i int) string { return member + "/" + strconv.Itoa(i) }

// idOf reads an id. A malformed one becomes the zero id, which names nothing.
func idOf(text string) evidence.ID {
	id, _ := evidence.ParseID(text)
	return id
}

func idText(id evidence.ID) string {
	if id.IsZero() {
		return ""
	}
	return id.String()
}

func idTexts(ids []evidence.ID) []string {
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = id.String()
	}
	return texts
}

// jsonOf encodes a value that the engine itself made.
func jsonOf(value any) evidence.JSON {
	text, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		panic(err)
	}
	return evidence.JSON(text)
}
