package main

import (
	"fmt"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	writer "countersign/engine/ledger"
	"countersign/evidence"
	"countersign/evidence/history"
	"countersign/internal/app"
	"countersign/internal/signer"
	. "countersign/internal/testing/apptest"
	"countersign/internal/testing/consoletest"
)

const (
	fewCases = 1000
	bookDays = 90 // the period that oversight shows by default
)

const bookPolicy = `
actions:
  loan.approve: {title: Approve a loan, expires: 2400h, rules: [{approvals: [{role: underwriter}]}]}
  loan.trial: {mode: shadow, rules: [{then: approve}]}
  fee.waive: {spot_check: {share: 5%, role: underwriter}, rules: [{then: approve}]}
`

// A book is a site with many small cases, spread over bookDays.
type book struct {
	*site
	cases int
	cleo  *consoletest.Visitor
}

// title gives one case in a hundred the surname Okafor, one in twenty Nguyen, and each other case a surname that few
// share. Each case is a purchase or a refinance, and only a purchase is for a first home.
func title(i int) string {
	purpose := []string{"purchase, first home", "refinance"}[i/2%2]
	switch {
	case i%100 == 0:
		return "Ngozi Okafor, " + purpose
	case i%20 == 10:
		return "Linh Nguyen, " + purpose
	}
	return fmt.Sprintf("Given%d Family%d, %s", i%300, i/4, purpose)
}

// A filler adds the records of the ith case. They are copies of real ones, written straight to the ledger, which
// keeps the projections as for any write.
type filler func(tx *writer.Tx, stream evidence.StreamID, i int)

func proposalOf(t *testing.T, s *consoletest.Service, name string) *history.Proposal {
	return Must(s.Engine.Core.Ledger.Stream(t.Context(), s.Engine.CaseStream(name)))(t).Case.Proposals[0]
}

func copyProposal(tx *writer.Tx, stream evidence.StreamID, model *history.Proposal) evidence.ID {
	proposal := *model.Proposal
	proposal.ID = stream.NewID()
	tx.Append(stream, model.Actor, &proposal)
	return proposal.ID
}

// forPeople has half of the cases wait for an underwriter, who has rejected the others.
func forPeople(t *testing.T, s *consoletest.Service, underwriter *signer.Signer) filler {
	first := s.Propose("first", "loan.approve", `{"amount":9000}`)
	Check(t, underwriter.Reject(t.Context(), first.ID, "Too much debt."))
	model := proposalOf(t, s, "first")
	return func(tx *writer.Tx, stream evidence.StreamID, i int) {
		decision := *model.Decisions[0].Content
		if decision.Proposal = copyProposal(tx, stream, model); i%2 == 1 {
			tx.Append(stream, model.Decisions[0].Actor, &decision)
		}
	}
}

// onTrial gives each case a shadow proposal, of which people disagree with 1 in 10, and one that the policy approved.
// Of those that are drawn, 9 in 10 have had their spot check.
func onTrial(t *testing.T, s *consoletest.Service, underwriter *signer.Signer) filler {
	s.Propose("first", "loan.trial", `{"amount":9000}`)
	s.Propose("second", "fee.waive", `{}`)
	shadow, alone := proposalOf(t, s, "first"), proposalOf(t, s, "second")
	return func(tx *writer.Tx, stream evidence.StreamID, i int) {
		copyProposal(tx, stream, shadow)
		tx.Append(stream, shadow.Actor, &evidence.Outcome{Action: shadow.Action, Group: shadow.Action, Taken: i%10 > 0})
		id := copyProposal(tx, stream, alone)
		tx.Append(stream, alone.Actor, &evidence.End{Proposal: id, Status: evidence.Expired})
		copied := &history.Proposal{Proposal: &evidence.Proposal{ID: id, Action: alone.Action}, Logged: alone.Logged}
		if i%10 > 0 && s.Engine.Trial.Drawn(tx, copied) {
			tx.Append(stream, underwriter.Actor, &evidence.SpotCheck{Proposal: id, Correct: i%7 > 0})
		}
	}
}

