package app

import (
	"log/slog"

	"github.com/a-h/templ"

	"countersign/auth"
	"countersign/auth/oidc"
	"countersign/console"
)

// ConsoleConfig says how people sign in.
type ConsoleConfig struct {
	OIDC    oidc.Config        `yaml:"oidc"`
	Session auth.SessionConfig `yaml:"session"`
	// Banner stands above every page. Only the demo has one.
	Banner templ.Component `yaml:"-"`
}

func init() { parts = append(parts, part{start: startConsole}) }

func startConsole(s *Service) error {
	sessions, err := auth.New(s.Engine, s.Config.PublicURL, s.Config.OIDC, s.Config.Session)
	if err != nil {
		return err
	}
	pages := console.New(s.Engine, sessions, slog.Default())
	pages.Banner = s.Config.Banner
	s.Router.Mount("/", pages)
	return nil
}
