package store

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"countersign/evidence"
	"countersign/evidence/history"
)

// The table rollups has a row for each day and action. A row spans many streams, so it is audited against the table
// proposals, which is itself audited against the log.
const rollupsTable = "rollups"

type rollupKey struct {
	day    evidence.Time
	action string
}

type rollups map[rollupKey]Rollup

func (all rollups) count(k course, n int32) {
	key := rollupKey{startOfDay(k.created), k.action}
	if all[key] == nil {
		all[key] = NewRollup()
	}
	all[key].count(k, n)
}

func (all rollups) dropEmpty() {
	maps.DeleteFunc(all, func(_ rollupKey, r Rollup) bool { return r.empty() })
}

func startOfDay(t evidence.Time) evidence.Time { return evidence.TimeOf(t.UTC().Truncate(day)) }

func (r Rollup) encode() []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, []int32(r)) // fails only for other types
	return data
}

// Scan reads the column counts.
func (r Rollup) Scan(value any) error {
	data, _ := value.([]byte)
	if _, err := binary.Decode(data, binary.LittleEndian, []int32(r)); err != nil {
		return fmt.Errorf("projection rollups is damaged; run countersign rebuild: %w", err)
	}
	return nil
}

// projectRollups moves the counts of each proposal that changed between two states of a stream.
func (tx *Tx) projectRollups(before, after *history.Stream) error {
	changes := rollups{}
	count := func(c, other *history.Case, n int32) {
		if c == nil || c.Administrative() {
			return
		}
		for i, p := range c.Proposals {
			if other == nil || i >= len(other.Proposals) || p != other.Proposals[i] {
				changes.count(courseOf(c, p), n)
			}
		}
	}
	count(before.Case, after.Case, -1)
	count(after.Case, before.Case, 1)
	changes.dropEmpty()
	for key, change := range changes {
		counts := NewRollup()
		if _, err := tx.row("SELECT counts FROM rollups WHERE day = ? AND action = ?",
			[]any{key.day, key.action}, counts); err != nil {
			return err
		}
		counts.Add(change)
		if err := tx.setRollup(key, counts); err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) setRollup(key rollupKey, counts Rollup) error {
	if counts.empty() {
		return tx.exec("DELETE FROM rollups WHERE day = ? AND action = ?", key.day, key.action)
	}
	return tx.exec("INSERT INTO rollups VALUES (?, ?, ?) ON CONFLICT (day, action) DO UPDATE SET counts = excluded.counts",
		key.day, key.action, counts.encode())
}

// ScanRollups visits the counts of the proposals that were made with from <= time < to, by day and action, in no
// order. Visit must neither use the store nor keep the counts.
func (s *Store) ScanRollups(
	ctx context.Context, from, to evidence.Time, visit func(day evidence.Time, action string, counts Rollup),
) error {
	// Whole days are stored. The parts of a day at either end are counted from their proposals.
	first := min(startOfDay(from+evidence.Time(day.Microseconds())-1), to)
	last := max(startOfDay(to), first)
	for _, part := range [][2]evidence.Time{{from, first}, {last, to}} {
		counted, err := s.countBetween(ctx, part[0], part[1])
		if err != nil {
			return err
		}
		for key, counts := range counted {
			visit(key.day, key.action, counts)
		}
	}
	counts := NewRollup()
	return s.each(ctx, "SELECT day, action, counts FROM rollups WHERE day >= ? AND day < ?", []any{first, last},
		func(rows *sql.Rows) error {
			var key rollupKey
			err := rows.Scan(&key.day, &key.action, counts)
			visit(key.day, key.action, counts)
			return err
		})
}

func (s *Store) countBetween(ctx context.Context, from, to evidence.Time) (rollups, error) {
	if from == to {
		return rollups{}, nil
	}
	low, err := s.IndexAt(ctx, from)
	if err != nil {
		return nil, err
	}
	high, err := s.IndexAt(ctx, to)
	if err != nil {
		return nil, err
	}
	return s.countProposals(ctx, low, high)
}

// countProposals works out the rollups of the proposals with from <= index < to.
func (s *Store) countProposals(ctx context.Context, from, to int64) (rollups, error) {
	const query = `SELECT action, status, created, decided, edited, by_person, deviation, by_policy, rulings, overruled
		FROM proposals WHERE idx >= ? AND idx < ? AND case_idx > 0`
	counted := rollups{}
	err := s.each(ctx, query, []any{from, to}, func(rows *sql.Rows) error {
		var k course
		err := rows.Scan(&k.action, &k.status, &k.created, &k.decided, &k.edited, &k.byPerson, &k.deviation,
			&k.byPolicy, &k.rulings, &k.overruled)
		counted.count(k, 1)
		return err
	})
	counted.dropEmpty()
	return counted, err
}

// RollupDifferences names the days whose stored counts are not those of their proposals, and says if the
// tallies are wrong.
func (s *Store) RollupDifferences(ctx context.Context) (differences []string, err error) {
	differs := func(key rollupKey) {
		differences = append(differences,
			"projection rollups: the counts of "+key.day.UTC().Format(time.DateOnly)+" are not those of its proposals")
	}
	err = s.Snapshot(ctx, func(s *Store) error {
		wanted, err := s.countProposals(ctx, 0, math.MaxInt64)
		if err != nil {
			return err
		}
		err = s.each(ctx, "SELECT day, action, counts FROM rollups", nil, func(rows *sql.Rows) error {
			var key rollupKey
			var stored sql.RawBytes
			err := rows.Scan(&key.day, &key.action, &stored)
			if wanted[key] == nil || !bytes.Equal(stored, wanted[key].encode()) {
				differs(key)
			}
			delete(wanted, key)
			return err
		})
		if err != nil {
			return fmt.Errorf("projection rollups: %w", err)
		}
		for key := range wanted {
			differs(key)
		}
		if differ, err := s.talliesDiffer(ctx); err != nil {
			return fmt.Errorf("projection tallies: %w", err)
		} else if differ {
			differences = append(differences, "projection tallies: the counts are not those of the comparisons")
		}
		return nil
	})
	slices.Sort(differences)
	return differences, err
}

// RebuildRollups counts every proposal and comparison again. Writes wait meanwhile.
func (s *Store) RebuildRollups(ctx context.Context) error {
	return s.Write(ctx, func(tx *Tx) error {
		counted, err := s.countProposals(ctx, 0, math.MaxInt64)
		if err != nil {
			return err
		}
		if err := tx.exec("DELETE FROM rollups"); err != nil {
			return err
		}
		for key, counts := range counted {
			if err := tx.setRollup(key, counts); err != nil {
				return err
			}
		}
		return tx.rebuildTallies()
	})
}
