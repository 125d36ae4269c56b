package cases

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"

	"countersign/documents"
	"countersign/engine"
	"countersign/engine/api"
	"countersign/engine/input"
	"countersign/engine/ledger"
	"countersign/engine/store"
	"countersign/evidence"
	"countersign/evidence/document"
	"countersign/evidence/history"
	"countersign/support"
)

// An upload is a document whose text has been extracted.
type upload struct {
	*api.SourceRequest
	version   evidence.Version
	text      string
	structure *document.Structure // nil if the file gave no text
	encoded   []byte              // the structure, as it is stored
}

func extract(ctx context.Context, reader documents.Reader, r *api.SourceRequest) (*upload, error) {
	if err := input.FirstProblem(
		input.CheckName("the source's id", r.ID), input.CheckLine("title", r.Title), input.CheckNames("readers", r.Readers),
	); err != nil {
		return nil, err
	}
	doc, err := read(ctx, reader, r)
	if fault, ok := errors.AsType[*documents.Error](err); err != nil &&
		(!ok || fault.Code != documents.CodeNoText || !r.Scan) {
		return nil, engine.AsProblem(err)
	}
	u := &upload{SourceRequest: r, text: doc.Text, version: evidence.Version{
		Name: r.ID, Title: r.Title, MediaType: doc.MediaType, Size: len(r.Data), Pages: doc.Pages,
		Original: evidence.OfDocument.Sum(r.Data),
	}}
	if u.version.Text = u.version.Original; doc.Text != string(r.Data) {
		u.version.Text = evidence.OfDocument.Sum([]byte(doc.Text))
	}
	if doc.Text != "" {
		u.structure, u.encoded = doc.Structure, doc.Structure.Encode()
		// What cannot be read back would make the source unreadable for good.
		if _, err := document.Decode(u.encoded, len(doc.Text)); err != nil {
			return nil, fmt.Errorf("read %s: %w", doc.MediaType, err)
		}
		u.version.Structure = evidence.OfDocument.Sum(u.encoded)
	}
	u.version.Instructions = support.Instructions(doc.Text)
	return u, nil
}

// PutSource adds a version of a source, unless it is the current one.
func (svc *Service) PutSource(ctx context.Context, c engine.Caller, r *api.SourceRequest) (*api.Source, error) {
	return svc.putSource(ctx, c, api.PutSource.Roles, r)
}

func (svc *Service) putSource(
	ctx context.Context, c engine.Caller, roles []string, r *api.SourceRequest,
) (*api.Source, error) {
	var u *upload
	err := engine.ReadInTurn(ctx, svc.core, c, svc.ocr(), func(ctx context.Context, with documents.Reader) (err error) {
		u, err = extract(ctx, with, r)
		return err
	})
	if err != nil {
		return nil, err
	}
	reply, err := svc.writeSource(ctx, c, roles, r.ID, func(tx *ledger.Tx) error { return svc.addVersion(tx, c, u) })
	if err == nil {
		reply.Notices = svc.core.Remember(&u.version, u.text, u.structure).Document.Notices()
	}
	return reply, err
}

