package console

import (
	"net/http"

	"countersign/engine/api"
)

func init() { post("/cases/{case}/bundle", (*Console).exportCase) }

func (c *Console) exportCase(v *visit) error {
	file, err := c.engine.ExportCase(v.ctx, v.caller, &api.ExportRequest{Case: v.path("case")})
	if err != nil {
		return err
	}
	c.download(v, file)
	return nil
}

// download streams a file. A failure breaks the connection, so that the browser
// does not keep part of the file as if it were whole.
func (c *Console) download(v *visit, file *api.File) {
	v.attach(file.Name)
	v.w.Header().Set("Content-Type", file.MediaType)
	if err := file.WriteTo(v.w); err != nil {
		c.logger.WarnContext(v.ctx, "a download broke off", "route", v.r.Pattern, "error", err)
		panic(http.ErrAbortHandler)
	}
}
