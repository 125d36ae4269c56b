// Package experiment runs the experiments of "Actions with Receipts" on Countersign, and sets
// each result beside the paper's. docs/evaluation.md defines them.
package experiment

import (
	"context"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"
)

// A Table is one experiment's result.
type Table struct {
	Title string
	Rows  [][]string // the first is the heading
	Notes []string
	// Misses are the guarantees that did not hold.
	Misses []string
}

func newTable(title string, heading ...string) *Table {
	return &Table{Title: title, Rows: [][]string{heading}}
}

func (t *Table) add(cells ...string) { t.Rows = append(t.Rows, cells) }

// demand notes a miss unless something held every time, and at least once.
func (t *Table) demand(r rate, what string) {
	if r.hits != r.total || r.total == 0 {
		t.Misses = append(t.Misses, fmt.Sprintf("%s: %s: only %d of %d", t.Title, what, r.hits, r.total))
	}
}

// String gives the table in Markdown.
func (t *Table) String() string {
	text := "## " + t.Title + "\n\n"
	for i, row := range t.Rows {
		text += "| " + strings.Join(row, " | ") + " |\n"
		if i == 0 {
			text += strings.Repeat("|---", len(row)) + "|\n"
		}
	}
	if len(t.Notes) > 0 {
		text += "\n- " + strings.Join(t.Notes, "\n- ") + "\n"
	}
	return text
}

// A rate counts how often something held.
type rate struct{ hits, total int }

func rateOf[T any](items []T, holds func(T) bool) (r rate) {
	for _, item := range items {
		r.count(holds(item))
	}
	return r
}

func (r *rate) count(hit bool) {
	if r.total++; hit {
		r.hits++
	}
}

func (r rate) share() string {
	if r.total == 0 {
		return "n/a"
	}
	return fmt.Sprintf("%.4f", float64(r.hits)/float64(r.total))
}

func (r rate) String() string { return fmt.Sprintf("%d of %d", r.hits, r.total) }

func mean[T any](items []T, value func(T) float64) string {
	sum := 0.0
	for _, item := range items {
		sum += value(item)
	}
	return fmt.Sprintf("%.2f", sum/float64(len(items)))
}

func where[T any](items []T, holds func(T) bool) (found []T) {
	for _, item := range items {
		if holds(item) {
			found = append(found, item)
		}
	}
	return found
}

// workers is enough for the service to commit requests in groups.
const workers = 16

// each does n jobs side by side, and returns their results in order.
func each[T any](ctx context.Context, n int, job func(i int) ([]T, error)) (all []T, err error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	results := make([][]T, n)
	for i := range n {
		group.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				results[i], err = job(i)
			}
			return err
		})
	}
	err = group.Wait()
	for _, some := range results {
		all = append(all, some...)
	}
	return all, err
}
