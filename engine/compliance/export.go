package compliance

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"

	"countersign/engine"
	"countersign/engine/api"
	"countersign/engine/input"
	"countersign/engine/ledger"
	"countersign/evidence"
	"countersign/evidence/bundle"
	"countersign/evidence/history"
)

// BundleMediaType is the media type of a .csb file.
const BundleMediaType = "application/cbor-seq"

const maxSince = 16

// ExportCase logs an export, and returns the case's bundle as of that record.
// A key needs the role auditor; a person, to see the case.
func (svc *Service) ExportCase(ctx context.Context, c engine.Caller, r *api.ExportRequest) (*api.File, error) {
	return svc.export(ctx, c, r, evidence.StreamID{}, func(v *ledger.View) (*history.Stream, error) {
		return svc.core.FindCase(v, c, r.Case)
	})
}

// exportStream is ExportCase for an archive, by a stream's id alone: a case may be named like another's stream.
func (svc *Service) exportStream(
	ctx context.Context, c engine.Caller, id evidence.StreamID, r *api.ArchiveRequest,
) (*api.File, error) {
	sample, _ := evidence.ParseStreamID(r.Sample) // zero if there is none
	return svc.export(ctx, c, &api.ExportRequest{Purpose: r.Purpose}, sample,
		func(v *ledger.View) (*history.Stream, error) {
			if s := v.Stream(id); c.SeesCase(v, s) {
				return s, v.Err()
			}
			return nil, engine.Missing(v, "case", id.String())
		})
}

func (svc *Service) export(
	ctx context.Context, c engine.Caller, r *api.ExportRequest, sample evidence.StreamID,
	find func(*ledger.View) (*history.Stream, error),
) (*api.File, error) {
	if err := engine.AwaitExport(ctx, svc.core); err != nil {
		return nil, err
	}
	roles := api.ExportCase.Roles
	if c.Kind == evidence.ByPerson {
		roles = engine.Anyone
	}
	done, err := svc.core.Write(ctx, c, roles, func(tx *ledger.Tx) error {
		root, err := find(tx.View)
		if err != nil {
			return err
		}
		// Anyone can propose a passkey, and its bundle holds the policy and the administrators.
		if root.Case != nil && root.Case.Administrative() {
			if err := c.Admit(tx.View, api.ExportCase.Roles); err != nil {
				return err
			}
		}
		export, err := svc.newExport(ctx, r)
		if err != nil {
			return err
		}
		export.Sample = sample
		if export.Stamps, err = svc.stampsOf(ctx, root.Case); err != nil {
			return err
		}
		// A run by another key changes no revision, but adds to what the case relies on.
		tx.Require(root.ID, func(now *history.Stream) bool { return len(now.Relies) == len(root.Relies) })
		also := []evidence.StreamID{evidence.LogStream}
		if !c.Trusted() {
			also = append(also, c.Stream)
		}
		tx.Append(root.ID, c.Actor, export, history.Closure(tx, root, also...)...)
		return nil
	})
	if err != nil {
		return nil, err
	}
	record, export := engine.LastOf[evidence.Export](done)
	streams := []evidence.StreamID{record.Stream}
	for _, head := range record.Relies {
		streams = append(streams, head.Stream)
	}
	records, err := svc.core.SnapshotOf(ctx, done.View, done.Checkpoint, record.Index+1, streams)
	if err := errors.Join(err, done.View.Err()); err != nil {
		return nil, err
	}
	erasure := done.View.Stream(record.Stream).Erasure
	erased := erasure != nil && erasure.Index < record.Index
	return &api.File{
		MediaType: BundleMediaType, Name: BundleName(done.View.Stream(record.Stream)),
		WriteTo: func(w io.Writer) error { return records.WriteBundle(w, export.Since, erased) },
	}, nil
}

func (svc *Service) newExport(ctx context.Context, r *api.ExportRequest) (*evidence.Export, error) {
	export := &evidence.Export{Since: slices.Compact(slices.Sorted(slices.Values(r.Since))), Purpose: r.Purpose}
	if n := len(export.Since); n > maxSince {
		return nil, input.TooLarge("since", maxSince, "sizes")
	} else if n > 0 {
		head, err := svc.core.Store.Head(ctx)
		if err != nil {
			return nil, err
		}
		if export.Since[0] < 1 || export.Since[n-1] > head.Size {
			return nil, input.Invalid("since",
				"must be from 1 to %d, the log's size; a larger checkpoint is of another log, or this one was rolled back",
				head.Size)
		}
	}
	return export, input.CheckNote("purpose", r.Purpose)
}

// BundleName returns a name for a case's bundle that is safe on any file system.
func BundleName(s *history.Stream) string {
	name := s.ID.String()
	if s.Case != nil && !s.Case.Administrative() {
		name = strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' {
				return r
			}
			return '_'
		}, s.Case.Name)
	}
	return name + bundle.Extension
}
