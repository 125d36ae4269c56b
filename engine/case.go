package engine

import (
	"bytes"
	"cmp"
	"context"
	"net/http"

	"countersign/engine/api"
	"countersign/engine/ledger"
	"countersign/evidence"
	"countersign/evidence/exactjson"
	"countersign/evidence/history"
)

// openCase returns the case with that name, and creates it on first use.
func (e *Engine) openCase(tx *ledger.Tx, c Caller, member, name string) (*history.Case, error) {
	if err := checkName(member, name); err != nil {
		return nil, err
	}
	id := e.CaseStream(name)
	if s := tx.Stream(id); s.Erasure != nil {
		return nil, errErased()
	} else if s.Case == nil {
		tx.Append(id, c.Actor, &evidence.Case{Name: name})
	}
	return tx.Stream(id).Case, tx.Err()
}

// enterCase is openCase for an agent.
func (e *Engine) enterCase(tx *ledger.Tx, c Caller, member, name string) (*history.Case, error) {
	matter, err := e.openCase(tx, c, member, name)
	if err != nil {
		return nil, err
	}
	return matter, checkOpenTo(matter, c)
}

func checkOpenTo(matter *history.Case, c Caller) error {
	if !matter.OpenTo(c.Name) {
		return api.Refuse(http.StatusForbidden, api.CodeCaseClosed,
			"the case is not open to this key; a source key can name it in the case's agents, with PUT /v1/cases/{id}")
	}
	return nil
}

// PutCase creates a case, or changes its details.
func (e *Engine) PutCase(ctx context.Context, c Caller, r *api.CaseRequest) (*api.Case, error) {
	done, err := e.write(ctx, c, api.PutCase.Roles, func(tx *ledger.Tx) error {
		s := tx.Stream(e.CaseStream(r.ID))
		if s.Erasure != nil {
			return errErased()
		}
		details := evidence.Case{Name: r.ID}
		if s.Case != nil {
			details = s.Case.Case
		}
		if err := amend(&details, r); err != nil {
			return err
		}
		if s.Case != nil && bytes.Equal(evidence.Encode(&details), evidence.Encode(&s.Case.Case)) {
			tx.Unchanged(s.Case.Described)
			return nil
		}
		tx.Append(s.ID, c.Actor, &details)
		settle(tx, s.ID)
		return nil
	})
	if err != nil {
		return nil, err
	}
	_, details := lastOf[evidence.Case](done)
	reply := caseReply(details)
	reply.Written = done.written
	return reply, nil
}

func amend(details *evidence.Case, r *api.CaseRequest) error {
	if r.Title != nil {
		details.Title = *r.Title
	}
	if r.Subjects != nil {
		details.Subjects = append([]string(nil), r.Subjects...)
	}
	if r.Agents != nil {
		details.Agents = append([]string(nil), r.Agents...)
	}
	if r.Due != nil {
		details.Due = *r.Due
	}
	if len(r.Attributes) > api.MaxAttributeBytes {
		return tooLarge("/attributes", api.MaxAttributeBytes, "bytes")
	}
	// Each value is a row of the search index, which the one writer fills.
	if len(exactjson.Leaves(string(r.Attributes))) > api.MaxAttributes {
		return tooLarge("/attributes", api.MaxAttributes, "values")
	}
	details.Attributes = cmp.Or(present(r.Attributes), details.Attributes)
	return cmp.Or(
		checkName("the case's id", r.ID), checkLine("/title", details.Title), checkNames("/subjects", r.Subjects),
		checkNames("/agents", r.Agents), checkObject("/attributes", present(r.Attributes)),
	)
}

func caseReply(c *evidence.Case) *api.Case {
	return &api.Case{ID: c.Name, Title: c.Title, Subjects: c.Subjects, Attributes: c.Attributes, Due: c.Due, Agents: c.Agents}
}

// findCase returns the stream of a case that the caller may see, by its stream's
// id or else by its name. An erased case has no Case.
func (e *Engine) findCase(v *ledger.View, c Caller, name string) (*history.Stream, error) {
	// The id comes first, or an agent could capture it by naming a case after it.
	id, err := evidence.ParseStreamID(name)
	if err != nil || v.Stream(id).Length == 0 {
		id = e.CaseStream(name)
	}
	s := v.Stream(id)
	if !c.SeesCase(v, s) {
		return nil, missing(v, "case", name)
	}
	return s, v.Err()
}

// ReadCase returns the stream of a case, by its name or its stream's id, with
// the view that it is from.
func (e *Engine) ReadCase(ctx context.Context, c Caller, name string) (*ledger.View, *history.Stream, error) {
	v, err := e.query(ctx, c, anyone)
	if err != nil {
		return nil, nil, err
	}
	s, err := e.findCase(v, c, name)
	if err != nil {
		return nil, nil, err
	}
	v, err = e.settled(v, s.ID)
	if err != nil {
		return nil, nil, err
	}
	return v, v.Stream(s.ID), v.Err()
}

// GetCase describes a case and its sources.
func (e *Engine) GetCase(ctx context.Context, c Caller, r *api.ByID) (*api.Case, error) {
	v, err := e.query(ctx, c, api.GetCase.Roles)
	if err != nil {
		return nil, err
	}
	s, err := e.findCase(v, c, r.ID)
	if err != nil {
		return nil, err
	}
	if s.Case == nil {
		return nil, errErased()
	}
	reply := caseReply(&s.Case.Case)
	for _, id := range s.Case.Sources() {
		if source := v.Stream(id).Source; source != nil && c.seesSource(v, source) {
			reply.Sources = append(reply.Sources, *sourceReply(source, latest))
		}
	}
	return reply, v.Err()
}
