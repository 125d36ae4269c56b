package engine

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"slices"

	"countersign/engine/api"
	"countersign/engine/ledger"
	"countersign/engine/store"
	"countersign/evidence"
	"countersign/evidence/history"
)

// SignIn logs what the provider says of a person, if that has changed, and
// returns them. A suspended person is refused.
func (e *Engine) SignIn(ctx context.Context, said evidence.Person) (*history.Person, error) {
	said.Name = cmp.Or(said.Name, said.Email, said.Subject)
	said.Roles = slices.Compact(slices.Sorted(slices.Values(said.Roles)))
	if said.Issuer == "" || said.Issuer == InvitedIssuer || said.Subject == "" {
		return nil, invalid("the identity", "has no issuer or no subject")
	}
	if err := cmp.Or(checkNote("the name", said.Name), checkNote("the email address", said.Email), checkNames("the roles", said.Roles)); err != nil {
		return nil, err
	}
	id := e.PersonStream(said.Issuer, said.Subject)
	if _, err := e.ledger.Refresh(ctx); err != nil {
		return nil, err
	}
	done, err := e.write(ctx, Service("sign-in"), anyone, func(tx *ledger.Tx) error {
		if known := tx.Stream(id).Person; known == nil || !bytes.Equal(evidence.Encode(&known.Person), evidence.Encode(&said)) {
			tx.Append(id, evidence.Actor{Kind: evidence.ByPerson, Name: said.Name, Stream: id}, &said)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(done.Records) > 0 && done.Last().Position > 0 {
		e.noteSharedChange()
	}
	return e.Person(ctx, id)
}

// Person returns a person who may use the console now.
func (e *Engine) Person(ctx context.Context, id evidence.StreamID) (*history.Person, error) {
	v, err := e.query(ctx, Caller{Actor: evidence.Actor{Kind: evidence.ByPerson, Stream: id}}, anyone)
	if err != nil {
		return nil, err
	}
	return v.Stream(id).Person, nil
}

// People lists everyone who has signed in, oldest first, for an administrator
// or an auditor.
func (e *Engine) People(ctx context.Context, c Caller) ([]*history.Person, error) {
	v, err := e.query(ctx, c, []string{evidence.RoleAdmin, evidence.RoleAuditor})
	if err != nil {
		return nil, err
	}
	people, err := e.people(v)
	return people, cmp.Or(err, v.Err())
}

func (e *Engine) people(r Reader) (people []*history.Person, err error) {
	streams, err := e.store.Directory(r.Context(), store.People)
	for _, id := range streams {
		if person := r.Stream(id).Person; person != nil {
			people = append(people, person)
		}
	}
	return people, err
}

// Revoke takes a passkey or a granted role from a person, or suspends them, at
// once. It takes an administrator, except for the caller's own passkey.
func (e *Engine) Revoke(ctx context.Context, c Caller, id evidence.StreamID, r evidence.Revocation) error {
	ofPasskey := r.Passkey != evidence.Digest{}
	roles := []string{evidence.RoleAdmin}
	if ofPasskey && c.Stream == id {
		roles = anyone
	}
	_, err := e.write(ctx, c, roles, func(tx *ledger.Tx) error {
		person := tx.Stream(id).Person
		switch key := person.Passkey(r.Passkey); {
		case person == nil:
			return api.NotFound("person", id.String())
		case ofPasskey && (key == nil || r.Role != ""):
			return api.NotFound("passkey", r.Passkey.String())
		case r.Role != "" && !slices.Contains(person.Granted, r.Role):
			return api.Refuse(http.StatusConflict, api.CodeInvalid, "no administrator gave this role; if it comes from the provider, remove it there, or suspend the person")
		case ofPasskey && key.Revoked, !ofPasskey && r.Role == "" && person.Suspended != nil:
			return nil
		}
		tx.Append(id, c.Actor, &r)
		return checkNote("the reason", r.Reason)
	})
	if err == nil {
		e.noteSharedChange()
	}
	return err
}
