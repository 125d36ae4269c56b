package app

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"sync"
	"time"
)

// TLSConfig names the PEM files of the service's own certificate.
type TLSConfig struct {
	Cert string `yaml:"cert"`
	Key  string `yaml:"key"`
}

func (c TLSConfig) enabled() bool { return c.Cert != "" }

func (c TLSConfig) load() (*tls.Certificate, error) {
	certificate, err := tls.LoadX509KeyPair(c.Cert, c.Key)
	if err != nil {
		return nil, fmt.Errorf("tls: %w", err)
	}
	return &certificate, nil
}

// reloading reads the files again each minute, so a renewal needs no restart.
func (c TLSConfig) reloading() (func(*tls.ClientHelloInfo) (*tls.Certificate, error), error) {
	current, err := c.load()
	var mu sync.Mutex
	loaded := time.Now()
	return func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(loaded) > time.Minute {
			loaded = time.Now()
			if renewed, err := c.load(); err != nil {
				slog.Error("the certificate cannot be read again, so the last one stays", "error", err)
			} else {
				current = renewed
			}
		}
		return current, nil
	}, err
}
