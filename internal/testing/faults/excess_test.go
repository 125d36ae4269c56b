//go:build linux

package faults

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	countersign "countersign/clients/go"
	"countersign/engine/api"
	"countersign/evidence"
	. "countersign/internal/testing/apptest"
)

var (
	testExcess = flag.Bool("excess", false, "run TestOneCallersExcess, which writes about 2 GB")
	excessP99  = flag.Duration("excess.p99", 0, "also hold the well-behaved client to this p99; for a quiet machine")
)

const (
	memoryLimit = 1 << 30
	enoughWaits = 500 // for a p99 that is more than the slowest one
)

// An excess is one client that asks for too much. Its site's keys are the greedy ones.
type excess struct {
	*site
	server *server
	// weights is how much memory the service may take for its models, beyond memoryLimit.
	weights int
	// meanwhile does some work while a well-behaved client with a key of its own is timed. It repeats
	// the work until that client has made enoughWaits writes.
	meanwhile func(work func())
}

func TestOneCallersExcess(t *testing.T) {
	if !*testExcess {
		t.Skip("pass -excess")
	}
	for name, misbehave := range map[string]func(*excess){
		"stalled uploads":        stallUploads,
		"one large text at once": readLargeText,
		"large requests":         sendLargeRequests,
		"proposals and notes":    proposeWhileAddingNotes,
		"many PDFs":              uploadManyPDFs,
		"many photos":            uploadManyPhotos,
		"many claims":            makeManyClaims,
		"long polls":             holdLongPolls,
		"many proposals":         proposeOften,
		"large uploads":          uploadLargeFiles,
		"bulky workbooks":        uploadBulkyWorkbooks,
		"many exports":           exportLargeCase,
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, inSQLite(t))
			x := &excess{site: s, server: s.start(nil)}
			s.createKeys()
			s.agent, s.source = x.server.as(s.agent), x.server.as(s.source)
			x.meanwhile = x.timeModestClient("modest")
			misbehave(x)
			x.checkMemory(x.server)
		})
	}
}

func (x *excess) checkMemory(of *server) {
	status := Must(os.ReadFile(fmt.Sprintf("/proc/%d/status", of.pid)))(x.t)
	peak := Must(strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)[1])))(x.t) << 10
	if x.t.Logf("peak memory %d MiB", peak>>20); peak > memoryLimit+x.weights {
		x.t.Error("the service took more than its stated memory")
	}
}

func (x *excess) newKey(name, role string) *countersign.Client {
	key := Must(x.admin.CreateKey(x.t.Context(), api.KeyRequest{Name: name, Roles: []string{role}}))(x.t)
	return x.server.as(countersign.New("", key.Token))
}

// timeModestClient returns excess.meanwhile. The client writes a 20 KB event, and now and then a payslip.
func (x *excess) timeModestClient(name string) func(work func()) {
	t, ctx, modest := x.t, x.t.Context(), x.newKey(name, "agent")
	run := Must(modest.StartRun(ctx, api.RunRequest{Case: name, Request: `"work"`}))(t)
	event := api.EventsRequest{Run: run.ID, Events: []api.Event{{Type: "message", Text: strings.Repeat("word ", 4000)}}}
	payslip := func(n int) error {
		return Err(modest.PutSource(ctx, pdfSource(name, fmt.Sprint(name, ".payslip-", n), 1)))
	}
	Check(t, payslip(0))
	return func(work func()) {
		var enough atomic.Bool
		done := make(chan struct{})
		go func() {
			defer close(done)
			for again := true; again; again = !enough.Load() {
				work()
			}
		}()
		var waits []time.Duration
		for finished := false; !finished; {
			began := time.Now()
			var err error
			if len(waits)%200 == 20 {
				err = payslip(len(waits))
				t.Logf("a payslip took %s", time.Since(began).Round(time.Millisecond))
			} else {
				err = Err(modest.AddEvents(ctx, event))
			}
			if waits = append(waits, time.Since(began)); err != nil {
				t.Errorf("the well-behaved client got %v", err)
			}
			enough.Store(len(waits) >= enoughWaits)
			select {
			case <-done:
				finished = true
			case <-time.After(5 * time.Millisecond):
			}
		}
		slices.Sort(waits)
		p99 := waits[len(waits)*99/100]
		t.Logf("the well-behaved client: %d writes, median %s, p99 %s, slowest %s",
			len(waits), waits[len(waits)/2], p99, waits[len(waits)-1])
		if *excessP99 > 0 && p99 > *excessP99 {
			t.Errorf("its p99 is over %s", *excessP99)
		}
	}
}

