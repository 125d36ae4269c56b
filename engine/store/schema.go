package store

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/pressly/goose/v3"

	"countersign/migrations"
)

func (s *Store) migrate(ctx context.Context) error {
	done, err := s.dialect.prepare(ctx, s.db)
	if err != nil {
		return err
	}
	defer done()
	files, err := fs.Sub(migrations.Files, s.dialect.folder)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(s.dialect.goose, s.db, files)
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	current, known, err := provider.GetVersions(ctx)
	if err == nil && current > known {
		return fmt.Errorf("the store has schema %d, from a later version of Countersign than this one (%d)", current, known)
	}
	if err != nil {
		return err
	}
	return s.finishSchema(ctx)
}

// tables lists, in order, the tables that the migrations made and that exist.
func (s *Store) tables(ctx context.Context) (names []string, err error) {
	statements, err := s.dialect.definitions()
	if err != nil {
		return nil, err
	}
	err = s.each(ctx, s.dialect.tables, nil, func(rows *sql.Rows) error {
		var name string
		err := rows.Scan(&name)
		if statements[name] != nil {
			names = append(names, name)
		}
		return err
	})
	slices.Sort(names)
	return names, err
}

var (
	comment    = regexp.MustCompile(`--.*`)
	definition = regexp.MustCompile(`(?:CREATE TABLE|ALTER TABLE|CREATE (?:UNIQUE )?INDEX (\w+) ON) (\w+)[^;]*`)
)

// definitions returns, for each table, the statements that made it and its indexes.
func (d *dialect) definitions() (map[string][]string, error) {
	names, err := fs.Glob(migrations.Files, d.folder+"/*.sql")
	if err != nil {
		return nil, err
	}
	statements := map[string][]string{}
	for _, name := range names {
		file, err := migrations.Files.ReadFile(name)
		if err != nil {
			return nil, err
		}
		for _, match := range definition.FindAllStringSubmatch(comment.ReplaceAllString(string(file), ""), -1) {
			index, table := match[1], match[2]
			replaced := func(earlier string) bool { return strings.Contains(earlier, "INDEX "+index+" ON") }
			statements[table] = append(slices.DeleteFunc(statements[table], replaced), match[0])
		}
	}
	return statements, nil
}

// projectionTables names every table that is derived from the log.
func projectionTables() []string {
	names := []string{rollupsTable, talliesTable}
	for _, t := range projections {
		names = append(names, t.name)
	}
	return names
}

// RecreateProjections makes again, empty, any projection whose table was dropped.
func (s *Store) RecreateProjections(ctx context.Context) error {
	statements, err := s.dialect.definitions()
	if err != nil {
		return err
	}
	err = s.Write(ctx, func(tx *Tx) error {
		existing, err := s.tables(ctx)
		for _, name := range projectionTables() {
			for _, statement := range statements[name] {
				if err == nil && !slices.Contains(existing, name) {
					err = tx.exec(statement)
				}
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	return s.finishSchema(ctx)
}

func (s *Store) finishSchema(ctx context.Context) error {
	if s.dialect.finish == nil {
		return nil
	}
	return s.dialect.finish(ctx, s.db)
}
