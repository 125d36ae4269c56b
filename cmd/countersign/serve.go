package main

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"countersign/documents/pdf"
	"countersign/internal/app"
	"countersign/models/cores"
)

var servingSettings = []setting{
	{"listen", "the `HOST:PORT` to listen on (default " + app.DefaultListen + ")"},
	{"public_url", "the `URL` at which people reach the console (default: localhost, on that port)"},
	{"tls.cert", "the certificate's PEM `file`, to serve HTTPS"},
	{"tls.key", "its key's PEM `file`"},
	{"behind_proxy", "allow plain HTTP off loopback, since a proxy in front ends TLS"},
	{"log_requests", "log every request, not only failures"},
	{"oidc.issuer", "the OIDC provider's issuer `URL`"},
	{"oidc.client_id", "the client's `id` there; put its secret in COUNTERSIGN_OIDC_CLIENT_SECRET"},
	{"oidc.roles_claim", "the `claim` that holds a person's groups or roles"},
	{"oidc.roles", "maps that claim's values to roles, in `YAML`: {credit-team: [underwriter]}"},
}

func serveCommand() *cobra.Command {
	return configured(&cobra.Command{Use: "serve --data DIR", Short: "Serve the API and the console"},
		serve, servingSettings...)
}

func serve(cmd *cobra.Command, _ []string, config *app.Config) error {
	// With little in memory, the collector would run many times a second under
	// load. It counts this ballast, which is never touched and so takes no RAM.
	defer runtime.KeepAlive(make([]byte, 32<<20))
	app.LimitMemory(cmd.Context(), config.Models)
	cores.AddSpareThreads()
	go func() { _ = pdf.Warm() }() // a failure is reported with the first PDF
	service, err := app.Start(cmd.Context(), config)
	if err != nil {
		return err
	}
	fmt.Printf("Listening on %s\nThe console is at %s\n", service.URL, config.PublicURL)
	select {
	case <-cmd.Context().Done():
	case err = <-service.Failed():
	}
	return errors.Join(err, service.Stop())
}