func (svc *Service) addVersion(tx *ledger.Tx, c engine.Caller, u *upload) (err error) {
	s, version := svc.uploadTarget(tx, c, u.ID), u.version
	if s.Erasure != nil {
		return engine.Erased()
	}
	version.ByAgent = c.Has(tx, evidence.RoleAgent)
	if version.Case, err = svc.placeSource(tx, c, u, s.Source); err != nil {
		return err
	}
	var original evidence.StreamID
	if u.DerivedFrom != "" {
		from := engine.SourceIn(svc.core, tx, version.Case, u.DerivedFrom)
		if !from.VisibleFrom(version.Case) || from.Stream == s.ID || !c.SeesSource(tx, from) {
			return input.Invalid("derived_from", "names no other source of this case; upload the original first")
		}
		if err := checkScan(&version, from.Current()); err != nil {
			return err
		}
		version.DerivedFrom, original = new(from.Ref()), from.Stream
	}
	number, changed := 1, true
	if s.Source != nil {
		current := s.Source.Versions[len(s.Source.Versions)-1]
		version.Title = cmp.Or(version.Title, current.Content.Title)
		number = len(s.Source.Versions) + 1
		if changed, err = svc.changes(tx, u, version, s.Source); err != nil {
			return err
		}
		tx.Unchanged(current.Index) // unless anything is appended
	}
	if changed {
		if err := svc.checkRoom(tx, &version); err != nil {
			return err
		}
		tx.Append(s.ID, c.Actor, &version, original)
		tx.AddDocument(store.Document{Source: s.ID, Digest: version.Original, Data: u.Data})
		if version.Text != version.Original {
			tx.AddDocument(store.Document{Source: s.ID, Digest: version.Text, Data: []byte(u.text)})
		}
		if u.structure != nil {
			tx.AddDocument(store.Document{Source: s.ID, Digest: version.Structure, Data: u.encoded})
		}
	}
	if u.Readers != nil {
		if s.Source != nil && overruled(s.Source) && !c.Has(tx, evidence.RoleSource) {
			return errNotYourAccess()
		}
		setReaders(tx, c, s.ID, u.Readers)
	}
	if changed && !version.Case.IsZero() {
		byAgent, relies := !c.Has(tx, evidence.RoleSource), []evidence.StreamID{s.ID}
		if c.Kind == evidence.ByPerson {
			byAgent, relies = false, append(relies, evidence.PolicyStream)
		}
		tx.Append(version.Case, c.Actor, &evidence.Document{Source: s.ID, Version: number, ByAgent: byAgent}, relies...)
	}
	return nil
}

// changes reports whether an upload is a new version. The same file is not, even
// if a later release reads it differently, since that would make proposals stale.
// It is if its charset was put right, or OCR has now read what could not be read before.
func (svc *Service) changes(tx *ledger.Tx, u *upload, next evidence.Version, source *history.Source) (bool, error) {
	current := source.Current()
	sameText := next.Text == current.Text
	next.Text, next.Structure = current.Text, current.Structure
	next.Pages, next.Instructions = current.Pages, current.Instructions
	if differs := !bytes.Equal(evidence.Encode(&next), evidence.Encode(current)); differs || sameText {
		return differs, nil
	}
	if strings.HasPrefix(next.MediaType, "text/") || strings.Contains(u.ContentType, "charset") {
		return true, nil
	}
	earlier, err := svc.core.Text(tx, source.Ref())
	if err != nil {
		return false, err
	}
	unread := func(p document.Page) bool { return p.Unread }
	return u.text != "" && (earlier.String() == "" || slices.ContainsFunc(earlier.Document.Structure.Pages, unread)), nil
}

// meant returns the stream that a caller means by a source's id: its own, if it has one.
func (svc *Service) meant(w history.World, c engine.Caller, name string) *history.Stream {
	first := w.Stream(svc.core.SourceStream(name)).Source
	return engine.FindSource(svc.core, w, name, func(s *history.Source) bool {
		return (first == nil || first.Supplier() != c.Name) && c.SeesSource(w, s)
	})
}

// uploadTarget keeps an agent from taking an id away from a system of record.
func (svc *Service) uploadTarget(w history.World, c engine.Caller, name string) *history.Stream {
	s := svc.meant(w, c, name)
	if s.Source != nil && s.Source.Current().ByAgent && !c.Has(w, evidence.RoleAgent) {
		return w.Stream(engine.SecondSource(svc.core, name))
	}
	return s
}

// placeSource returns the case of an upload, which is zero if it is shared.
func (svc *Service) placeSource(
	tx *ledger.Tx, c engine.Caller, u *upload, existing *history.Source,
) (place evidence.StreamID, err error) {
	switch {
	case u.Shared == (u.Case != ""):
		return place, input.Invalid("a source", "needs either case=CASE or shared=true in the query")
	case u.Shared && !c.Has(tx, evidence.RoleSource):
		return place, api.Refuse(http.StatusForbidden, api.CodeForbidden,
			"only a source key supplies a shared source; give case= in its place")
	case !u.Shared:
		open := svc.EnterCase
		if c.Has(tx, evidence.RoleSource) {
			open = svc.supplyCase
		} else if c.Kind == evidence.ByPerson {
			open = svc.contribute
		}
		theCase, err := open(tx, c, "case", u.Case)
		if err != nil {
			return place, err
		}
		place = theCase.Stream
	}
	if existing != nil && (existing.Current().Case != place || existing.Supplier() != c.Name) {
		return place, api.Refuse(http.StatusConflict, api.CodeSourceConflict,
			"a source with this id has another case or supplier, and those never change; choose another id, such as CASE.%s",
			u.ID)
	}
	return place, nil
}

