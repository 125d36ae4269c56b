// Package clients_test holds the Go, Python and TypeScript clients to the same behaviour.
package clients_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"countersign/approvals"
	countersign "countersign/clients/go"
	"countersign/engine/api"
	"countersign/evidence"
	"countersign/evidence/exactjson"
	"countersign/internal/signer"
	. "countersign/internal/testing/apptest"
)

const policy = `
actions:
  payment.send:
    args: {properties: {account: {type: integer}, amount: {type: number}}}
    rules:
      - {when: args.amount > 100000, then: deny}
      - {when: args.amount <= 100, then: approve}
      - approvals: [{role: underwriter}]
  "*":
    rules: [{approvals: [{role: underwriter}]}]
`

const (
	small = `{"account":7,"amount":99.10}`
	large = `{"account":7,"amount":5000}`
	// No double holds either number.
	exact = `{"account":123456789012345678901234567890,"amount":1200.1000000000000000055511}`
)

var scenarios = map[string]func(*scene){
	"it pays once, and a restarted agent gets the result": func(s *scene) {
		s.pay(small, succeeded)
		s.pay(`{"amount":9.91e1,"account":7}`, succeeded)
		s.ends(evidence.Succeeded, small)
	},
	"a counter-offer is paid with every digit": func(s *scene) {
		s.whenWaiting(func(id string) error { return Err(s.person.Edit(s.Context(), id, "payment.send", exact)) })
		s.pay(large, succeeded)
		s.pay(large, succeeded)
		s.ends(evidence.Succeeded, exact)
	},
	"a wait outlasts a restart of the service": func(s *scene) {
		s.whenWaiting(func(id string) error { s.service.Restart(); return s.person.Approve(s.Context(), id) })
		s.pay(exact, succeeded)
		s.ends(evidence.Succeeded, exact)
	},
	"a rejection pays nothing": func(s *scene) {
		s.whenWaiting(func(id string) error { return s.person.Reject(s.Context(), id, "No") })
		s.pay(large, notApproved)
		s.pay(large, notApproved)
		s.ends(evidence.Rejected)
	},
	"a call in shadow pays nothing, and is paid once after enforcement begins": func(s *scene) {
		s.setPolicy(strings.Replace(policy, "  payment.send:\n", "  payment.send:\n    mode: shadow\n", 1))
		s.pay(small, inShadow)
		s.pay(small, inShadow)
		s.ends(evidence.Shadow)
		s.setPolicy(policy)
		s.pay(small, succeeded)
		s.pay(small, succeeded)
		s.ends(evidence.Succeeded, small)
	},
	"a denial pays nothing": func(s *scene) {
		s.pay(`{"account":7,"amount":100001}`, notApproved)
		s.ends(evidence.Denied)
	},
	"the bank's refusal is a failure": func(s *scene) {
		s.bankReplies = func(w http.ResponseWriter) { w.WriteHeader(http.StatusUnprocessableEntity) }
		s.pay(small, threw)
		s.pay(small, failedEarlier)
		s.ends(evidence.Failed, small)
	},
	"a broken connection to the bank is no failure": func(s *scene) {
		s.bankReplies = func(http.ResponseWriter) { panic(http.ErrAbortHandler) }
		s.pay(small, threw)
		s.pay(small, unknown)
		s.ends(evidence.Granted, small)
	},
	"a reply from the bank that breaks off is no failure": func(s *scene) {
		s.bankReplies = func(w http.ResponseWriter) { w.Header().Set("Content-Length", "99") }
		s.pay(small, threw)
		s.ends(evidence.Granted, small)
	},
	"lost replies change nothing": func(s *scene) {
		for _, path := range []string{"/runs", "/proposals", "/grant", "/results"} {
			s.loseReply(path, func() {})
		}
		s.pay(small, succeeded)
		s.ends(evidence.Succeeded, small)
	},
	"a grant that was lost in a restart is paid": func(s *scene) {
		s.loseReply("/grant", s.service.Restart)
		s.pay(small, succeeded)
		s.ends(evidence.Succeeded, small)
	},
	"a lost grant that has run out is not paid": func(s *scene) {
		s.loseReply("/grant", func() { s.service.Advance(time.Hour) })
		s.pay(small, notExecuted)
		s.ends(evidence.Failed)
	},
	"a lost grant that a person has reconciled is not paid": func(s *scene) {
		s.loseReply("/grant", func() {
			s.service.Advance(time.Hour)
			result := &api.ResultRequest{Grant: s.proposal().Grant.ID, Status: evidence.Failed}
			Must(s.service.Engine.Gate.AddResult(s.Context(), s.service.Root().Caller, result))(s)
		})
		s.pay(small, failedEarlier)
		s.ends(evidence.Failed)
	},
	"a grant that another caller took is not paid": func(s *scene) {
		s.once("/grant", func(forward func()) {
			p := s.proposal()
			Must(s.service.Grant(&p))(s)
			forward()
		})
		s.pay(small, unknown)
		s.ends(evidence.Granted)
	},
	"a log that became shorter is a fork": func(s *scene) {
		s.keepCheckpoint(s.service.Size() + 1000)
		s.pay(small, fork)
		s.paid()
	},
	"two trees of one size are a fork": func(s *scene) {
		s.service = Start(s.T, policy) // in the shared one, a grant of another scene may run out and take the next place
		s.service.Upload(s.name, "note", "This opens the case.")
		s.service.Run(s.name)
		s.keepCheckpoint(s.service.Size() + 1)
		s.pay(small, fork)
		s.paid()
	},
	"a run is in the agent's trace, and is resumed from another": func(s *scene) {
		const first = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"
		for _, s.traceparent = range []string{first, strings.Replace(first, "4bf9", "5cf9", 1)} {
			s.pay(small, succeeded)
		}
		runs := Must(countersign.Call(s.Context(), s.service.Agent, api.ListRuns, api.RunFilter{Case: s.name}))(s).Items
		if len(runs) != 1 || runs[0].Traceparent != first {
			s.Errorf("the runs are %+v", runs)
		}
	},
}

