// Package web embeds the console's stylesheets and scripts.
package web

import "embed"

// Files holds css/, whose files the console joins in the order of their names
// into one stylesheet, and js/, whose files are ES modules.
//
//go:embed css js icon.svg
var Files embed.FS
