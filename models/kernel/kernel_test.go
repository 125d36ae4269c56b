package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// onEachPath runs a test with each kind of assembly that the processor can, and with plain Go.
func onEachPath(t *testing.T, test func(t *testing.T, random *rand.Rand)) {
	paths := slices.Compact([][2]bool{{vectorized, wide}, {vectorized, false}, {false, false}})
	defer func() { vectorized, wide = paths[0][0], paths[0][1] }()
	for _, path := range paths {
		vectorized, wide = path[0], path[1]
		t.Run(fmt.Sprintf("vectorized=%t,wide=%t", vectorized, wide), func(t *testing.T) {
			test(t, rand.New(rand.NewPCG(1, 2)))
		})
	}
}

func noise(random *rand.Rand, rows, cols int) Matrix {
	m := New(rows, cols)
	for i := range m.data {
		m.data[i] = float32(random.NormFloat64())
	}
	return m
}

func exactProduct(a, b Matrix, i, j int) (sum float64) {
	for k := range a.Cols {
		sum += float64(a.At(i, k)) * float64(b.At(k, j))
	}
	return sum
}

func near(t *testing.T, got float32, want, tolerance float64, where ...any) {
	if !(math.Abs(float64(got)-want) <= tolerance) {
		t.Helper()
		t.Fatalf("%v: got %v, want %v", where, got, want)
	}
}

func TestMulAddWritesTheProductAndNothingElse(t *testing.T) {
	onEachPath(t, func(t *testing.T, random *rand.Rand) {
		shapes := [][3]int{{0, 3, 3}, {3, 0, 3}, {blockRows + 7, panelDepth + 3, 35}}
		for range 200 {
			shapes = append(shapes, [3]int{1 + random.IntN(30), 1 + random.IntN(20), 1 + random.IntN(35)})
		}
		operand := func(rows, cols int) Matrix {
			if random.IntN(2) == 0 {
				return noise(random, cols, rows).T()
			}
			return noise(random, rows+1, cols+2).Block(1, 2, rows, cols)
		}
		for _, shape := range shapes {
			m, k, n := shape[0], shape[1], shape[2]
			a, b, frame := operand(m, k), operand(k, n), noise(random, m+2, n+2)
			before := frame.Clone()
			MulAdd(frame.Block(1, 1, m, n), a, b)
			for i := range frame.Rows {
				for j := range frame.Cols {
					want := float64(before.At(i, j))
					if 0 < i && i <= m && 0 < j && j <= n {
						want += exactProduct(a, b, i-1, j-1)
					}
					near(t, frame.At(i, j), want, 1e-4, shape, i, j)
				}
			}
		}
	})
}

func TestLinearIsCloseToTheExactProduct(t *testing.T) {
	onEachPath(t, func(t *testing.T, random *rand.Rand) {
		var q Quantized
		for rows := 1; rows < 27; rows++ {
			for _, inputs := range []int{2, 18, 3072} {
				x, w, bias := noise(random, rows, inputs), noise(random, 32, inputs), noise(random, 1, 32).Row(0)
				copy(w.Row(0), x.Row(0)) // the largest sum that there can be
				clear(w.Row(1))
				x.Row(rows - 1)[1] = 1e4 // an outlier
				got := New(rows, 32)
				q.Set(x)
				NewLinear(w, bias).Apply(got, &q)
				for i := range rows {
					for j := range 32 {
						lengths := math.Sqrt(float64(Dot(x.Row(i), x.Row(i)) * Dot(w.Row(j), w.Row(j))))
						near(t, got.At(i, j), exactProduct(x, w.T(), i, j)+float64(bias[j]), 1e-4*lengths, rows, inputs, i, j)
					}
				}
			}
		}
	})
}

// Replicas on different processors should give one claim the same score.
func TestWideTilesGiveTheSameBits(t *testing.T) {
	if !wide {
		t.Skip("this processor lacks AVX-512")
	}
	defer func() { wide = true }()
	random := rand.New(rand.NewPCG(1, 2))
	x, w := noise(random, 41, 300), noise(random, 48, 300)
	products := func() []float32 {
		var q Quantized
		both := New(2*x.Rows, w.Rows)
		q.Set(x)
		NewLinear(w, w.Row(0)[:w.Rows]).Apply(both.Block(0, 0, x.Rows, w.Rows), &q)
		Mul(both.Block(x.Rows, 0, x.Rows, w.Rows), x, w.T())
		return both.Values()
	}
	want := products()
	if wide = false; !slices.Equal(products(), want) {
		t.Error("the products differ")
	}
}

func TestActivations(t *testing.T) {
	onEachPath(t, func(t *testing.T, random *rand.Rand) {
		for n := 1; n < 200; n++ {
			x := make([]float32, n)
			AddScaled(x, float32(n)/8, noise(random, 1, n).Row(0))
			activated, probabilities, sum := slices.Clone(x), slices.Clone(x), 0.0
			GELU(activated)
			Softmax(probabilities)
			for _, v := range x {
				sum += math.Exp(float64(v))
			}
			for i, v := range x {
				near(t, activated[i], float64(v)*(1+math.Erf(float64(v)/math.Sqrt2))/2, 2e-6, "GELU", v)
				near(t, probabilities[i], math.Exp(float64(v))/sum, 2e-6, "softmax", n, i)
			}
		}
	})
}

func BenchmarkProducts(b *testing.B) {
	const m, k, n = 96, 768, 3072
	random := rand.New(rand.NewPCG(1, 2))
	x, w, dst := noise(random, m, k), noise(random, k, n), New(m, n)
	layer, q := NewLinear(w.T().Clone(), nil), new(Quantized)
	for name, multiply := range map[string]func(){
		"float32": func() { Mul(dst, x, w) },
		"int16":   func() { q.Set(x); layer.Apply(dst, q) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				multiply()
			}
			b.ReportMetric(2*m*k*n*float64(b.N)/float64(b.Elapsed()), "GFLOP/s")
		})
	}
}
