package compliance

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"countersign/engine"
	"countersign/engine/api"
	"countersign/engine/input"
	"countersign/evidence/bundle"
)

// ExportArchive returns the bundles of the selected cases as one zip. Each export
// is logged as its turn comes.
func (svc *Service) ExportArchive(ctx context.Context, c engine.Caller, r *api.ArchiveRequest) (*api.File, error) {
	return svc.WatchArchive(ctx, c, r, func(int, int) {})
}

// WatchArchive is ExportArchive with a function that hears how many of the
// bundles have been written.
func (svc *Service) WatchArchive(
	ctx context.Context, c engine.Caller, r *api.ArchiveRequest, progress func(done, total int),
) (*api.File, error) {
	if err := engine.AwaitExport(ctx, svc.core); err != nil {
		return nil, err
	}
	chosen, err := svc.choose(ctx, c, &r.Selection, api.MaxArchive)
	if err != nil {
		return nil, err
	}
	if err := input.CheckNote("purpose", r.Purpose); err != nil {
		return nil, err
	}
	if len(chosen.cases) == 0 {
		return nil, input.Invalid("the filter", "selects no case, so there is nothing to export")
	}
	a := &archive{Service: svc, request: r, choice: chosen, progress: progress}
	name := fmt.Sprintf("cases-%s-%d.zip", svc.core.Now().UTC().Format("20060102"), len(chosen.cases))
	return &api.File{
		MediaType: "application/zip", Name: name, WriteTo: func(w io.Writer) error { return a.write(ctx, w) },
	}, nil
}

type archive struct {
	*Service
	*choice
	request  *api.ArchiveRequest
	progress func(done, total int)
	out      *zip.Writer
}

// Write ends the zip only once all is in it. Without its closing directory, no
// program takes a part of it for the whole.
func (a *archive) write(ctx context.Context, w io.Writer) error {
	a.out = zip.NewWriter(w)
	var lines bytes.Buffer
	listed := newRegister(&lines, "file", "sha256")
	for i := range a.cases {
		a.progress(i, len(a.cases))
		if err := a.addCase(ctx, i, listed); err != nil {
			return err
		}
	}
	if err := errors.Join(listed.flush(), a.add(bundle.RegisterName, bytesFile(lines.Bytes()))); err != nil {
		return err
	}
	if a.request.Sample != "" {
		sample, err := a.GetSample(ctx, a.caller, &api.ByID{ID: a.request.Sample})
		if err == nil {
			err = a.add(bundle.SampleName, jsonFile(sample))
		}
		if err != nil {
			return err
		}
	}
	if err := a.out.Close(); err != nil {
		return err
	}
	a.progress(len(a.cases), len(a.cases))
	return nil
}

func (a *archive) addCase(ctx context.Context, i int, listed register) error {
	// An officer who loses the role while this runs gets no further case.
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := a.core.Admit(ctx, a.caller, api.ExportArchive.Roles...); err != nil {
		return err
	}
	file, err := a.exportStream(ctx, a.caller, a.cases[i], a.request)
	if err != nil {
		return err
	}
	v := a.core.Ledger.View(ctx)
	summary := a.summarize(v, v.Stream(a.cases[i]))
	// The number keeps apart names that a file system would not, and shows a gap.
	name, digest := fmt.Sprintf("%0*d-%s", len(strconv.Itoa(len(a.cases))), i+1, file.Name), sha256.New()
	if err := a.add(name, func(w io.Writer) error { return file.WriteTo(io.MultiWriter(w, digest)) }); err != nil {
		return err
	}
	return errors.Join(v.Err(), listed.add(summary, name, hex.EncodeToString(digest.Sum(nil))))
}

// add stores a file uncompressed, so that the verifier reads it in place.
func (a *archive) add(name string, write func(io.Writer) error) error {
	w, err := a.out.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store, Modified: a.core.Now().UTC()})
	if err != nil {
		return err
	}
	return write(w)
}

func bytesFile(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

func jsonFile(value any) func(io.Writer) error {
	return func(w io.Writer) error { return json.MarshalWrite(w, value, jsontext.WithIndent("  ")) }
}
