package console

import (
	"slices"
	"strings"

	"github.com/a-h/templ"

	"countersign/approvals"
	"countersign/approvals/policy"
	"countersign/console/review"
	"countersign/console/ui"
	"countersign/evidence"
	"countersign/evidence/history"
)

func init() { get("/proposals/{id}", (*Console).showProposal) }

// runPreviewEvents is how many of a run's last events its proposal shows.
const runPreviewEvents = 12

// A proposalView is a review as one person has it before them.
type proposalView struct {
	*review.Review
	reading        *reading
	person         *history.Person
	cannotApprove  string // why their approval would not count
	mayReconcile   bool
	alternatives   []*policy.Action
	replacedTerms  string
	administration templ.Component // the terms of a built-in action
	panels         []templ.Component
	runs           []*runView
}

func (c *Console) showProposal(v *visit) error {
	p, err := c.reviewProposal(v)
	if err != nil {
		return err
	}
	if p.builtIn() {
		p.administration = administrationOf(p.reading, p.Proposal)
	}
	if p.Replaces != nil {
		p.replacedTerms = headline(p.reading, p.Replaces)
	}
	for _, run := range p.Runs {
		shown, err := p.reading.run(run, run.Events-runPreviewEvents, runPreviewEvents)
		if err != nil {
			return err
		}
		p.runs = append(p.runs, shown)
	}
	if p.panels, err = fill(c, v, proposalPanels, p.Proposal); err != nil {
		return err
	}
	if err := p.reading.Err(); err != nil {
		return err
	}
	title := strings.TrimSuffix(p.Requirement.Title+" · "+p.Case.Name, " · ")
	return c.page(v, ui.Page{Title: title, Changes: changesOf(p.reading.Stream(p.Case.Stream))}, proposalPage(p))
}

func (c *Console) reviewProposal(v *visit) (*proposalView, error) {
	read, err := c.engine.ReadProposal(v.ctx, v.caller, v.path("id"))
	if err != nil {
		return nil, err
	}
	w, in, proposal := c.reading(read.View), read.Case, read.Proposal
	r, err := review.New(w, in, proposal)
	if err != nil {
		return nil, err
	}
	p := &proposalView{Review: r, reading: w, person: v.person, mayReconcile: approvals.MayReconcile(proposal, v.person, w.Now) == nil}
	if err := approvals.MayApprove(w, in, proposal, v.person); err != nil {
		p.cannotApprove = err.Error()
	}
	if action, listed := r.Policy.Action(p.Action); listed {
		for _, name := range action.Alternatives {
			if alternative, listed := r.Policy.Action(name); listed {
				p.alternatives = append(p.alternatives, alternative)
			}
		}
	}
	return p, w.Err()
}

func (p *proposalView) href() string  { return proposalHref(p.ID) }
func (p *proposalView) builtIn() bool { return p.Case.Name == "" }

func proposalHref(id evidence.ID) string { return "/proposals/" + id.String() }

func (p *proposalView) mayReject() bool {
	return p.Status.Live() && approvals.MayDecide(p.Proposal, p.person) == nil
}

// mayRule reports whether the person can approve these terms or others.
func (p *proposalView) mayRule() bool {
	return p.Status == evidence.Pending && p.mayReject() && p.person.CanSign() && p.cannotApprove == ""
}

func (p *proposalView) mayAsk() bool {
	return p.Status == evidence.Pending && p.mayReject() && !p.builtIn()
}

func (p *proposalView) mayWithdraw() bool {
	return p.Status.Live() && p.builtIn() && p.Actor.Stream == p.person.Stream
}

// awaitsActivation reports whether the proposal is the person's own request for a passkey.
func (p *proposalView) awaitsActivation() bool {
	return p.Status == evidence.Pending && p.Action == policy.ActionPasskeyActivate && p.Actor.Stream == p.person.Stream
}

func (p *proposalView) requiredNames() (names []string) {
	for _, required := range p.Required {
		names = append(names, required.Name)
	}
	return names
}

// editable returns the proposal's own action, or an alternative to it.
func (p *proposalView) editable(name string) (*policy.Action, bool) {
	offered := name == p.Action || slices.ContainsFunc(p.alternatives, func(a *policy.Action) bool { return a.Name == name })
	action, listed := p.Policy.Action(name)
	return action, offered && listed && !p.builtIn()
}

func supportTone(r *review.Review) ui.Tone {
	if len(r.Flagged) > 0 || len(r.Claims) == 0 {
		return ui.Warn
	}
	return ui.Good
}

func assessmentLine(a evidence.Assessment) string {
	line := a.Evaluator
	if a.Advisory {
		line += " (advisory)"
	}
	return strings.TrimSuffix(line+": "+string(a.Verdict)+", "+a.Reason, ", ")
}

func resultSource(r *history.Entry[evidence.Result]) string {
	switch {
	case r.Content.Observed:
		return "Observed by the service"
	case r.Actor.Kind == evidence.ByPerson:
		return "Reconciled by " + r.Actor.Name
	}
	return "Reported by " + r.Actor.Name
}

func opensInPanel(href string) bool {
	return strings.Contains(href, "/sources/") || strings.Contains(href, "/events/")
}

// headline sums a proposal's arguments up in a few words.
func headline(w history.World, p *history.Proposal) string {
	if policy.IsBuiltIn(p.Action) {
		return ""
	}
	action := review.ActionOf(w, p)
	if action != nil && len(action.Reasons) > 0 {
		return ui.Count(len(policy.ReasonsOf(string(p.Args))), "reason")
	}
	switch term, found := review.Headline(review.Terms(action, p.Args)); {
	case !found:
		return ""
	case term.Format == "money":
		return term.Value
	default:
		return review.Clip(term.Label+": "+term.Value, 40)
	}
}
