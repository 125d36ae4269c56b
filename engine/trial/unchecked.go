package trial

import (
	"context"
	"maps"
	"slices"
	"sync"

	"countersign/approvals"
	"countersign/approvals/policy"
	"countersign/engine/store"
	"countersign/evidence"
)

// draws remembers which proposals were drawn and may still need their spot check. The store does not know the draw,
// so finding them takes a hash for each automatic approval, and neither the draw nor a check is ever undone.
type draws struct {
	mu      sync.Mutex
	roles   map[int64]string // of the checker, by the proposal's log index
	scanned int64            // the size of the log that roles covers
	expires evidence.Time
}

// keepDraws, in seconds, bounds how long a proposal is missed if its row was absent until a rebuild.
const keepDraws = 3600

// Unchecked returns the drawn proposals in a span that have ended and have no spot check yet, oldest
// first. Only the roles that wanted accepts are considered.
func (svc *Service) Unchecked(
	ctx context.Context, in store.Span, wanted func(role string) bool,
) (found []store.Unchecked, err error) {
	d := &svc.draws
	d.mu.Lock()
	defer d.mu.Unlock()
	if now := svc.core.Now(); now >= d.expires {
		d.roles, d.scanned, d.expires = map[int64]string{}, 0, now.AddSeconds(keepDraws)
	}
	size := svc.core.Ledger.Size()
	if err := svc.draw(ctx, d.scanned, size, d.roles); err != nil {
		return nil, err
	}
	left := make(map[int64]string, len(d.roles))
	err = svc.core.Store.UncheckedAmong(ctx, slices.Sorted(maps.Keys(d.roles)), func(u store.Unchecked) {
		index := u.Cursor.Index
		if left[index] = d.roles[index]; !u.Live && in.Has(index) && wanted(left[index]) {
			found = append(found, u)
		}
	})
	if err != nil {
		return nil, err
	}
	d.roles, d.scanned = left, size
	return found, nil
}

// draw adds to roles the unchecked proposals with from <= index < to that are drawn.
func (svc *Service) draw(ctx context.Context, from, to int64, roles map[int64]string) error {
	stream, err := svc.core.Ledger.Stream(ctx, evidence.PolicyStream) // not from a view, which may be older than to
	if err != nil {
		return err
	}
	policies := stream.Policy
	for i, version := range policies.Versions {
		until := to
		if i+1 < len(policies.Versions) {
			until = min(to, policies.Versions[i+1].Index)
		}
		if until <= from {
			continue
		}
		pol, err := approvals.ParsePolicy(policies.TextAt(version.Index + 1))
		// An earlier format's policy may no longer parse, and has none.
		if err != nil || !pol.HasSpotChecks(func(string) bool { return true }) {
			continue
		}
		rules := map[string]policy.SpotCheck{}
		err = svc.core.Store.ScanUnchecked(ctx, max(from, version.Index), until, func(u store.Unchecked) {
			rule, known := rules[u.Action]
			if !known {
				if action, listed := pol.Action(u.Action); listed {
					rule = action.SpotCheck
				}
				rules[u.Action] = rule
			}
			if svc.drawn(u.ID, rule.Share) {
				roles[u.Cursor.Index] = rule.Role
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}
