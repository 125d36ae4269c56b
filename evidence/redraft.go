package evidence

// Redraft is NewDraft with the salt of an earlier body, so that sealing the same
// content in the same place gives the same record.
func Redraft(rawBody []byte, stream StreamID, actor Actor, content Content) (*Draft, error) {
	var b body
	if err := b.decode(rawBody); err != nil {
		return nil, err
	}
	d := NewDraft(stream, actor, content)
	d.salt = b.Salt
	return d, nil
}
