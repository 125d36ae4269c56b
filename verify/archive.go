package verify

import (
	"crypto/sha256"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/transparency-dev/formats/proof"
	"golang.org/x/mod/sumdb/tlog"

	"countersign/evidence"
	"countersign/evidence/bundle"
)

// A Held summarises one of an archive's bundles, for CheckArchive.
type Held struct {
	file    string
	sum     []byte
	export  *evidence.Record // nil unless the bundle is intact
	logKeys []string
}

// Hold keeps what CheckArchive needs of a member and its report.
func Hold(a *bundle.Archive, m bundle.Member, r *Report) Held {
	held := Held{file: m.Base()}
	if r.Verdict != Failed {
		held.export, held.logKeys = r.Export, r.World.logKeys()
	}
	if a.Register == nil {
		return held
	}
	if file, err := m.Open(); err == nil { // or else its report has failed
		digest := sha256.New()
		_, _ = io.Copy(digest, io.NewSectionReader(file, 0, file.Size())) // a short read gives another sum
		held.sum = digest.Sum(nil)
	}
	return held
}

// An ArchiveReport says whether an archive holds the bundles that it should. Each
// bundle can verify while one is missing, or stands in for another.
type ArchiveReport struct {
	Sample   evidence.StreamID // zero if the archive is of no sample
	Problems []string
}

func (r *ArchiveReport) fail(format string, args ...any) {
	if len(r.Problems) < maxProblems {
		r.Problems = append(r.Problems, fmt.Sprintf(format, args...))
	}
}

// CheckArchive compares an archive's bundles with its register, and with the logged draw of its
// sample. It returns nil if the archive has neither.
func CheckArchive(a *bundle.Archive, held []Held) *ArchiveReport {
	sampled := a.Sample != nil ||
		a.Packed && slices.ContainsFunc(held, func(h Held) bool { return !h.sample().IsZero() })
	r := &ArchiveReport{}
	if err := r.checkRegister(a.Register, held); !sampled && (a.Register == nil || errors.Is(err, errNoFiles)) {
		return nil
	} else if err != nil {
		r.fail("%s: %v", bundle.RegisterName, err)
	}
	if sampled {
		if err := r.checkDraw(a.Sample, held); err != nil {
			r.fail("%s: %v", bundle.SampleName, err)
		}
	}
	return r
}

func (h Held) sample() (id evidence.StreamID) {
	if h.export != nil {
		id = h.export.Content.(*evidence.Export).Sample
	}
	return id
}

func contentOf(m *bundle.Member) (io.Reader, error) {
	if m == nil {
		return nil, errors.New("it is missing; to check only some of a sample's bundles, name their own files")
	}
	return m.Open()
}

// errNoFiles means that a register is a sound table, but not of bundles: it was exported by itself,
// or is an unrelated file of that name. Anything less than a sound table may be a damaged list.
var errNoFiles = errors.New("it is not a list of files")

func (r *ArchiveReport) checkRegister(register *bundle.Member, held []Held) error {
	file, err := contentOf(register)
	if err != nil {
		return err
	}
	rows, err := csv.NewReader(file).ReadAll()
	switch {
	case err != nil:
		return fmt.Errorf("it is damaged: %w", err)
	case len(rows) < 2 || len(rows[0]) < 2:
		return errors.New("it is empty, cut short, or not separated by commas")
	case !slices.Contains(rows[0], "file") && !slices.Contains(rows[0], "sha256"):
		return errNoFiles
	}
	column := func(row []string, name string) string {
		if i := slices.Index(rows[0], name); i >= 0 {
			return strings.TrimPrefix(row[i], "'") // which keeps a spreadsheet from converting it
		}
		return ""
	}
	listed := map[string][]string{}
	for _, row := range rows[1:] {
		listed[column(row, "file")] = row
	}
	for _, h := range held {
		switch row := listed[h.file]; {
		case row == nil:
			r.fail("%s is not in the register, or is there twice", h.file)
		case column(row, "sha256") != fmt.Sprintf("%x", h.sum),
			h.export != nil && column(row, "stream") != h.export.Stream.String():
			r.fail("%s is not the file that the register lists", h.file)
		}
		delete(listed, h.file)
	}
	for _, row := range rows[1:] {
		if name := column(row, "file"); listed[name] != nil {
			r.fail("%s is in the register, and is missing", name)
		}
	}
	return nil
}

