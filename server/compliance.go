package server

import (
	"net/http"

	"github.com/go-chi/chi/v5"

	"countersign/engine"
	"countersign/engine/api"
	"countersign/evidence"
)

func init() {
	bind(api.ListCases, (*engine.Engine).ListCases)
	bind(api.ExportRegister, (*engine.Engine).ExportRegister)
	bind(api.ExportArchive, (*engine.Engine).ExportArchive)
	bind(api.DrawSample, (*engine.Engine).DrawSample)
	bind(api.ListSamples, (*engine.Engine).ListSamples)
	bind(api.GetSample, (*engine.Engine).GetSample)
	bind(api.PlaceHold, (*engine.Engine).PlaceHold)
	bind(api.LiftHold, (*engine.Engine).LiftHold)
	bind(api.GetOversight, (*engine.Engine).GetOversight)

	bind(api.GetCheckpoint, (*engine.Engine).GetCheckpoint)
	bind(api.GetConsistency, (*engine.Engine).GetConsistency)
	bind(api.ListLogKeys, (*engine.Engine).ListLogKeys)
	bind(api.GetTrust, (*engine.Engine).GetTrust)
}

// MountTiles serves the log's tiles. A tile's path has any number of parts, which
// an api.Spec cannot say.
func MountTiles(router chi.Router, e *engine.Engine) {
	router.Get("/log/tile/*", func(w http.ResponseWriter, r *http.Request) {
		caller, err := Authenticate(e, r, evidence.RoleAuditor)
		var tile *api.File
		if err == nil {
			tile, err = e.Tile(r.Context(), caller, chi.URLParam(r, "*"))
		}
		if err != nil {
			WriteError(w, r, err)
			return
		}
		WriteFile(w, r, tile)
	})
}