func TestEveryClientBehavesTheSame(t *testing.T) {
	for language, start := range drivers {
		t.Run(language, func(t *testing.T) {
			drive, service := start(t), Start(t, policy)
			person, count := service.Person("Uma", "underwriter"), 0
			for name, play := range scenarios {
				count++
				t.Run(name, func(t *testing.T) {
					play(&scene{
						T: t, service: service, person: person, drive: drive, name: fmt.Sprint("case-", count),
						checkpoints: filepath.Join(t.TempDir(), "checkpoints"),
					})
				})
			}
		})
	}
}

// A scene is one case, with a bank, and a network between the agent and the service.
type scene struct {
	*testing.T
	service                        *Service
	person                         *signer.Signer
	drive                          driver
	name, checkpoints, traceparent string

	bankReplies func(http.ResponseWriter)
	faults      []*fault
	mu          sync.Mutex
	payments    []string
}

// A fault takes over the first request whose address has a part.
type fault struct {
	part string
	act  func(forward func())
	lose bool
	used atomic.Bool
}

func (s *scene) once(part string, act func(forward func())) *fault {
	s.faults = append(s.faults, &fault{part: part, act: act})
	return s.faults[len(s.faults)-1]
}

// loseReply lets a request take effect, and then breaks its connection.
func (s *scene) loseReply(part string, meanwhile func()) {
	s.once(part, func(forward func()) { forward(); meanwhile() }).lose = true
}

func (s *scene) whenWaiting(decide func(proposal string) error) {
	s.once("wait=", func(func()) { Check(s, decide(s.proposal().ID)) }).lose = true
}

func (s *scene) network(w http.ResponseWriter, r *http.Request) {
	proxy := httputil.NewSingleHostReverseProxy(Must(url.Parse(s.service.URL))(s))
	for _, f := range s.faults {
		if !strings.Contains(r.RequestURI, f.part) || f.used.Swap(true) {
			continue
		}
		if f.lose {
			f.act(func() { proxy.ServeHTTP(httptest.NewRecorder(), r) })
			panic(http.ErrAbortHandler)
		}
		f.act(func() { proxy.ServeHTTP(w, r) })
		return
	}
	proxy.ServeHTTP(w, r)
}

func (s *scene) bank(w http.ResponseWriter, r *http.Request) {
	body := Must(io.ReadAll(r.Body))(s)
	if key := r.URL.Query().Get("grant"); key != s.proposal().Grant.ID {
		s.Errorf("the bank got the key %q", key)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.payments = append(s.payments, string(body)); s.bankReplies != nil {
		s.bankReplies(w)
		return
	}
	_, _ = io.WriteString(w, receipt)
}

// pay has a new agent, which knows nothing of earlier ones, ask for a payment.
func (s *scene) pay(args string, want outcome) {
	s.Helper()
	network, bank := httptest.NewServer(http.HandlerFunc(s.network)), httptest.NewServer(http.HandlerFunc(s.bank))
	defer network.Close()
	defer bank.Close()
	got := s.drive(
		order{network.URL, s.service.Agent.Token, bank.URL, s.name, s.checkpoints, s.traceparent, evidence.JSON(args)},
	)
	if got.Outcome != want || want == succeeded && got.Detail != receipt {
		s.Fatalf("got %+v, want %s", got, want)
	}
	for _, f := range s.faults {
		if !f.used.Load() {
			s.Errorf("no request had %s", f.part)
		}
	}
}

func (s *scene) setPolicy(text string) {
	Check(s, s.service.Root().Administer(s.Context(), "countersign.policy.set", approvals.BuiltInArgs{Policy: &text}))
}

// proposal returns the case's newest.
func (s *scene) proposal() api.Proposal {
	return Must(countersign.Call(s.Context(), s.service.Agent, api.ListProposals, api.ProposalFilter{Case: s.name}))(s).Items[0]
}

func (s *scene) paid(want ...string) {
	s.Helper()
	if got := "[" + strings.Join(s.payments, ",") + "]"; !exactjson.Equal(got, "["+strings.Join(want, ",")+"]") {
		s.Errorf("the bank was asked for %s, want %s", got, want)
	}
}

func (s *scene) ends(status evidence.Status, payments ...string) {
	s.Helper()
	if p := s.proposal(); p.Status != status || p.Result != nil && p.Result.Deviation {
		s.Errorf("the proposal is %s with %+v, want %s", p.Status, p.Result, status)
	}
	s.paid(payments...)
}

// keepCheckpoint gives the agent a checkpoint of a tree that the service does not have.
func (s *scene) keepCheckpoint(size int64) {
	origin, _, _ := strings.Cut(s.service.Setup.LogKey, "+")
	note := fmt.Sprintf("%s\n%d\n%s=\n\n", origin, size, bytes.Repeat([]byte("A"), 43))
	Check(s, os.WriteFile(s.checkpoints, fmt.Appendf(nil, "%q\n", note), 0o600))
}
