package engine

import (
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/mod/sumdb/tlog"

	"countersign/engine/api"
	"countersign/engine/ledger"
	"countersign/evidence"
	"countersign/evidence/bundle"
	"countersign/evidence/history"
)

// BundleMediaType is the media type of a .csb file.
const BundleMediaType = "application/cbor-seq"

const (
	maxSince      = 16
	largeDocument = 16 << 20
)

// ExportCase logs an export, and returns the case's bundle as of that record.
// A key needs the role auditor; a person, to see the case.
func (e *Engine) ExportCase(ctx context.Context, c Caller, r *api.ExportRequest) (*api.File, error) {
	return e.export(ctx, c, r, func(v *ledger.View) (*history.Stream, error) { return e.findCase(v, c, r.Case) })
}

// exportStream is ExportCase by a stream's id alone: a case may be named like another's stream.
func (e *Engine) exportStream(ctx context.Context, c Caller, id evidence.StreamID, purpose string) (*api.File, error) {
	return e.export(ctx, c, &api.ExportRequest{Purpose: purpose}, func(v *ledger.View) (*history.Stream, error) {
		if s := v.Stream(id); c.SeesCase(v, s) {
			return s, v.Err()
		}
		return nil, missing(v, "case", id.String())
	})
}

func (e *Engine) export(ctx context.Context, c Caller, r *api.ExportRequest, find func(*ledger.View) (*history.Stream, error)) (*api.File, error) {
	roles := api.ExportCase.Roles
	if c.Kind == evidence.ByPerson {
		roles = anyone
	}
	done, err := e.write(ctx, c, roles, func(tx *ledger.Tx) error {
		root, err := find(tx.View)
		if err != nil {
			return err
		}
		// Anyone can propose a passkey, and its bundle holds the policy and the administrators.
		if root.Case != nil && root.Case.Name == "" {
			if err := c.admit(tx.View, api.ExportCase.Roles); err != nil {
				return err
			}
		}
		export, err := e.newExport(ctx, r)
		if err != nil {
			return err
		}
		if export.Stamps, err = e.stampsOf(ctx, root.Case); err != nil {
			return err
		}
		// A run by another key changes no revision, but adds to what the case relies on.
		tx.Require(root.ID, func(now *history.Stream) bool { return len(now.Relies) == len(root.Relies) })
		also := []evidence.StreamID{evidence.LogStream}
		if !c.trusted() {
			also = append(also, c.Stream)
		}
		tx.Append(root.ID, c.Actor, export, history.Closure(tx, root, also...)...)
		return nil
	})
	if err != nil {
		return nil, err
	}
	record, export := lastOf[evidence.Export](done)
	streams := []evidence.StreamID{record.Stream}
	for _, head := range record.Relies {
		streams = append(streams, head.Stream)
	}
	records, err := e.snapshotOf(ctx, done.view, done.Checkpoint, record.Index+1, streams)
	if err := errors.Join(err, done.view.Err()); err != nil {
		return nil, err
	}
	records.heads = nil
	if erasure := done.view.Stream(record.Stream).Erasure; erasure != nil && erasure.Index < record.Index {
		records.erased = true
	}
	return &api.File{
		MediaType: BundleMediaType, Name: BundleName(done.view.Stream(record.Stream)),
		WriteTo: func(w io.Writer) error { return records.writeBundle(w, export.Since) },
	}, nil
}

func (e *Engine) newExport(ctx context.Context, r *api.ExportRequest) (*evidence.Export, error) {
	export := &evidence.Export{Since: slices.Compact(slices.Sorted(slices.Values(r.Since))), Purpose: r.Purpose}
	if n := len(export.Since); n > maxSince {
		return nil, tooLarge("since", maxSince, "sizes")
	} else if n > 0 {
		head, err := e.store.Head(ctx)
		if err != nil {
			return nil, err
		}
		if export.Since[0] < 1 || export.Since[n-1] > head.Size {
			return nil, invalid("since", "must be from 1 to %d, the log's size; a larger checkpoint is of another log, or this one was rolled back", head.Size)
		}
	}
	return export, checkNote("purpose", r.Purpose)
}

// BundleName returns a name for a case's bundle that is safe on any file system.
func BundleName(s *history.Stream) string {
	name := s.ID.String()
	if s.Case != nil && s.Case.Name != "" {
		name = strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' {
				return r
			}
			return '_'
		}, s.Case.Name)
	}
	return name + bundle.Extension
}

func (s *snapshot) writeBundle(w io.Writer, since []int64) error {
	out := bundle.NewWriter(w, bundle.Opening{
		Checkpoint: string(s.checkpoint), Entries: int64(s.Len()), Consistencies: int64(len(since)), Documents: int64(len(s.documents)),
	})
	for i := range s.Len() {
		entry, err := s.Entry(i)
		if err == nil && len(entry.Body) == 0 && !s.erased {
			err = errors.New("a record has lost its body: the case was erased during its export, or the store is damaged")
		}
		if err == nil {
			err = out.Entry(entry)
		}
		if err != nil {
			return err
		}
	}
	for _, size := range since {
		root, rootErr := tlog.TreeHash(size, s.hashes)
		proof, err := tlog.ProveTree(s.size, size, s.hashes)
		if err := errors.Join(rootErr, err, out.Consistency(bundle.Consistency{Size: size, Root: root, Proof: proof})); err != nil {
			return err
		}
	}
	for _, ref := range s.documents {
		data, err := s.Document(ref.Digest)
		if err == nil {
			err = out.Document(bundle.Document{Digest: ref.Digest, Data: data})
		}
		if err != nil {
			return err
		}
		if len(data) > largeDocument {
			runtime.GC() // or the next one's copies come on top of this one's
		}
	}
	return out.Flush()
}
