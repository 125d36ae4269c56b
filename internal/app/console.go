package app

import "countersign/auth/oidc"

// ConsoleConfig says how people sign in.
type ConsoleConfig struct {
	OIDC oidc.Config `yaml:"oidc"`
}
