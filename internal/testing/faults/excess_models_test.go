//go:build linux

package faults

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"image"
	"image/jpeg"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/image/draw"

	countersign "countersign/clients/go"
	"countersign/engine/api"
	"countersign/engine/evaluate"
	. "countersign/internal/testing/apptest"
	"countersign/models"
	"countersign/models/modeltest"
)

// withModels starts the service again with both models, and returns a client of another well-behaved key.
func (x *excess) withModels() *countersign.Client {
	modeltest.Need(x.t, models.OCR)
	x.t.Setenv(models.FolderVariable, string(modeltest.Need(x.t, models.Entailment)))
	x.server.kill()
	x.server, x.weights = x.start(nil), 256<<20
	x.agent, x.source = x.server.as(x.agent), x.server.as(x.source)
	x.meanwhile = x.timeModestClient("modest-with-models")
	return x.newKey("other", "agent")
}

// overtaken fails unless one request, which is made a little after a flood began, is answered before the flood is.
func (x *excess) overtaken(flood func(), what string, request func()) {
	var flooding sync.WaitGroup
	var floodEnded time.Time
	flooding.Go(func() { flood(); floodEnded = time.Now() })
	time.Sleep(2 * time.Second)
	began := time.Now()
	request()
	ended := time.Now()
	flooding.Wait()
	x.t.Logf("another key's %s took %s, and ended %s before the flood",
		what, ended.Sub(began).Round(time.Millisecond), floodEnded.Sub(ended).Round(time.Millisecond))
	if ended.After(floodEnded) {
		x.t.Error("it waited for the whole flood")
	}
}

// phonePhoto returns a pay stub in 12 million pixels.
func (x *excess) phonePhoto() []byte {
	file := Must(os.ReadFile("../../../documents/scan/testdata/paystub-photo.jpg"))(x.t)
	small, large := Must(jpeg.Decode(bytes.NewReader(file)))(x.t), image.NewRGBA(image.Rect(0, 0, 3024, 4032))
	draw.ApproxBiLinear.Scale(large, large.Rect, small, small.Bounds(), draw.Src, nil)
	var photo bytes.Buffer
	Check(x.t, jpeg.Encode(&photo, large, nil))
	return photo.Bytes()
}

func uploadManyPhotos(x *excess) {
	other, photo := x.withModels(), x.phonePhoto()
	x.screen(other, "other", 1) // so that its weights count too
	upload := func(as *countersign.Client, inCase string) error {
		return Err(as.PutSource(x.t.Context(),
			api.SourceRequest{ID: "photo-" + rand.Text(), Case: inCase, ContentType: "image/jpeg", Data: photo}))
	}
	x.meanwhile(func() {
		x.overtaken(func() { x.atOnce(24, func(int) error { return upload(x.source, "greedy") }) },
			"photo", func() { Check(x.t, upload(other, "other")) })
	})
}

// screen has the model judge some claims that it has not met before.
func (x *excess) screen(as *countersign.Client, inCase string, claims int) {
	t, ctx := x.t, x.t.Context()
	id, lines := "letter-"+rand.Text(), make([]string, claims)
	request := api.AnswerRequest{Run: Must(as.StartRun(ctx, api.RunRequest{Case: inCase, Request: `"read"`}))(t).ID}
	for i := range lines {
		lines[i] = fmt.Sprintf("The lease of unit %s runs for %d months.", rand.Text(), 6+i)
		request.Claims = append(request.Claims,
			api.ClaimRequest{Text: lines[i], Citations: []api.CitationRequest{{Source: id, Quote: lines[i]}}})
	}
	request.Text = strings.Join(lines, "\n\n")
	Must(as.PutSource(ctx, api.SourceRequest{ID: id, Case: inCase, ContentType: "text/plain", Data: []byte(request.Text)}))(t)
	Must(as.ReadSource(ctx, api.ReadRequest{Run: request.Run, Source: id}))(t)
	answer := Must(as.AddAnswer(ctx, request))(t)
	first := answer.Claims[0].Support
	if first.Evaluator != evaluate.ModelName && !slices.Contains(first.Awaiting, evaluate.ModelName) {
		t.Errorf("the model had no say: %+v", first)
	}
}

func makeManyClaims(x *excess) {
	other := x.withModels()
	x.screen(other, "other", 1) // loads the model
	x.meanwhile(func() {
		x.overtaken(func() { x.atOnce(4, func(int) error { x.screen(x.agent, "greedy", 60); return nil }) },
			"answer", func() { x.screen(other, "other", 3) })
	})
}
