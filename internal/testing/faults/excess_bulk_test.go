//go:build linux

package faults

import (
	"crypto/rand"
	"fmt"
	"time"

	"github.com/xuri/excelize/v2"

	countersign "countersign/clients/go"
	"countersign/documents"
	"countersign/engine/api"
	. "countersign/internal/testing/apptest"
)

// ledgerWorkbook is small when packed, and unpacks to about 40 MB.
func (x *excess) ledgerWorkbook() []byte {
	book := excelize.NewFile()
	sheet := Must(book.NewStreamWriter("Sheet1"))(x.t)
	for row := 1; row <= 200_000; row++ {
		Check(x.t, sheet.SetRow(fmt.Sprint("A", row), []any{"2026-03-01", fmt.Sprint("Card payment ", row), row % 900}))
	}
	Check(x.t, sheet.Flush())
	return Must(book.WriteToBuffer())(x.t).Bytes()
}

func uploadBulkyWorkbooks(x *excess) {
	keys, workbook := make([]*countersign.Client, 3), x.ledgerWorkbook()
	for i := range keys {
		keys[i] = x.newKey(fmt.Sprint("greedy-", i), "source")
	}
	x.meanwhile(func() {
		x.atOnce(2*len(keys), func(i int) error {
			name := "ledger-" + rand.Text()
			return Err(keys[i%len(keys)].PutSource(x.t.Context(),
				api.SourceRequest{ID: name, Case: name, ContentType: documents.XLSX, Data: workbook}))
		})
	})
}

func exportLargeCase(x *excess) {
	t, ctx, auditor := x.t, x.t.Context(), x.server.as(x.auditor)
	run := x.startRun("read")
	for i := range 5 {
		source := Must(x.agent.PutSource(ctx, textSource(fmt.Sprint("large-", i), 20e6+100*i)))(t)
		Check(t, x.discard("POST", "/v1/runs/"+run.ID+"/reads", fmt.Sprintf(`{"source":%q}`, source.ID)))
	}
	x.meanwhile(func() {
		began := time.Now()
		x.atOnce(40, func(int) error {
			file, err := auditor.ExportCase(ctx, api.ExportRequest{Case: "greedy"})
			if err != nil {
				return err
			}
			var size ByteCount
			if err = file.WriteTo(&size); err == nil && size < 100e6 {
				t.Errorf("a bundle has only %d bytes", size)
			}
			return err
		})
		t.Logf("forty exports took %s", time.Since(began).Round(time.Millisecond))
	})
}
