package app

import (
	"cmp"
	"net"
	"strings"
)

// InvitationURL returns an invitation's link. The token is in the fragment,
// which a browser sends to no server and no proxy logs.
func (c *Config) InvitationURL(token string) string {
	_, port, _ := net.SplitHostPort(cmp.Or(c.Listen, DefaultListen))
	return strings.TrimSuffix(cmp.Or(c.PublicURL, "http://localhost:"+port), "/") + "/invite#" + token
}
