package store

import (
	"context"
	"database/sql"
	"fmt"

	"countersign/approvals/agreement"
	"countersign/evidence"
)

// The table tallies counts the comparisons that are alike, in each block of the log. Like rollups, a row spans many
// streams, so it is audited against the table that it sums up.
const (
	talliesTable = "tallies"
	alike        = "action, rule, agent, version, would, result"
)

// ofLikeness keys a tally by a digest, since its texts could be too long for an index of PostgreSQL's.
const ofLikeness evidence.Purpose = "countersign/1 tally"

// blockSize is in records. A change needs a new projectionVersion.
const blockSize = 1 << 14

var blockOfIndex = fmt.Sprint("idx / ", blockSize)

// countAlike selects rows of tallies from the comparisons that meet a condition.
func countAlike(sign, condition string) string {
	key := blockOfIndex + ", likeness, " + alike
	return "SELECT " + key + ", " + sign + "count(*) FROM comparisons WHERE " + condition + " GROUP BY " + key
}

// retally keeps the tallies in step with a change to a stream's comparisons.
func (tx *Tx) retally(stream evidence.StreamID, change func() error) error {
	count := func(sign string) error {
		return tx.exec("INSERT INTO tallies "+countAlike(sign, "stream = ?")+
			" ON CONFLICT (block, likeness) DO UPDATE SET total = tallies.total + excluded.total", stream[:])
	}
	if err := count("-"); err != nil {
		return err
	}
	if err := tx.exec("DELETE FROM tallies WHERE total = 0 AND block IN (SELECT "+blockOfIndex+
		" FROM comparisons WHERE stream = ?)", stream[:]); err != nil {
		return err
	}
	if err := change(); err != nil {
		return err
	}
	return count("+")
}

// talliesDiffer reports whether the stored tallies are not those of the comparisons.
func (s *Store) talliesDiffer(ctx context.Context) (bool, error) {
	return s.row(ctx, "SELECT 1 FROM (SELECT * FROM tallies UNION ALL "+countAlike("-", "true")+") both_sides "+
		"GROUP BY block, likeness, "+alike+" HAVING sum(total) <> 0 OR count(*) <> 2 LIMIT 1", nil, new(int))
}

func (tx *Tx) rebuildTallies() error {
	if err := tx.exec("DELETE FROM tallies"); err != nil {
		return err
	}
	return tx.exec("INSERT INTO tallies " + countAlike("+", "true"))
}

// A Tally counts the comparisons that are alike.
type Tally struct {
	Action, Rule, Agent, Version string
	Would                        evidence.Status
	Result                       agreement.Result
	Count                        int
}

// TallyComparisons counts comparisons.
func (s *Store) TallyComparisons(ctx context.Context, f ComparisonFilter) (tallies []Tally, err error) {
	// Whole blocks are stored. The parts of a block at either end are counted from their comparisons.
	first := min((f.From+blockSize-1)/blockSize*blockSize, f.end())
	last := max(f.end()/blockSize*blockSize, first)
	const part = " UNION ALL SELECT " + alike + ", 1 FROM comparisons WHERE idx >= ? AND idx < ?"
	q := query{args: []any{first / blockSize, last / blockSize, f.From, first, last, f.end()}}
	f.narrow(&q)
	statement := "SELECT " + alike + ", CAST(sum(total) AS BIGINT) FROM (" +
		"SELECT " + alike + ", total FROM tallies WHERE block >= ? AND block < ?" + part + part +
		") counted WHERE " + q.condition() + " GROUP BY " + alike
	err = s.each(ctx, statement, q.args, func(rows *sql.Rows) error {
		var t Tally
		err := rows.Scan(&t.Action, &t.Rule, &t.Agent, &t.Version, &t.Would, &t.Result, &t.Count)
		tallies = append(tallies, t)
		return err
	})
	return tallies, err
}
