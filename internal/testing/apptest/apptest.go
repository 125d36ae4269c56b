// Package apptest runs the real service for a test: HTTP on loopback, and SQLite
// or, if COUNTERSIGN_TEST_POSTGRES is set, PostgreSQL.
package apptest

import (
	"bytes"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	countersign "countersign/clients/go"
	"countersign/engine/api"
	"countersign/engine/identity"
	"countersign/engine/store/storetest"
	"countersign/internal/app"
	"countersign/internal/signer"
	"countersign/verify"
)

// A Service is a running service with a key of each role.
type Service struct {
	*app.Service
	Setup identity.Setup
	// Each key is named after its role, except Source, which is "los".
	Admin, Agent, Source, Auditor, Evaluator *countersign.Client

	t       testing.TB
	ahead   atomic.Int64
	root    func() (*signer.Signer, error)
	signers []*signer.Signer
}

// Start begins a log with a policy, which may be empty, and serves it until the
// test ends.
func Start(t testing.TB, policy string, configure ...func(*app.Config)) *Service {
	t.Helper()
	s := &Service{t: t}
	config := &app.Config{Now: func() time.Time { return time.Now().Add(time.Duration(s.ahead.Load())) }}
	config.Data, config.Listen = t.TempDir(), "127.0.0.1:0"
	if location := storetest.Location(t); strings.HasPrefix(location, "postgres") {
		config.Database = location
	}
	for _, change := range configure {
		change(config)
	}
	s.Setup = Must(app.Init(t.Context(), config, "log.example", policy))(t)
	s.Service = Must(app.Start(t.Context(), config))(t)
	t.Cleanup(func() { Check(t, s.Stop()) })
	s.Admin = s.client(s.Setup.AdminToken)
	s.Agent, s.Source = s.Key("agent", "agent"), s.Key("los", "source")
	s.Auditor, s.Evaluator = s.Key("auditor", "auditor"), s.Key("evaluator", "evaluator")
	s.root = sync.OnceValues(func() (*signer.Signer, error) {
		root, err := signer.Invited(t.Context(), s.Engine.Set, s.Setup.Invitation, "Root")
		return s.keep(root), err
	})
	return s
}

func (s *Service) client(token string) *countersign.Client {
	c := countersign.New(s.URL, token)
	s.t.Cleanup(c.HTTP.CloseIdleConnections)
	return c
}

// Key creates an API key, and returns its client.
func (s *Service) Key(name string, roles ...string) *countersign.Client {
	s.t.Helper()
	return s.client(Must(s.Admin.CreateKey(s.t.Context(), api.KeyRequest{Name: name, Roles: roles}))(s.t).Token)
}

// Root returns the first administrator, who accepts the invitation on first use.
func (s *Service) Root() *signer.Signer { return Must(s.root())(s.t) }

// Person returns someone new, with roles from the provider and an active passkey.
func (s *Service) Person(name string, roles ...string) *signer.Signer {
	s.t.Helper()
	return s.keep(Must(s.Root().Admit(s.t.Context(), name, roles...))(s.t))
}

func (s *Service) keep(person *signer.Signer) *signer.Signer {
	s.signers = append(s.signers, person)
	return person
}

// Advance moves the wall clock, either way.
func (s *Service) Advance(by time.Duration) { s.ahead.Add(int64(by)) }

// Restart stops the service, and starts it again on the same port and store.
func (s *Service) Restart() {
	s.t.Helper()
	Check(s.t, s.Stop())
	s.Config.Listen = strings.TrimPrefix(s.URL, "http://")
	s.Service = Must(app.Start(s.t.Context(), s.Config))(s.t)
	for _, person := range s.signers {
		person.Engine = s.Engine.Set
	}
}

// Bundle exports a case.
func (s *Service) Bundle(name string) []byte {
	s.t.Helper()
	var file bytes.Buffer
	Check(s.t, Must(s.Auditor.ExportCase(s.t.Context(), api.ExportRequest{Case: name}))(s.t).WriteTo(&file))
	return file.Bytes()
}

// Verify exports a case, and fails the test unless its bundle verifies.
func (s *Service) Verify(name string) *verify.Report {
	s.t.Helper()
	file := s.Bundle(name)
	report := verify.Bundle(bytes.NewReader(file), int64(len(file)), verify.Trust{LogKey: s.Setup.LogKey})
	if report.Verdict != verify.Verified {
		s.t.Fatalf("the bundle of %s is %s: %v", name, report.Verdict, report.Err())
	}
	return report
}

// Size returns the number of records in the log.
func (s *Service) Size() int64 {
	s.t.Helper()
	return Must(s.Engine.Core.Store.Head(s.t.Context()))(s.t).Size
}

// Must takes a call's results, and then the test that an error fails.
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		Check(t, err)
		return value
	}
}

// Check fails the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Refused fails the test unless err is a problem with that status and code.
func Refused(t testing.TB, err error, status int, code string) api.Problem {
	t.Helper()
	problem, ok := errors.AsType[*api.Problem](err)
	if !ok || problem.Status != status || problem.Code != code {
		t.Fatalf("got %v (%+v), want %d %s", err, problem, status, code)
	}
	return *problem
}

// Err drops a call's result.
func Err[T any](_ T, err error) error { return err }

// A ByteCount is a writer that keeps only how much it was given.
type ByteCount int64

func (n *ByteCount) Write(p []byte) (int, error) {
	*n += ByteCount(len(p))
	return len(p), nil
}
