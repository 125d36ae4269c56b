package server_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"countersign/engine/api"
	"countersign/internal/app"
	. "countersign/internal/testing/apptest"
	"countersign/server"
)

func TestAKeyPastItsRateIsRefusedAndOthersAreNot(t *testing.T) {
	s := Start(t, "", func(c *app.Config) { c.RateLimit = 5 })
	for range 5000 {
		if got := send(t, s, s.Agent.Token, "GET /v1/runs", ""); got.status != 200 {
			if got.problem(t).Code != api.CodeRateLimited || got.status != 429 || got.header.Get("Retry-After") == "" {
				t.Fatalf("got %+v", got)
			}
			send(t, s, s.Auditor.Token, "GET /v1/runs", "").want(t, 200)
			return
		}
	}
	t.Fatal("no request was refused")
}

// stall begins an upload of the largest size, and sends none of it once the service has made room.
func stall(t *testing.T, s *Service, token string) net.Conn {
	conn := Must(net.Dial("tcp", strings.TrimPrefix(s.URL, "http://")))(t)
	t.Cleanup(func() { _ = conn.Close() })
	fmt.Fprintf(conn, "PUT /v1/sources/d?case=c HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer %s\r\n"+
		"Content-Length: %d\r\nExpect: 100-continue\r\n\r\n", token, api.MaxDocument)
	return conn
}

func TestAKeyThatStallsHoldsUpNoOtherAndIsCutOff(t *testing.T) {
	t.Parallel()
	s := Start(t, "")
	first := bufio.NewReader(stall(t, s, s.Source.Token))
	readReply(t, first) // 100 Continue
	for range 3 {
		defer stall(t, s, s.Source.Token).Close()
	}
	other := s.Key("other", "source").Token
	for _, words := range []int{4000, 400_000} {
		path := fmt.Sprintf("PUT /v1/sources/e%d?case=c", words)
		send(t, s, other, path, strings.Repeat("word ", words), "Content-Type", "text/plain").want(t, 201)
	}
	if status, said := readReply(t, first); status != http.StatusBadRequest || !strings.Contains(said, "arrived in 10s") {
		t.Errorf("the stalled upload got %d: %s", status, said)
	}
}

func TestRevokingAKeyEndsItsUploadAndItsWait(t *testing.T) {
	t.Parallel()
	s := Start(t, "")
	slow := make([]net.Conn, 4) // which fill the room for large bodies
	for i := range slow {
		slow[i] = stall(t, s, s.Key(fmt.Sprint("slow-", i), "source").Token)
		readReply(t, bufio.NewReader(slow[i])) // 100 Continue
	}
	pending := Must(s.Agent.Propose(t.Context(), api.ProposalRequest{Case: "c", Action: "loan.approve"}))(t)
	waiting := Must(net.Dial("tcp", strings.TrimPrefix(s.URL, "http://")))(t)
	defer waiting.Close()
	fmt.Fprintf(waiting, "GET /v1/proposals/%s?wait=5m HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer %s\r\n\r\n",
		pending.ID, s.Key("waiting", "auditor").Token)
	var sending sync.WaitGroup
	t.Cleanup(sending.Wait)
	for _, conn := range slow {
		sending.Go(func() {
			for ; t.Context().Err() == nil; time.Sleep(time.Second) {
				_, _ = conn.Write(make([]byte, 64<<10)) // a failure shows below
			}
		})
	}
	time.Sleep(1500 * time.Millisecond) // past the first check of each key
	began := time.Now()
	send(t, s, s.Admin.Token, "DELETE /v1/keys/slow-0", "").want(t, 201)
	send(t, s, s.Admin.Token, "DELETE /v1/keys/waiting", "").want(t, 201)
	Check(t, waiting.SetReadDeadline(began.Add(30*time.Second)))
	if status, said := readReply(t, bufio.NewReader(waiting)); status != http.StatusUnauthorized {
		t.Errorf("the wait got %d: %s", status, said)
	}
	if status, said := readReply(t, bufio.NewReader(stall(t, s, s.Source.Token))); status != http.StatusContinue {
		t.Errorf("another key's upload got %d: %s", status, said)
	}
}

func readReply(t *testing.T, from *bufio.Reader) (status int, body string) {
	reply, err := http.ReadResponse(from, nil)
	Check(t, err)
	defer reply.Body.Close()
	return reply.StatusCode, string(Must(io.ReadAll(reply.Body))(t))
}

func TestARefusalReachesAClientThatSendsEverythingFirst(t *testing.T) {
	s := Start(t, "")
	conn := Must(net.Dial("tcp", strings.TrimPrefix(s.URL, "http://")))(t)
	defer conn.Close()
	fmt.Fprintf(conn, "PUT /v1/sources/d?case=c HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer %s\r\n"+
		"Content-Length: %d\r\n\r\n", s.Source.Token, api.MaxDocument+1)
	Must(conn.Write(make([]byte, api.MaxDocument+1)))(t)
	if status, _ := readReply(t, bufio.NewReader(conn)); status != http.StatusRequestEntityTooLarge {
		t.Errorf("got %d", status)
	}
}

type lockedBuffer struct {
	sync.Mutex
	bytes.Buffer
}

func (b *lockedBuffer) Write(line []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	return b.Buffer.Write(line)
}

func TestLogsAndMetricsHoldNoTokenAndNoApplicant(t *testing.T) {
	var logged lockedBuffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(server.WithRequestIDs(slog.NewJSONHandler(&logged, &slog.HandlerOptions{Level: slog.LevelDebug}))))
	s := Start(t, Policy, func(c *app.Config) { c.LogRequests = true })
	s.Execute(s.Loan("loan-of-Zebedee", "900"))
	s.Verify("loan-of-Zebedee")
	send(t, s, s.Agent.Token, "POST /v1/Zebedee?Zebedee", `{"Zebedee`)
	if got := send(t, s, s.Agent.Token, "POST /v1/runs", `{"Zebedee`, "X-Request-Id", "trace-12345"); got.header.Get("X-Request-Id") != "trace-12345" {
		t.Errorf("the reply's headers are %v", got.header)
	}
	metrics := send(t, s, s.Key("prometheus", "monitor").Token, "GET /metrics", "").want(t, 200).body
	s.Restart()
	logged.Lock()
	defer logged.Unlock()
	for _, want := range []string{`"request_id":"trace-12345"`, `"route":"/v1/cases/{id}/bundle"`,
		`countersign_request_seconds_count{method="POST",route="/v1/results",status="201"} 1`, "countersign_grants_halted 0"} {
		if !strings.Contains(logged.String()+metrics, want) {
			t.Errorf("neither the log nor the metrics have %s", want)
		}
	}
	for _, secret := range []string{"Zebedee", "Sam Example", "csk_"} {
		if strings.Contains(logged.String()+metrics, secret) {
			t.Errorf("the log or the metrics have %s", secret)
		}
	}
}