// atOnce makes n requests at the same time. Each must succeed, or be told to try again.
func (x *excess) atOnce(n int, request func(i int) error) {
	var requests sync.WaitGroup
	for i := range n {
		requests.Go(func() {
			err := request(i)
			if problem, ok := errors.AsType[*api.Problem](err); ok && problem.Code == api.CodeOverloaded {
				x.t.Log("a request was told to try again")
			} else if err != nil {
				x.t.Errorf("request %d: %v", i, err)
			}
		})
	}
	requests.Wait()
}

func (x *excess) startRun(request string) *api.Run {
	asked := api.RunRequest{Case: "greedy", Request: evidence.JSON(strconv.Quote(request))}
	return Must(x.agent.StartRun(x.t.Context(), asked))(x.t)
}

func textSource(id string, size int) api.SourceRequest {
	const line = "Deposit from Larkfield Joinery of $2,150.00 was credited to the account.\n"
	text := "Gross monthly pay: $5,200.00\n" + strings.Repeat(line, size/len(line)-1)
	return api.SourceRequest{ID: id, Case: "greedy", ContentType: "text/plain", Data: []byte(text)}
}

func pdfSource(inCase, id string, pages int) api.SourceRequest {
	return api.SourceRequest{ID: id, Case: inCase, ContentType: "application/pdf", Data: statementPDF(id, pages)}
}

// statementPDF has no cross-reference table, which a reader rebuilds.
func statementPDF(title string, pages int) []byte {
	var kids, objects strings.Builder
	for page := range pages {
		text := fmt.Sprintf("BT /F 9 Tf 14 TL 50 760 Td (%s) Tj", title)
		for row := range 48 {
			text += fmt.Sprintf(" T* (03/%02d/2026) Tj 90 0 Td (Card payment %d) Tj 250 0 Td (%d.20) Tj -340 0 Td",
				1+row/2, page, 100+row)
		}
		fmt.Fprintf(&kids, "%d 0 R ", 3+2*page)
		fmt.Fprintf(&objects, "%d 0 obj<</Type/Page/Parent 2 0 R/Contents %d 0 R>>endobj\n", 3+2*page, 4+2*page)
		fmt.Fprintf(&objects, "%d 0 obj<</Length %d>>stream\n%s ET\nendstream endobj\n", 4+2*page, len(text)+3, text)
	}
	return fmt.Appendf(nil, "%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"+
		"2 0 obj<</Type/Pages/Count %d/Kids[%s]/MediaBox[0 0 612 792]"+
		"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n"+
		"%strailer<</Root 1 0 R>>\n%%%%EOF\n", pages, &kids, &objects)
}

func stallUploads(x *excess) {
	for range 3 {
		conn := Must(net.Dial("tcp", strings.TrimPrefix(x.server.url, "http://")))(x.t)
		defer conn.Close()
		fmt.Fprintf(conn, "PUT /v1/sources/d?case=c HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer %s\r\n"+
			"Content-Length: %d\r\n\r\nsome", x.source.Token, api.MaxDocument)
	}
	x.meanwhile(func() { time.Sleep(3 * time.Second) })
}

func readLargeText(x *excess) {
	ctx := x.t.Context()
	Must(x.agent.PutSource(ctx, textSource("large", 20e6)))(x.t)
	run := x.startRun("read")
	x.meanwhile(func() {
		x.atOnce(50, func(int) error { return x.discard("POST", "/v1/runs/"+run.ID+"/reads", `{"source":"large"}`) })
	})
}

// discard makes a request as the greedy agent and drops the reply, so that the test itself stays small.
func (x *excess) discard(method, path, body string) error {
	request := Must(http.NewRequestWithContext(x.t.Context(), method, x.server.url+path, strings.NewReader(body)))(x.t)
	request.Header.Set("Authorization", "Bearer "+x.agent.Token)
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if _, err := io.Copy(io.Discard, reply.Body); err != nil || reply.StatusCode < 300 {
		return err
	}
	return errors.New(reply.Status)
}

