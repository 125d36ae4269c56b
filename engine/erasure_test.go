package engine_test

import (
	"bytes"
	"cmp"
	"database/sql"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	countersign "countersign/clients/go"
	"countersign/engine/api"
	"countersign/engine/compliance"
	"countersign/engine/store"
	"countersign/engine/store/storetest"
	"countersign/evidence"
	"countersign/internal/app"
	"countersign/internal/signer"
	. "countersign/internal/testing/apptest"
	"countersign/server"
)

func proposeErasure(t *testing.T, s *Service, officer *signer.Signer, r compliance.ErasureRequest) (string, error) {
	r.Grounds = compliance.ErasureGrounds[1]
	id, err := s.Engine.Compliance.ProposeErasure(t.Context(), officer.Caller, r)
	return id.String(), err
}

func erase(t *testing.T, s *Service, officer *signer.Signer, r compliance.ErasureRequest) {
	t.Helper()
	Check(t, s.Root().Approve(t.Context(), Must(proposeErasure(t, s, officer, r))(t)))
}

// filesWith names the files of the data directory that hold a marker, in either case.
func filesWith(t *testing.T, s *Service, marker string) (names []string) {
	t.Helper()
	for _, entry := range Must(os.ReadDir(s.Config.Data))(t) {
		if data := Must(os.ReadFile(filepath.Join(s.Config.Data, entry.Name())))(t); bytes.Contains(bytes.ToLower(data), []byte(marker)) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// startInspectable returns a service, and a search of all the files in which it stores anything.
func startInspectable(t *testing.T) (*Service, func(marker string) []string) {
	if os.Getenv(storetest.ServerVariable) == "" {
		s := Start(t, Policy)
		return s, func(marker string) []string { return filesWith(t, s, marker) }
	}
	db := storetest.NewDatabase(t)
	s := Start(t, Policy, func(c *app.Config) { c.Database = db.Location })
	return s, func(marker string) []string { return append(filesWith(t, s, marker), db.FilesWith(marker)...) }
}

// plant puts a marker in every field and document that a case has.
func plant(t *testing.T, s *Service, officer, underwriter *signer.Signer, m string) {
	ctx, text := t.Context(), evidence.JSON(`"`+m+`"`)
	object := evidence.JSON(`{"` + m + `":"` + m + `"}`)
	Must(s.Source.PutCase(ctx, api.CaseRequest{ID: m, Title: &m, Subjects: []string{m}, Attributes: object, Agents: []string{"agent", m}}))(t)
	source := api.SourceRequest{ID: m + ".payslip", Case: m, Title: m, ContentType: "text/plain", Data: []byte("First " + strings.Repeat(m+" ", 9000))}
	Must(s.Source.PutSource(ctx, source))(t)
	source.Data = []byte(Payslip + m)
	Must(s.Source.PutSource(countersign.WithIdempotencyKey(ctx, m+"1"), source))(t)
	Must(s.Source.PutAccess(ctx, api.AccessRequest{ID: source.ID, Readers: []string{"agent", m}}))(t)
	var start api.RunRequest
	decodeRequest(t, &start, m, `{"case":"M","request":"M","manifest":{"model":"M"},"events":[{"type":"message","role":"user","text":"M"},
		{"type":"tool_call","call":"M","tool":"M","args":{"M":"M"},"rationale":"M"},{"type":"tool_result","call":"M","output":{"M":"M"}}]}`)
	run := Must(s.Agent.StartRun(countersign.WithIdempotencyKey(ctx, m+"2"), start))(t).ID
	Must(s.Agent.ReadSource(ctx, api.ReadRequest{Run: run, Source: source.ID}))(t)
	answer := IncomeAnswer(m, run)
	answer.Claims[0].Citations[0].Quote = "made up " + m
	Refused(t, Err(s.Agent.AddAnswer(ctx, answer)), 422, api.CodeQuoteNotFound)
	answer = IncomeAnswer(m, run)
	answer.Text, answer.Claims[0].Value = answer.Text+" "+m, text
	answered := Must(s.Agent.AddAnswer(ctx, answer))(t).ID
	Must(countersign.Call(ctx, s.Evaluator, api.AddLabels, api.LabelsRequest{Run: run, Labels: object}))(t)
	Must(s.Agent.Propose(ctx, api.ProposalRequest{Case: m, Action: m, Args: object}))(t)
	request := Approval(m, `9000,"note":"`+m+`"`, answered)
	request.Summary, request.OnBehalfOf = m, m
	p := Must(s.Agent.Propose(ctx, request))(t)
	Must(s.Engine.Gate.Ask(ctx, underwriter.Caller, p.ID, m))(t)
	Must(underwriter.Decide(ctx, p.ID, evidence.Statement{Verdict: evidence.Approve, Comment: m, Reasons: []string{m}, Rulings: []evidence.Ruling{
		{Claim: evidence.ClaimRef{Answer: Must(evidence.ParseID(answered))(t)}, Verdict: evidence.Supported, Note: m},
	}}))(t)
	Must(s.Agent.AddResult(ctx, api.ResultRequest{Grant: Must(s.Grant(p))(t).ID, Status: evidence.Succeeded, Output: object, Args: object}))(t)
	Must(s.Engine.Compliance.PlaceHold(ctx, officer.Caller, &api.HoldRequest{Case: m, Reason: m}))(t)
	Must(s.Engine.Compliance.LiftHold(ctx, officer.Caller, &api.HoldRequest{Case: m, Reason: m}))(t)
	filter := api.CaseFilter{Words: m, Name: m, Subject: m, Attributes: m + "=" + m, Action: m}
	sample := Must(countersign.Call(ctx, s.Auditor, api.DrawSample, api.SampleRequest{CaseFilter: filter, Seed: "seed", Size: 1}))(t)
	if sample.Filter[0].Text != m {
		t.Errorf("the filter reads %+v", sample.Filter)
	}
	fetchFile(t, s, api.ExportArchive, api.ArchiveRequest{Selection: api.Selection{Sample: sample.ID}, Purpose: m})
}

func decodeRequest(t *testing.T, into any, marker, text string) {
	Check(t, server.DecodeJSON([]byte(strings.ReplaceAll(text, "M", marker)), into))
}

func TestErasureLeavesNoTrace(t *testing.T) {
	const marker = "zqxmarkerxqz"
	s, filesWith := startInspectable(t)
	ctx, officer, underwriter := t.Context(), s.Person("Olu", "auditor"), s.Person("Ada", "underwriter")
	s.Execute(s.Loan("before", "500"))
	plant(t, s, officer, underwriter, marker)
	Must(s.Source.PutCase(ctx, api.CaseRequest{ID: "second", Subjects: []string{"another", marker}}))(t)
	s.Execute(s.Loan("after", "500"))
	if len(filesWith(marker)) == 0 {
		t.Fatal("the marker was never stored")
	}
	underWay := Must(s.Engine.Compliance.ExportCase(ctx, officer.Caller, &api.ExportRequest{Case: marker}))(t)

	erase(t, s, officer, compliance.ErasureRequest{Subject: marker})
	Check(t, s.Engine.Core.Store.Scrub(ctx, s.Size()-2)) // in case the signer did not wait that long
	if names := filesWith(marker); len(names) > 0 {
		t.Errorf("the marker is still in %v", names)
	}
	if underWay.WriteTo(io.Discard) == nil {
		t.Error("an export that the erasure overtook ended as if it were whole")
	}
	Check(t, Must(app.Audit(ctx, s.Config, app.Inspection{}))(t).Err())
	s.Verify("before")
	s.Verify("after")
	certificate := s.Verify(marker)
	if exports := certificate.World.Stream(s.Engine.CaseStream(marker)).Erasure.Content.Exports; !certificate.Erased || len(exports) != 2 || exports[1].By.Name != "Olu" {
		t.Errorf("the certificate lists %+v", exports)
	}
	samples := Must(countersign.Call(ctx, s.Auditor, api.ListSamples, api.Page{}))(t)
	if shown := fmt.Sprint(samples.Items, string(s.Bundle(marker))); strings.Contains(shown, marker) || findCases(t, s.Auditor, api.CaseFilter{Subject: marker}) != "" {
		t.Error("the marker can still be read")
	}
	if erased := findCases(t, s.Auditor, api.CaseFilter{Flags: []string{"erased"}}); len(strings.Fields(erased)) != 2 {
		t.Errorf("erased: %q", erased)
	}
}

// SQLite moves rows between pages as their neighbours shrink, and must not leave copies.
func TestErasuresInAnyOrderLeaveNoTrace(t *testing.T) {
	s := Start(t, Policy, func(c *app.Config) { c.Database = "" })
	random, officer := rand.New(rand.NewPCG(1, 2)), s.Person("Olu", "auditor")
	const subjects = 12
	marker := func(subject int) string { return fmt.Sprintf("zqx%02dxqz", subject) }
	for i := range 40 * subjects {
		m := marker(random.IntN(subjects))
		name := fmt.Sprint(m, i)
		Must(s.Source.PutCase(t.Context(), api.CaseRequest{ID: name, Title: new(strings.Repeat(m, 1+random.IntN(60))), Subjects: []string{m}}))(t)
		s.Upload(name, "note", strings.Repeat(m, 1+random.IntN(200)))
	}
	for _, subject := range random.Perm(subjects) {
		erase(t, s, officer, compliance.ErasureRequest{Subject: marker(subject)})
		if names := filesWith(t, s, marker(subject)); len(names) > 0 {
			t.Errorf("%s is still in %v", marker(subject), names)
		}
	}
	Check(t, Must(app.Audit(t.Context(), s.Config, app.Inspection{}))(t).Err())
	db, verdict := Must(sql.Open("sqlite", filepath.Join(s.Config.Data, "countersign.db")))(t), ""
	defer db.Close()
	if Check(t, db.QueryRow("PRAGMA integrity_check").Scan(&verdict)); verdict != "ok" {
		t.Error(verdict)
	}
}

// A backup holds a long read, during which the write-ahead log cannot be emptied.
func TestErasureIsFinishedAfterALongRead(t *testing.T) {
	const marker = "zqxmarkerxqz"
	s := Start(t, Policy)
	if s.Config.Database != "" {
		return // PostgreSQL keeps no file in the data directory
	}
	officer := s.Person("Olu", "auditor")
	s.Upload(marker, "note", marker)
	Check(t, s.Engine.Core.Store.Snapshot(t.Context(), func(reading *store.Store) error {
		Must(reading.Head(t.Context()))(t)
		if erase(t, s, officer, compliance.ErasureRequest{Case: marker}); len(filesWith(t, s, marker)) == 0 {
			t.Error("the read did not get in the way")
		}
		return nil
	}))
	for deadline := time.Now().Add(time.Minute); len(filesWith(t, s, marker)) > 0; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the marker stays")
		}
	}
}

