// Package migrations embeds the store's schema, a folder for each database. A
// released migration never changes: add another. One that adds or changes a
// projection must also fill it, or the audit fails until countersign rebuild.
package migrations

import "embed"

// Files holds the migrations.
//
//go:embed */*.sql
var Files embed.FS
