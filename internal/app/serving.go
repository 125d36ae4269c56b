package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"
)

// DefaultListen is on loopback, so nothing is exposed until the operator says so.
const DefaultListen = "127.0.0.1:8080"

// ServingConfig says where the service is reached.
type ServingConfig struct {
	Listen string `yaml:"listen"`
	// PublicURL is the console's address. Passkeys are bound to its host.
	PublicURL string `yaml:"public_url"`
}

const shutdownGrace = 20 * time.Second

type httpServer struct {
	listener net.Listener
	url      string
	server   *http.Server
	failed   chan error
}

// listen takes the port, and so settles the default public URL.
func listen(c *Config) (*httpServer, error) {
	listener, err := net.Listen("tcp", cmp.Or(c.Listen, DefaultListen))
	if err != nil {
		return nil, err
	}
	address := listener.Addr().(*net.TCPAddr)
	if !address.IP.IsLoopback() {
		return nil, errors.Join(fmt.Errorf("refusing plain HTTP on %s, which is not loopback", address), listener.Close())
	}
	c.PublicURL = strings.TrimSuffix(cmp.Or(c.PublicURL, fmt.Sprintf("http://localhost:%d", address.Port)), "/")
	return &httpServer{listener: listener, url: "http://" + address.String(), failed: make(chan error, 1)}, nil
}

func (h *httpServer) serve(s *Service) {
	h.server = &http.Server{Handler: s.Router, ReadHeaderTimeout: 10 * time.Second}
	go func() {
		if err := h.server.Serve(h.listener); !errors.Is(err, http.ErrServerClosed) {
			h.failed <- err
		}
	}()
}

func (h *httpServer) shutdown() error {
	ctx, cancel := context.WithTimeout(context.Background(), shutdownGrace)
	defer cancel()
	if h.server.Shutdown(ctx) != nil {
		return h.server.Close()
	}
	return nil
}
