package openapi

import (
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"countersign/engine/api/schema"
)

// withNulls lets each optional member of a request be null, as the service does.
// The page says that once, and is made without.
func (d *document) withNulls() *document {
	seen := map[*jsonschema.Schema]bool{}
	var visit func(*jsonschema.Schema)
	visit = func(s *jsonschema.Schema) {
		if s == nil || seen[d.resolve(s)] {
			return
		}
		s = d.resolve(s)
		seen[s] = true
		visit(s.Items)
		for _, choice := range s.AnyOf {
			visit(choice)
		}
		for name, member := range s.Properties {
			if visit(member); !slices.Contains(s.Required, name) && member.Type+member.Ref != "" {
				s.Properties[name] = schema.Nullable(member)
			}
		}
	}
	for _, o := range d.operations {
		if o.Body != nil {
			visit(o.Body.Content[jsonType].Schema)
		}
	}
	return d
}