func TestHoldsAndOpenGrantsStopAnErasure(t *testing.T) {
	s := Start(t, Policy)
	ctx, officer := t.Context(), s.Person("Olu", "auditor")
	grant := Must(s.Grant(s.Loan("loan", "500")))(t)
	Refused(t, Err(proposeErasure(t, s, officer, compliance.ErasureRequest{Case: "loan", Early: true})), 409, api.CodeHeld)
	Must(s.Agent.AddResult(ctx, api.ResultRequest{Grant: grant.ID, Status: evidence.Succeeded}))(t)

	proposed := Must(proposeErasure(t, s, officer, compliance.ErasureRequest{Case: "loan"}))(t)
	Must(s.Engine.Compliance.PlaceHold(ctx, officer.Caller, &api.HoldRequest{Case: "loan", Reason: "Litigation"}))(t)
	for _, reason := range []string{"Examination", "Litigation", "Examination"} {
		Must(countersign.Call(ctx, s.Source, api.PlaceHold, api.HoldRequest{Case: "loan", Reason: reason}))(t)
	}
	Refused(t, s.Root().Approve(ctx, proposed), 409, api.CodeHeld)
	if hold := Must(countersign.Call(ctx, s.Auditor, api.ListCases, api.CaseSearch{}))(t).Items[0].Hold; hold.Reason != "Litigation\nExamination" || hold.By != "Olu" {
		t.Errorf("the hold is %+v", hold)
	}
	lift := api.HoldRequest{Case: "loan", Reason: "Settled"}
	Refused(t, Err(countersign.Call(ctx, s.Source, api.LiftHold, lift)), 403, api.CodeForbidden)
	Must(countersign.Call(ctx, s.Auditor, api.LiftHold, lift))(t)
	Check(t, s.Root().Approve(ctx, proposed))
	Refused(t, Err(countersign.Call(ctx, s.Auditor, api.PlaceHold, lift)), 409, api.CodeErased)
}

