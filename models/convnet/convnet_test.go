package convnet

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"countersign/models"
	"countersign/models/kernel"
	"countersign/models/modeltest"
)

func load(t testing.TB, file models.File) *Network {
	model, err := os.ReadFile(modeltest.Need(t, models.OCR).Path(file))
	if err != nil {
		t.Fatal(err)
	}
	network, err := Load(model, file == models.TextRecogniser)
	if err != nil {
		t.Fatal(err)
	}
	return network
}

// runOnStripes runs a network on rows of marks that look somewhat like text.
func runOnStripes(t testing.TB, network *Network, w *Workspace, height, width int) Tensor {
	in := w.New(height, width, 3)
	for i := range in.Data {
		y, x, c := i/3/width, i/3%width, i%3
		if in.Data[i] = 1 + float32(c)/10; y%48 > 14 && y%48 < 34 && (x*x/7+y/5)%11 < 4 {
			in.Data[i] -= 2
		}
	}
	out, err := network.Run(t.Context(), w, in)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

// The expected sums are ONNX Runtime's, for the same files and input.
func TestAgreesWithONNXRuntime(t *testing.T) {
	var w Workspace
	var text, squares float64
	for _, logit := range runOnStripes(t, load(t, models.TextDetector), &w, 128, 160).Data {
		text += float64(Sigmoid(logit))
	}
	out := runOnStripes(t, load(t, models.TextRecogniser), &w, 48, 168)
	for x := range out.W {
		kernel.Softmax(out.Pixel(x))
	}
	for _, p := range out.Data {
		squares += float64(p * p)
	}
	if math.Abs(text/1505.5437-1) > 1e-3 || math.Abs(squares/14.859772-1) > 1e-3 {
		t.Errorf("the detector's sum is %v, and the recogniser's sum of squares %v", text, squares)
	}
}

func TestTilesAgreeWithThePortablePath(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := make([]float32, 4096)
	can := hasAVX512
	defer func() { hasAVX512 = can }()
	for round := range 400 {
		hasAVX512 = can && round%2 == 0
		for i := range values {
			values[i] = random.Float32()*4 - 2
		}
		tile := tile{
			pixelStep: 1 + random.IntN(64), rowStep: random.IntN(300), rows: 1 + random.IntN(5), run: 1 + random.IntN(9),
			tapStep: random.IntN(2) * 32, activation: []activation{identity, relu, {1.0 / 6, 0.5, 3, -1}}[random.IntN(3)],
		}
		var got, want [tilePixels * 20]float32
		tile.compute(got[:], 20, values, values[2048:], tilePixels)
		tile.computePortably(want[:], 20, values, values[2048:], tilePixels)
		tile.apply(got[:tileChannels])
		tile.applyPortably(want[:tileChannels])
		for i := range got {
			if math.Abs(float64(got[i]-want[i])) > 1e-3 {
				t.Fatalf("%+v: output %d is %v, want %v", tile, i, got[i], want[i])
			}
		}
	}
}

func TestRefusesWhatIsNoModel(t *testing.T) {
	if _, err := Load([]byte("<html>"), false); err == nil {
		t.Error("loaded")
	}
}

func BenchmarkDetector(b *testing.B)   { benchmark(b, models.TextDetector, 1280, 960) }
func BenchmarkRecogniser(b *testing.B) { benchmark(b, models.TextRecogniser, 48, 640) }

func benchmark(b *testing.B, file models.File, height, width int) {
	network := load(b, file)
	var w Workspace
	for b.Loop() {
		w.Release(runOnStripes(b, network, &w, height, width))
	}
}

func TestHeldTensorsNeverOverlap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var w Workspace
	var held []Tensor
	for step := range 2000 {
		if i := random.IntN(8); i < len(held) {
			if data := held[i].Data; slices.Min(data) != slices.Max(data) || data[0] != float32(held[i].W) {
				t.Fatalf("step %d: a tensor was overwritten", step)
			}
			w.Release(held[i])
			held = slices.Delete(held, i, i+1)
			continue
		}
		held = append(held, w.New(1, 1+random.IntN(step+1), 3))
		for i, last := 0, held[len(held)-1]; i < len(last.Data); i++ {
			last.Data[i] = float32(last.W)
		}
	}
	if len(w.memory) > 20*3*2000 {
		t.Errorf("eight tensors at a time took %d values", len(w.memory))
	}
}
