package evidence

import "countersign/evidence/internal/cursor"

// The decoders here accept exactly what Decode does. Every record passes them, so they use no reflection.

// ParseHeader decodes a header alone.
func ParseHeader(raw []byte) (h Header, err error) {
	err = h.decode(raw)
	return h, err
}

func (h *Header) decode(raw []byte) error {
	c := cursor.Cursor{Rest: raw}
	c.Tuple(8)
	h.Format, h.Index, h.Time, h.Kind = int(c.Int()), c.Int(), Time(c.Int()), Kind(c.Text())
	c.Fill(h.Stream[:])
	h.Position = c.Int()
	c.Fill(h.Previous[:])
	c.Fill(h.Body[:])
	if c.Broken || len(c.Rest) > 0 {
		return errNotDeterministic
	}
	return nil
}

// decode leaves Content, which is the end of raw, for Decode to check.
func (b *body) decode(raw []byte) error {
	const smallestHead = 53
	c := cursor.Cursor{Rest: raw}
	c.Tuple(4)
	c.Fill(b.Salt[:])
	c.Tuple(3)
	b.Actor.Kind, b.Actor.Name = ActorKind(c.Text()), c.Text()
	c.Fill(b.Actor.Stream[:])
	heads := c.Expect(cursor.Array)
	if heads > uint64(len(c.Rest)/smallestHead) {
		return errNotDeterministic
	}
	b.Relies = make([]Head, heads)
	for i := range b.Relies {
		c.Tuple(3)
		c.Fill(b.Relies[i].Stream[:])
		b.Relies[i].Position = c.Int()
		c.Fill(b.Relies[i].Digest[:])
	}
	if b.Content = c.Rest; c.Broken {
		return errNotDeterministic
	}
	return nil
}
