package server

import (
	"countersign/engine"
	"countersign/engine/api"
)

func init() {
	bind(api.CreateKey, (*engine.Engine).CreateKey)
	bind(api.ListKeys, (*engine.Engine).ListKeys)
	bind(api.RevokeKey, (*engine.Engine).RevokeKey)
	bind(api.RotateKey, (*engine.Engine).RotateKey)
	bind(api.Halt, (*engine.Engine).Halt)

	bind(api.PutCase, (*engine.Engine).PutCase)
	bind(api.GetCase, (*engine.Engine).GetCase)
	bind(api.ExportCase, (*engine.Engine).ExportCase)

	bind(api.PutSource, (*engine.Engine).PutSource)
	bind(api.GetSource, (*engine.Engine).GetSource)
	bind(api.PutAccess, (*engine.Engine).PutAccess)

	bind(api.StartRun, (*engine.Engine).StartRun)
	bind(api.ListRuns, (*engine.Engine).ListRuns)
	bind(api.GetRun, (*engine.Engine).GetRun)
	bind(api.ReadSource, (*engine.Engine).ReadSource)
	bind(api.AddEvents, (*engine.Engine).AddEvents)
	bind(api.EndRerun, (*engine.Engine).EndRerun)
	bind(api.AddLabels, (*engine.Engine).AddLabels)
	bind(api.GetLabels, (*engine.Engine).GetLabels)

	bind(api.AddAnswer, (*engine.Engine).AddAnswer)
	bind(api.CheckAnswer, (*engine.Engine).CheckAnswer)
	bind(api.GetAnswer, (*engine.Engine).GetAnswer)
	bind(api.Assess, (*engine.Engine).Assess)

	bind(api.Propose, (*engine.Engine).Propose)
	bind(api.ListProposals, (*engine.Engine).ListProposals)
	bind(api.GetProposal, (*engine.Engine).GetProposal)
	bind(api.Withdraw, (*engine.Engine).Withdraw)
	bind(api.TakeGrant, (*engine.Engine).TakeGrant)
	bind(api.AddResult, (*engine.Engine).AddResult)
}