func newBook(t *testing.T, cases int, kind func(*testing.T, *consoletest.Service, *signer.Signer) filler) *book {
	var daysAgo atomic.Int64
	daysAgo.Store(bookDays - 1)
	s := consoletest.Start(t, bookPolicy, func(c *app.Config) {
		c.Now = func() time.Time { return time.Now().AddDate(0, 0, -int(daysAgo.Load())) }
	})
	fill := kind(t, s, s.Person("Bo Chen", "underwriter"))
	took := timed(func() {
		for day := range bookDays {
			daysAgo.Store(int64(bookDays - 1 - day))
			Must(s.Engine.Core.Ledger.Do(t.Context(), nil, func(tx *writer.Tx) error {
				for i := day * cases / bookDays; i < (day+1)*cases/bookDays; i++ {
					name := fmt.Sprint("loan-", i)
					stream := s.Engine.CaseStream(name)
					tx.Append(stream, evidence.Actor{Kind: evidence.ByHost}, &evidence.Case{Name: name, Title: title(i)})
					fill(tx, stream, i)
				}
				return nil
			}))(t)
		}
	})
	show(fmt.Sprintf("filling %d cases", cases), "%.0f s", took.Seconds())
	return &book{cases: cases, cleo: s.Visit("Cleo"), site: siteOf(t, s)}
}

// waiting picks the nth of some pending cases from all over the log, so that no cache helps.
func (b *book) waiting(n int) string { return fmt.Sprint("loan-", 2*((n*7919+13)%(b.cases/2))) }

func (b *book) inbox(words, want string) {
	b.uma.Get("/?q="+url.QueryEscape(words)).OK(b.Service, want)
}

// A visit asks a book for a page, for the nth time.
type visit struct {
	name string
	work func(b *book, n int)
}

var searches = []visit{
	{"inbox, searched for a case's id", func(b *book, n int) { b.inbox(b.waiting(n), b.waiting(n)) }},
	{"inbox, searched for a word of every case", func(b *book, _ int) { b.inbox("loan", "Next page") }},
	{"inbox, searched for a word of no case", func(b *book, _ int) { b.inbox("nobody", "Nothing matches") }},
	{"inbox, searched for a surname of 1 in 100", func(b *book, _ int) { b.inbox("okafor", "Okafor") }},
	{"all proposals, searched for that surname", func(b *book, _ int) {
		b.uma.Get("/?list=all&q=okafor").OK(b.Service, "Okafor")
	}},
	{"inbox, for a surname that fills a page in both", func(b *book, _ int) {
		if b.cases == fewCases {
			b.inbox("nguyen", "Nguyen")
		} else {
			b.inbox("okafor", "Okafor")
		}
	}},
	{"inbox, for two common words of no one case", func(b *book, _ int) { b.inbox("refinance home", "Nothing matches") }},
	{"cases, for those two words", func(b *book, _ int) { b.cleo.Get("/cases?q=refinance+home").OK(b.Service, "Cases") }},
	{"oversight", func(b *book, _ int) { b.cleo.Get("/oversight").OK(b.Service, "proposed by agents") }},
	{"cases, searched for a case's id", func(b *book, n int) {
		b.cleo.Get("/cases?q="+b.waiting(n)).OK(b.Service, "1 case")
	}},
	{"cases, searched by outcome and who decided", func(b *book, _ int) {
		b.cleo.Get("/cases?outcome=rejected&approver=chen").OK(b.Service, "Rejected by Bo Chen")
	}},
}

var reports = []visit{
	{"the shadow report", func(b *book, _ int) { b.cleo.Get("/oversight/shadow").OK(b.Service, "loan.trial") }},
	{"the spot-check report", func(b *book, _ int) { b.cleo.Get("/oversight/spot-checks").OK(b.Service, "fee.waive") }},
	{"the spot checks that wait", func(b *book, _ int) { b.uma.Get("/spot-checks").OK(b.Service, "Spot checks") }},
}

func manyCases(t *testing.T)  { compareBooks(t, forPeople, searches) }
func manyTrials(t *testing.T) { compareBooks(t, onTrial, reports) }

func compareBooks(t *testing.T, kind func(*testing.T, *consoletest.Service, *signer.Signer) filler, visits []visit) {
	small, large := newBook(t, fewCases, kind), newBook(t, *cases, kind)
	fmt.Printf("Whole pages with %d cases, against %d:\n", *cases, fewCases)
	for _, row := range visits {
		l, s := inTurns(33**rounds, func(n int) { row.work(large, n) }, func(n int) { row.work(small, n) })
		atMost(row.name, ratio(l, s), 2, "%s against %s", ms(l), ms(s))
	}
}
