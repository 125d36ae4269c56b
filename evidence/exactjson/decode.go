package exactjson

import (
	"encoding/json"

	"github.com/go-json-experiment/json/jsontext"
)

// Decode returns v as maps, slices and scalars, with each number a json.Number in its canonical
// spelling. It refuses what Canonical does.
func Decode(v string) (any, error) { return readWhole(v, decodeValue) }

func decodeValue(dec *jsontext.Decoder) (any, error) {
	token, err := beginValue(dec)
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		return decodeObject(dec)
	case '[':
		return decodeArray(dec)
	case '"':
		return token.String(), nil
	case '0':
		number, err := appendNumber(nil, token.String())
		return json.Number(number), err
	case 'n':
		return nil, nil
	}
	return token.Bool(), nil
}

func decodeArray(dec *jsontext.Decoder) ([]any, error) {
	items := []any{}
	for dec.PeekKind() != ']' {
		item, err := decodeValue(dec)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	_, err := dec.ReadToken()
	return items, err
}

func decodeObject(dec *jsontext.Decoder) (map[string]any, error) {
	members := map[string]any{}
	for dec.PeekKind() != '}' {
		token, err := dec.ReadToken()
		if err != nil {
			return nil, err
		}
		name := token.String() // before the next read voids the token
		if members[name], err = decodeValue(dec); err != nil {
			return nil, err
		}
	}
	_, err := dec.ReadToken()
	return members, err
}