func sendLargeRequests(x *excess) {
	t, ctx, small := x.t, x.t.Context(), x.startRun("small")
	request := `{"case":"greedy","request":"` + strings.Repeat("word ", 1_400_000) + `"}`
	x.meanwhile(func() {
		for range 100 {
			x.atOnce(1, func(int) error { return x.discard("POST", "/v1/runs", request) })
		}
		x.atOnce(20, func(int) error { return x.discard("GET", "/v1/runs", "") })
	})
	began := time.Now()
	for range 100 {
		Must(x.agent.AddEvents(ctx, api.EventsRequest{Run: small.ID, Events: []api.Event{{Type: "message", Text: "hi"}}}))(t)
	}
	t.Logf("a small event in that case takes %s", time.Since(began)/100)
	x.checkMemory(x.server)
	x.server.kill()
	x.server = x.start(nil)
	audit := x.command(nil, "audit")
	Check(t, audit.Run())
	if peak := audit.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10; peak > memoryLimit {
		t.Errorf("the audit took %d MiB", peak>>20)
	}
}

func (x *excess) propose(action string, answers ...api.AnswerRef) (*api.Proposal, error) {
	return x.agent.Propose(x.t.Context(), api.ProposalRequest{Case: "greedy", Action: action, Answers: answers})
}

func proposeWhileAddingNotes(x *excess) {
	t, ctx := x.t, x.t.Context()
	Must(x.agent.PutSource(ctx, textSource("large", 20e6)))(t)
	run := x.startRun("propose")
	Check(t, x.discard("POST", "/v1/runs/"+run.ID+"/reads", `{"source":"large"}`))
	const claim = "Gross monthly pay is $5,200."
	answer := Must(x.agent.AddAnswer(ctx, api.AnswerRequest{Run: run.ID, Text: claim, Claims: []api.ClaimRequest{{
		Text: claim, Name: "pay", Value: "5200",
		Citations: []api.CitationRequest{{Source: "large", Quote: "Gross monthly pay: $5,200.00"}},
	}}}))(t)
	noting, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		for n := 0; noting.Err() == nil; n++ {
			_, _ = x.agent.PutSource(noting, textSource(fmt.Sprint("note-", n), 200))
		}
	}()
	x.meanwhile(func() {
		for range 3 {
			began := time.Now()
			x.atOnce(1, func(int) error { return Err(x.propose("often", api.AnswerRef{ID: answer.ID})) })
			t.Logf("a proposal took %s", time.Since(began).Round(time.Millisecond))
		}
	})
}

func uploadManyPDFs(x *excess) {
	x.meanwhile(func() {
		x.atOnce(40, func(int) error {
			return Err(x.source.PutSource(x.t.Context(), pdfSource("greedy", "statement-"+rand.Text(), 50)))
		})
	})
}

func holdLongPolls(x *excess) {
	t, run := x.t, x.startRun("wait")
	pending := Must(x.propose("often"))(t)
	for range 5000 {
		conn := Must(net.Dial("tcp", strings.TrimPrefix(x.server.url, "http://")))(t)
		defer conn.Close()
		fmt.Fprintf(conn, "GET /v1/proposals/%s?wait=5m HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer %s\r\n\r\n",
			pending.ID, x.agent.Token)
	}
	x.meanwhile(func() {
		began, event := time.Now(), api.EventsRequest{Run: run.ID, Events: []api.Event{{Type: "message", Text: "hi"}}}
		for range 1000 {
			x.atOnce(1, func(int) error { return Err(x.agent.AddEvents(t.Context(), event)) })
		}
		t.Logf("an event in that case takes %s", time.Since(began)/1000)
	})
}

func proposeOften(x *excess) {
	x.meanwhile(func() {
		began := time.Now()
		for n := 1; n <= 800; n++ {
			x.atOnce(1, func(int) error { return Err(x.propose("often")) })
			if n == 80 || n == 800 {
				x.t.Logf("%d proposals took %s", n, time.Since(began).Round(time.Millisecond))
			}
		}
	})
}

func uploadLargeFiles(x *excess) {
	large := textSource("", api.MaxDocument)
	x.meanwhile(func() {
		x.atOnce(20, func(int) error {
			file := large
			file.ID = "large-" + rand.Text()
			return Err(x.source.PutSource(x.t.Context(), file))
		})
	})
}
