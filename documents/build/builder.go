// Package build is how a reader reports what it finds in a file. It writes the
// text and records the structure together, so the two always agree.
package build

import (
	"cmp"
	"slices"
	"strings"

	"countersign/evidence/document"
)

// MaxText is the most text that a reader may make of one file.
const MaxText = 20 << 20

// A Builder collects one document. Its zero value is ready.
//
// A reader that composes the text calls Heading, Paragraph, Field, Choice and
// Table. One whose text is the file itself calls Write once, and appends to the
// structure's lists, in any order.
type Builder struct {
	document.Structure
	// AwaitRoom, if not nil, is for a reader that finds that a small file needs much memory. It may be called again.
	AwaitRoom func() error
	text      strings.Builder
}

// Len is the offset at which the next text will start.
func (b *Builder) Len() int { return b.text.Len() }

// Text returns the text so far, without copying it.
func (b *Builder) Text() string { return b.text.String() }

// Write appends text, which must be valid UTF-8, and returns its span.
func (b *Builder) Write(text string) document.Span {
	start := b.Len()
	b.text.WriteString(text)
	return b.Since(start)
}

// Since returns the span from an offset to the end of the text.
func (b *Builder) Since(start int) document.Span { return document.Span{Start: start, End: b.Len()} }

// Full returns a refusal once the text is over MaxText. Readers of files that expand call it as they go.
func (b *Builder) Full() error {
	if b.Len() > MaxText {
		return Refuse(CodeTooLarge, "The file has more than %d MiB of text. Split it into smaller files.", MaxText>>20)
	}
	return nil
}

// Heading writes a heading of a level from 1 on a line of its own.
func (b *Builder) Heading(level int, text string) document.Span {
	return b.block(document.Heading, level, text)
}

// Paragraph writes a paragraph or an item of a list.
func (b *Builder) Paragraph(text string) document.Span { return b.block(document.Paragraph, 0, text) }

// Footnote writes a note that begins with its mark, such as "(1) Unaudited."
func (b *Builder) Footnote(text string) document.Span { return b.block(document.Footnote, 0, text) }

func (b *Builder) block(kind document.BlockKind, level int, text string) document.Span {
	if text = strings.TrimSpace(text); text == "" {
		return document.Span{}
	}
	span := b.Write(text)
	b.Write("\n")
	b.Blocks = append(b.Blocks, document.Block{Span: span, Kind: kind, Level: level})
	return span
}

// Field writes "label: value" on a line of its own, and returns the value's span.
func (b *Builder) Field(label, value string) document.Span {
	label = strings.TrimRight(oneLine(label), ": ")
	start := b.Write(label + ": ").Start
	span := b.Write(oneLine(value))
	b.Fields = append(b.Fields, document.Field{Span: b.Since(start), Label: label, Value: span})
	b.Write("\n")
	return span
}

// An Option is a tick box and its label.
type Option struct {
	Label string
	State document.Tick
}

// Mark is how the text shows a tick box. It comes before the box's label.
func Mark(state document.Tick) string {
	switch state {
	case document.Ticked:
		return "[x]"
	case document.Unticked:
		return "[ ]"
	}
	return "[?]"
}

// Choice writes a question, which may be empty, and its options: "Married? [x] Yes [ ] No".
func (b *Builder) Choice(question string, options ...Option) {
	field := document.Field{Label: oneLine(question)}
	start := b.Write(field.Label).Start
	for _, o := range options {
		if b.Len() > start {
			b.Write(" ")
		}
		mark := b.Write(Mark(o.State) + " ")
		label := b.Write(oneLine(o.Label))
		field.Options = append(field.Options, document.Option{Span: b.Since(mark.Start), Label: label, State: o.State})
	}
	field.Span = b.Since(start)
	b.Fields = append(b.Fields, field)
	b.Write("\n")
}

// Flag puts a doubt on text that has been written.
func (b *Builder) Flag(span document.Span, doubt document.Doubt, detail string) {
	b.Flags = append(b.Flags, document.Flag{Span: span, Doubt: doubt, Detail: detail})
}

// Finish puts the structure in order, and returns it with the text.
func (b *Builder) Finish() (string, *document.Structure) {
	s, text := b.Structure, b.Text()
	s.Tables = slices.DeleteFunc(s.Tables, func(t document.Table) bool { return len(t.Rows) == 0 })
	for i := range s.Tables {
		complete(&s.Tables[i], text)
	}
	inOrder(s.Blocks, func(b *document.Block) int { return b.Span.Start })
	inOrder(s.Tables, func(t *document.Table) int { return t.Rows[0].Span.Start })
	inOrder(s.Fields, func(f *document.Field) int { return f.Span.Start })
	inOrder(s.Flags, func(f *document.Flag) int { return f.Span.Start })
	if i := slices.IndexFunc(s.Blocks, isHeading); s.Title == "" && i >= 0 && i < titleWithin {
		s.Title = oneLine(strings.TrimLeft(document.Of(text, s.Blocks[i].Span), "# "))
	}
	return text, &s
}

// titleWithin is how many blocks from the start a heading may be and name the whole document.
const titleWithin = 8

func isHeading(b document.Block) bool { return b.Kind == document.Heading }

func inOrder[T any](items []T, start func(*T) int) {
	for i := 1; i < len(items); i++ {
		if start(&items[i-1]) > start(&items[i]) {
			slices.SortStableFunc(items, func(a, b T) int { return cmp.Compare(start(&a), start(&b)) })
			return
		}
	}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
