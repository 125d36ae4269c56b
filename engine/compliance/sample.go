package compliance

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"

	"countersign/engine"
	"countersign/engine/api"
	"countersign/engine/input"
	"countersign/engine/ledger"
	"countersign/engine/search"
	"countersign/engine/store"
	"countersign/evidence"
	"countersign/evidence/history"
)

// DrawSample draws from the cases that a filter selects, and logs the draw.
func (svc *Service) DrawSample(ctx context.Context, c engine.Caller, r *api.SampleRequest) (*api.Sample, error) {
	v, err := engine.QueryEveryTeam(ctx, svc.core, c, api.DrawSample.Roles)
	if err != nil {
		return nil, err
	}
	wanted, err := readFilter(&r.CaseFilter)
	if err != nil {
		return nil, err
	}
	if err := input.CheckName("/seed", r.Seed); err != nil {
		return nil, err
	}
	if r.Size < 1 || r.Size > api.MaxArchive {
		return nil, input.Invalid("/size", "must be from 1 to %d", api.MaxArchive)
	}
	population, err := svc.population(v, c, wanted)
	if err != nil {
		return nil, err
	}
	id, members := evidence.NewStreamID(), population.Members
	sample := &evidence.Sample{
		Filter: engine.JSONOf(svc.conditionsOf(id, wanted)), Seed: r.Seed, Population: len(members),
		Erased: population.Erased, Drawn: evidence.Draw(members, r.Seed, r.Size),
	}
	for _, member := range members {
		sample.Members = append(sample.Members, member[:]...)
	}
	done, err := svc.core.Write(ctx, c, api.DrawSample.Roles, func(tx *ledger.Tx) error {
		if len(members) == 0 {
			return input.Invalid("the filter", "selects no case, so there is nothing to draw from")
		}
		tx.Append(id, c.Actor, sample)
		return nil
	})
	if err != nil {
		return nil, err
	}
	reply, err := svc.sampleReply(done.View, done.View.Stream(done.Last().Stream))
	if err != nil {
		return nil, err
	}
	reply.Drawn, reply.Written = streamTexts(done.Last().Content.(*evidence.Sample).Drawn), done.Written
	return reply, nil
}

// A Population is what a sample of a search would be drawn from.
type Population struct {
	Members []evidence.StreamID // sorted
	// Erased counts the erased cases of the period. What they held is gone, so any of them might have matched. They
	// are not members, since there is nothing in them to examine.
	Erased int
}

// GetPopulation returns what DrawSample would draw from now, and logs nothing.
func (svc *Service) GetPopulation(ctx context.Context, c engine.Caller, filter *api.CaseFilter) (*Population, error) {
	v, err := engine.QueryEveryTeam(ctx, svc.core, c, api.DrawSample.Roles)
	if err != nil {
		return nil, err
	}
	wanted, err := readFilter(filter)
	if err != nil {
		return nil, err
	}
	return svc.population(v, c, wanted)
}

func (svc *Service) population(v *ledger.View, c engine.Caller, wanted criteria) (*Population, error) {
	find := func(wanted criteria, without ...search.Term) ([]evidence.StreamID, error) {
		f, err := svc.newCaseFinder(v, c, wanted)
		if err != nil {
			return nil, err
		}
		f.filter.Without = append(f.filter.Without, without...)
		cases, err := f.all(v.Context(), api.MaxPopulation)
		slices.SortFunc(cases, func(a, b evidence.StreamID) int { return bytes.Compare(a[:], b[:]) })
		return cases, err
	}
	if slices.Contains(wanted.terms, erasedTerm) { // an examination of the erasures themselves
		members, err := find(wanted)
		return &Population{Members: members}, err
	}
	members, err := find(wanted, erasedTerm)
	if err != nil {
		return nil, err
	}
	// The erased ones come last, so that a case which is erased meanwhile is in one list at least.
	erased, err := find(criteria{terms: []search.Term{erasedTerm}, opened: wanted.opened.before(wanted.proposed.to)})
	return &Population{members, len(erased)}, err
}

func streamTexts(ids []evidence.StreamID) []string {
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = id.String()
	}
	return texts
}

func findSample(v *ledger.View, text string) (*history.Stream, error) {
	id, _ := evidence.ParseStreamID(text)
	if s := v.Stream(id); s.Sample != nil {
		return s, nil
	}
	return nil, engine.Missing(v, "sample", text)
}

func (svc *Service) sampleReply(v *ledger.View, s *history.Stream) (*api.Sample, error) {
	if s.Sample == nil {
		return nil, engine.Missing(v, "sample", s.ID.String())
	}
	sample := s.Sample.Content
	reply := &api.Sample{
		ID: s.ID.String(), Time: s.Sample.Time, By: s.Sample.Actor.Name,
		Seed: sample.Seed, Population: sample.Population, LeftOut: sample.Erased, Size: len(sample.Drawn),
	}
	if s.Sample.Format == 1 {
		reply.Erased, reply.LeftOut = sample.Erased, 0
	}
	err := json.Unmarshal([]byte(sample.Filter), &reply.Filter)
	svc.reveal(v, s, reply.Filter)
	return reply, errors.Join(err, v.Err())
}

// GetSample returns a sample with its population, its record, and the proof that it is in the log.
func (svc *Service) GetSample(ctx context.Context, c engine.Caller, r *api.ByID) (*api.Sample, error) {
	v, err := engine.QueryEveryTeam(ctx, svc.core, c, api.GetSample.Roles)
	if err != nil {
		return nil, err
	}
	s, err := findSample(v, r.ID)
	if err != nil {
		return nil, err
	}
	reply, err := svc.sampleReply(v, s)
	if err != nil {
		return nil, err
	}
	record, err := v.Record(s.Sample.Index)
	if err != nil {
		return nil, err
	}
	reply.Drawn, reply.Members = streamTexts(s.Sample.Content.Drawn), streamTexts(s.Sample.Content.MemberIDs())
	proof, err := svc.core.Ledger.Prove(ctx, record)
	reply.Record, reply.Log = record.RawBody, &api.Log{Index: record.Index, Entry: record.RawHeader, Proof: proof}
	return reply, err
}

// ListSamples lists every draw, so that a seed which was tried and dropped shows too.
func (svc *Service) ListSamples(ctx context.Context, c engine.Caller, r *api.Page) (*api.List[api.Sample], error) {
	v, err := engine.QueryEveryTeam(ctx, svc.core, c, api.ListSamples.Roles)
	if err != nil {
		return nil, err
	}
	fetch := func(after store.Cursor, limit int) ([]store.Listed, error) {
		return svc.core.Store.Samples(ctx, after, limit)
	}
	var failed error
	found, err := engine.Paginate(v, *r, fetch, func(id evidence.ID) (api.Sample, bool) {
		own := svc.core.Ledger.View(ctx) // so that one population is in memory at a time
		reply, err := svc.sampleReply(own, own.Stream(id.Stream()))
		if err != nil {
			failed = err
			return api.Sample{}, false
		}
		return *reply, true
	})
	if failed != nil {
		return nil, failed
	}
	return found, err
}