func TestRetentionRunsFromTheFinalResult(t *testing.T) {
	const month = 31 * 24 * time.Hour
	s := Start(t, "retention: 25 months\n"+Policy)
	officer, due := s.Person("Olu", "auditor"), api.CaseFilter{Flags: []string{"retention_over"}}
	for _, name := range []string{"old", "held", "reopened"} {
		s.Execute(s.Loan(name, "500"))
	}
	late := Must(s.Grant(s.Loan("late", "500")))(t)
	Must(s.Engine.Compliance.PlaceHold(t.Context(), officer.Caller, &api.HoldRequest{Case: "held", Reason: "Litigation"}))(t)
	s.Advance(24 * month)
	Must(s.Agent.AddResult(t.Context(), api.ResultRequest{Grant: late.ID, Status: evidence.Succeeded}))(t)
	s.Upload("reopened", "complaint", "A complaint")
	Refused(t, Err(proposeErasure(t, s, officer, compliance.ErasureRequest{Case: "old"})), 409, api.CodeRetained)
	Refused(t, Err(proposeErasure(t, s, officer, compliance.ErasureRequest{})), 404, api.CodeNotFound)

	s.Advance(month)
	if got := findCases(t, s.Auditor, due); got != "old" {
		t.Errorf("due: %q", got)
	}
	erase(t, s, officer, compliance.ErasureRequest{})
	erase(t, s, officer, compliance.ErasureRequest{Case: "late", Early: true})
	for name, want := range map[string]bool{"old": true, "late": true, "held": false, "reopened": false} {
		if s.Verify(name).Erased != want {
			t.Errorf("%s: erased is not %v", name, want)
		}
	}
}

func TestAStartDropsWhatACrashLeftOfAnUpload(t *testing.T) {
	s := Start(t, Policy)
	location := cmp.Or(s.Config.Database, filepath.Join(s.Config.Data, "countersign.db"))
	stream, digest := evidence.NewStreamID(), evidence.Digest{1}
	storetest.Exec(t, location, "INSERT INTO document_parts VALUES ($1, $2, 1, $3)", stream[:], digest[:], []byte("pay"))
	s.Restart()
	Eventually(t, "the loose part is gone", func() bool {
		return storetest.Exec(t, location, "UPDATE document_parts SET number = number") == 0
	})
}
