package server

import (
	"countersign/engine"
	"countersign/engine/api"
)

func init() { bind(api.PassCall, (*engine.Engine).PassCall) }
