package engine_test

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"runtime/debug"
	"strconv"
	"testing"

	"countersign/engine/api"
	"countersign/engine/ledger"
	"countersign/engine/store"
	"countersign/evidence"
	. "countersign/internal/testing/apptest"
)

// BenchmarkExportOfAGigabyte reports the peak memory of the service and its client,
// for a case of the largest documents. It needs Linux.
func BenchmarkExportOfAGigabyte(b *testing.B) {
	s := Start(b, Policy)
	Must(s.Source.PutCase(b.Context(), api.CaseRequest{ID: "large"}))(b)
	theCase, by := s.Engine.CaseStream("large"), evidence.Actor{Kind: evidence.ByHost, Name: "benchmark"}
	for i := range 1 << 30 / api.MaxDocument {
		data, source := bytes.Repeat([]byte{'A' + byte(i)}, api.MaxDocument), evidence.NewStreamID()
		digest := evidence.OfDocument.Sum(data)
		Must(s.Engine.Core.Ledger.Do(b.Context(), nil, func(tx *ledger.Tx) error {
			tx.Append(source, by, &evidence.Version{Name: fmt.Sprint(i), Case: theCase, MediaType: "text/plain", Size: len(data), Original: digest, Text: digest})
			tx.AddDocument(store.Document{Source: source, Digest: digest, Data: data})
			tx.Append(theCase, by, &evidence.Document{Source: source, Version: 1}, source)
			return nil
		}))(b)
	}
	debug.FreeOSMemory()
	Check(b, os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)) // forgets the peak so far
	var size ByteCount
	for b.Loop() {
		size = 0
		Check(b, Must(s.Auditor.ExportCase(b.Context(), api.ExportRequest{Case: "large"}))(b).WriteTo(&size))
	}
	peak := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(Must(os.ReadFile("/proc/self/status"))(b))[1]
	b.ReportMetric(float64(Must(strconv.Atoi(string(peak)))(b))*1024/1e6, "peak-MB")
	b.ReportMetric(float64(size)/1e6, "bundle-MB")
}
