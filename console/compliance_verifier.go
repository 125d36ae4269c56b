package console

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"countersign/console/ui"
	"countersign/engine/api"
	"countersign/engine/store"
	"countersign/evidence"
	"countersign/verify"
	"countersign/web/verifier"
)

func init() {
	get("/verifier", (*Console).showVerifier)
	get("/verifier/trust.json", (*Console).downloadTrust)
	get("/verifier/{file}", (*Console).downloadVerifier)
}

type verifierView struct {
	trust    verify.Trust
	pageSize int // zero if this program lacks the browser verifier
	programs []fs.FileInfo
	anchors  []store.Anchor // each party's latest
	demands  bool           // anchors are configured
	size     int64
}

func (c *Console) showVerifier(v *visit) (err error) {
	outsiders := c.engine.Options().Outsiders
	shown := &verifierView{demands: len(outsiders.Witnesses)+len(outsiders.TimestampAuthorities) > 0, size: c.engine.Ledger().Size()}
	if shown.trust, err = c.engine.Trust(v.ctx, v.caller, false); err != nil {
		return err
	}
	if page, embedded := verifier.Page(); embedded {
		defer page.Close()
		info, err := page.Stat()
		if err != nil {
			return err
		}
		shown.pageSize = int(info.Size())
	}
	_, shown.programs = nativeVerifiers()
	parties, err := c.engine.Store().AnchorParties(v.ctx)
	if err != nil {
		return err
	}
	for _, party := range parties {
		latest, err := c.engine.Store().LatestAnchor(v.ctx, party)
		if err != nil {
			return err
		}
		shown.anchors = append(shown.anchors, latest)
	}
	return c.page(v, ui.Page{Title: "Verifier"}, verifierPage(shown))
}

// nativeVerifiers lists the builds of countersign-verify, for any system, that lie
// beside this program. If that folder cannot be read, there are none to offer.
func nativeVerifiers() (folder fs.FS, programs []fs.FileInfo) {
	self, err := os.Executable()
	if err != nil {
		return nil, nil
	}
	folder = os.DirFS(filepath.Dir(self))
	names, _ := fs.Glob(folder, "countersign-verify*") // the pattern is well formed
	for _, name := range names {
		if info, err := fs.Stat(folder, name); err == nil && info.Mode().IsRegular() {
			programs = append(programs, info)
		}
	}
	return folder, programs
}

func (c *Console) downloadTrust(v *visit) error {
	file, err := c.engine.GetTrust(v.ctx, v.caller, &api.TrustQuery{Anchors: v.r.Form.Has("anchors")})
	if err == nil {
		c.download(v, file)
	}
	return err
}

func (c *Console) downloadVerifier(v *visit) (err error) {
	if err := v.require(evidence.RoleAuditor); err != nil {
		return err
	}
	name := v.path("file")
	var file fs.File
	if folder, programs := nativeVerifiers(); slices.ContainsFunc(programs, func(p fs.FileInfo) bool { return p.Name() == name }) {
		if file, err = folder.Open(name); err != nil {
			return err
		}
	} else if name != verifier.FileName {
		return api.NotFound("file", name)
	} else if page, embedded := verifier.Page(); embedded {
		file = page
	} else {
		return api.NotFound("file", name)
	}
	defer file.Close()
	c.download(v, &api.File{MediaType: "application/octet-stream", Name: name, WriteTo: func(w io.Writer) error {
		_, err := io.Copy(w, file)
		return err
	}})
	return nil
}