func (r *ArchiveReport) checkDraw(file *bundle.Member, held []Held) error {
	record, sample, err := loggedSample(file, held)
	if err != nil {
		return err
	}
	r.Sample = record.Stream
	members := sample.MemberIDs()
	if len(members) != sample.Population ||
		!slices.Equal(evidence.Draw(members, sample.Seed, len(sample.Drawn)), sample.Drawn) {
		return errors.New("its cases are not those that its seed draws from its population")
	}
	due := map[evidence.StreamID]bool{}
	for _, id := range sample.Drawn {
		due[id] = true
	}
	for _, h := range held {
		switch {
		case h.export == nil: // it has failed by itself
			continue
		case !due[h.export.Stream]:
			r.fail("%s is of a case that was not drawn, or is a second bundle of one", h.file)
		case h.export.Index < record.Index, h.export.Format > 1 && h.sample() != record.Stream:
			r.fail("%s was not exported for this sample", h.file)
		}
		delete(due, h.export.Stream)
	}
	for _, id := range sample.Drawn {
		if due[id] {
			r.fail("the case %s was drawn, and has no intact bundle", id)
		}
	}
	return nil
}

// loggedSample returns a sample's record, if it is in the log that the bundles are from.
func loggedSample(m *bundle.Member, held []Held) (*evidence.Record, *evidence.Sample, error) {
	var stated struct {
		Seed   string              `json:"seed"`
		Drawn  []evidence.StreamID `json:"drawn"`
		Record []byte              `json:"record"`
		Log    struct {
			Entry []byte `json:"entry"`
			Proof string `json:"proof"`
		} `json:"log"`
	}
	file, err := contentOf(m)
	if err != nil {
		return nil, nil, err
	}
	if err := json.UnmarshalRead(file, &stated); err != nil {
		return nil, nil, err
	}
	record, err := evidence.ParseRecord(stated.Log.Entry, stated.Record)
	if err != nil {
		return nil, nil, err
	}
	var inclusion proof.TLogProof
	if err := inclusion.Unmarshal([]byte(stated.Log.Proof)); err != nil {
		return nil, nil, err
	}
	var keys []string
	for _, h := range held {
		if len(h.logKeys) > len(keys) { // the key may have been rotated during the export
			keys = h.logKeys
		}
	}
	tree, err := openEarlier(inclusion.Checkpoint, keys)
	if err != nil {
		return nil, nil, err
	}
	sample, ok := record.Content.(*evidence.Sample)
	leaf := tlog.RecordHash(record.RawHeader)
	if !ok || tlog.CheckRecord(hashes(inclusion.Hashes), tree.N, tree.Hash, record.Index, leaf) != nil {
		return nil, nil, errors.New("its record is not a sample in the log")
	}
	if stated.Seed != sample.Seed || !slices.Equal(stated.Drawn, sample.Drawn) {
		return nil, nil, errors.New("it states another draw than the log has")
	}
	return record, sample, nil
}

func hashes(proof [][32]byte) []tlog.Hash {
	converted := make([]tlog.Hash, len(proof))
	for i, hash := range proof {
		converted[i] = hash
	}
	return converted
}

func (r *ArchiveReport) String() string {
	switch {
	case len(r.Problems) > 0:
		return "it does not hold the bundles that it should"
	case r.Sample.IsZero():
		return "it holds the bundles that its register lists; no log attests to that list"
	}
	return "it holds exactly the cases that the log has for sample " + r.Sample.String()
}
