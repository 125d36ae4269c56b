package history

import "countersign/evidence"

// Unendorsed returns the log indexes of the keys that the key before them did
// not endorse.
func (l *Log) Unendorsed() (indexes []int64) {
	for i, next := range l.Keys[1:] {
		endorsement, err := evidence.OpenNote([]byte(next.Content.Endorsement), l.Keys[i].Content.Key)
		if err != nil || endorsement.Text != evidence.EndorsementText(next.Content.Key) {
			indexes = append(indexes, next.Index)
		}
	}
	return indexes
}