// setReaders reports whether the access list changed.
func setReaders(tx *ledger.Tx, c engine.Caller, source evidence.StreamID, readers []string) bool {
	readers = slices.Compact(slices.Sorted(slices.Values(readers)))
	if slices.Equal(readers, tx.Stream(source).Source.Access.Readers) {
		return false
	}
	tx.Append(source, c.Actor, &evidence.Access{Readers: readers})
	return true
}

// PutAccess replaces a source's access list.
func (svc *Service) PutAccess(ctx context.Context, c engine.Caller, r *api.AccessRequest) (*api.Source, error) {
	return svc.writeSource(ctx, c, api.PutAccess.Roles, r.ID, func(tx *ledger.Tx) error {
		source := svc.meant(tx, c, r.ID).Source
		switch {
		case source == nil || !c.SeesSource(tx, source):
			return api.NotFound("source", r.ID)
		case !c.Manages(tx, source) && (source.Supplier() != c.Name || overruled(source)):
			return errNotYourAccess()
		case r.Readers == nil:
			return input.Invalid("/readers", `is missing; ["*"] is every agent, and [] is none`)
		}
		if err := input.CheckNames("/readers", r.Readers); err != nil {
			return err
		}
		if !setReaders(tx, c, source.Stream, r.Readers) {
			tx.Unchanged(source.Versions[len(source.Versions)-1].Index)
		}
		return nil
	})
}

func errNotYourAccess() error {
	return api.Refuse(http.StatusForbidden, api.CodeForbidden, "only a source key can say who reads this source")
}

// overruled reports whether another key than its supplier last set a source's access.
func overruled(s *history.Source) bool {
	return len(s.Accesses) > 0 && s.Accesses[len(s.Accesses)-1].Actor.Name != s.Supplier()
}

// writeSource runs a command that changes a source, and ends the proposals that
// it makes stale.
func (svc *Service) writeSource(
	ctx context.Context, c engine.Caller, roles []string, name string, command ledger.Command,
) (*api.Source, error) {
	done, err := svc.core.Write(ctx, c, roles, func(tx *ledger.Tx) error {
		err := command(tx)
		if source := svc.meant(tx, c, name).Source; err == nil && !source.Shared() {
			engine.Settle(tx, source.Current().Case)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	source := svc.meant(done.View, c, name).Source
	if err := done.View.Err(); err != nil {
		return nil, err
	}
	if source == nil {
		return nil, engine.Erased()
	}
	asOf := done.Last().Index
	if done.Unchanged {
		asOf = latest
	} else if source.Shared() {
		svc.core.NoteSharedChange()
	}
	reply := SourceReply(source, asOf)
	reply.Written = done.Written
	return reply, nil
}

// latest is a log index after every record.
const latest = math.MaxInt64

func SourceReply(s *history.Source, asOf int64) *api.Source {
	number := len(s.Versions)
	for number > 1 && s.Versions[number-1].Index > asOf {
		number--
	}
	v := s.Version(number)
	reply := &api.Source{
		ID: v.Name, Version: number, Title: v.Title, MediaType: v.MediaType, Size: v.Size, Pages: len(v.Pages),
		Shared: s.Shared(), Supplier: s.Supplier(), ByAgent: v.ByAgent, Readers: []string{evidence.Everyone},
	}
	if v.DerivedFrom != nil {
		reply.DerivedFrom = v.DerivedFrom.Name
	}
	for _, change := range s.Accesses {
		if change.Index <= asOf {
			reply.Readers = change.Content.Readers
		}
	}
	return reply
}

// GetSource describes a source. Its text takes a read, which a run records.
func (svc *Service) GetSource(ctx context.Context, c engine.Caller, r *api.ByID) (*api.Source, error) {
	v, err := svc.core.Query(ctx, c, api.GetSource.Roles)
	if err != nil {
		return nil, err
	}
	source := svc.meant(v, c, r.ID).Source
	if source == nil || !c.SeesSource(v, source) {
		return nil, engine.Missing(v, "source", r.ID)
	}
	return SourceReply(source, latest), nil
}
