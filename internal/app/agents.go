package app

import (
	"net/http"

	"countersign/internal/mcpapi"
	"countersign/server/openapi"
)

func init() {
	parts = append(parts, part{start: func(s *Service) error {
		openapi.Mount(s.Router)
		s.Router.Method(http.MethodPost, "/mcp", mcpapi.Handler(s.Engine))
		return nil
	}})
}
