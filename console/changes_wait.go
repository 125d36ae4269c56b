package console

import (
	"fmt"
	"net/http"
	"time"

	"countersign/evidence"
	"countersign/evidence/history"
)

func init() { get("/changes", (*Console).waitForChanges) }

// changesWait is under the idle limit of common proxies. A page is fetched again
// after it too, which catches what changes outside its stream.
const changesWait = 25 * time.Second

// changesOf is the Changes of a page that shows a stream.
func changesOf(s *history.Stream) string {
	return fmt.Sprintf("/changes?stream=%s&seen=%d", s.ID, s.Length)
}

// changesOfLog is the Changes of a page that draws on many streams. Call it before reading them.
func (c *Console) changesOfLog(v *visit) (string, error) {
	head, err := c.engine.Store().Head(v.ctx)
	return fmt.Sprintf("/changes?seen=%d", head.Size), err
}

// waitForChanges answers once a page's Changes address would be another one.
func (c *Console) waitForChanges(v *visit) (err error) {
	stream, _ := evidence.ParseStreamID(v.field("stream")) // none stands for the whole log
	grown, stop := c.engine.Watch(stream)
	defer stop()
	var current string
	if !stream.IsZero() {
		current = changesOf(c.engine.Ledger().View(v.ctx).Stream(stream))
	} else if current, err = c.changesOfLog(v); err != nil {
		return err
	}
	if current == v.r.URL.RequestURI() {
		select {
		case <-grown:
		case <-time.After(changesWait):
		case <-c.engine.Draining():
		case <-v.ctx.Done():
		}
	}
	v.w.WriteHeader(http.StatusNoContent)
	return nil
}
