package store

import (
	"database/sql"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"countersign/migrations"
)

// Copying between the databases relies on this.
func TestBothDialectsHaveTheSameMigrationsAndColumns(t *testing.T) {
	column := regexp.MustCompile(`(?i)(\w+)\s+(INTEGER|BIGINT|TEXT|BLOB|BYTEA)\b`)
	describe := func(d *dialect) (items []string) {
		files, _ := fs.ReadDir(migrations.Files, d.folder)
		for _, file := range files {
			items = append(items, file.Name())
		}
		tables, _ := d.definitions()
		for table, statements := range tables {
			for _, match := range column.FindAllStringSubmatch(strings.Join(statements, ";"), -1) {
				items = append(items, table+"."+match[1]+" "+strings.NewReplacer("BIGINT", "INTEGER", "BYTEA", "BLOB").Replace(match[2]))
			}
		}
		slices.Sort(items)
		return items
	}
	if a, b := describe(&sqliteDialect), describe(&postgresDialect); len(a) < 50 || !slices.Equal(a, b) {
		t.Errorf("SQLite has\n%q\nand PostgreSQL\n%q", a, b)
	}
}

// A table that tables misses would be left out of backups.
func TestEveryTableIsKnown(t *testing.T) {
	s, err := Open(t.Context(), filepath.Join(t.TempDir(), "a #strange? name%20.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = s.Close() }()
	known, _ := s.tables(t.Context())
	err = s.each(t.Context(), s.dialect.tables, nil, func(rows *sql.Rows) error {
		var name string
		err := rows.Scan(&name)
		if name != "goose_db_version" && !slices.Contains(known, name) {
			t.Errorf("table %s is not made by a plain CREATE TABLE", name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestPlaceholdersInQuotesStay(t *testing.T) {
	if got := numberPlaceholders(`a = ? AND b = 'it''s ?' AND c LIKE ? ESCAPE '\' OR ?`); got != `a = $1 AND b = 'it''s ?' AND c LIKE $2 ESCAPE '\' OR $3` {
		t.Error(got)
	}
}
