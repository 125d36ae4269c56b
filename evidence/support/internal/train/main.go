// Command train fits the weights of the guard's doubts to labelled pairs, and prints weights.txt.
//
//	go run ./evidence/support/internal/train PAIRS.jsonl... > weights.txt
//
// It is logistic regression in which no weight may fall below its floor, once for lending text and
// once for other text. The limit is then placed so that few unsupported pairs are accepted.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"math"
	"os"

	"github.com/go-json-experiment/json"

	"countersign/evidence/support/internal/align"
)

type example struct {
	counts    []float64
	supported bool
}

// sample is the pairs of one kind of text. Those with a conflict are refused whatever the weights,
// so they are only counted.
type sample struct {
	examples    []example
	unsupported int
}

func main() {
	lendingRate := flag.Float64("lending", 0.035, "false acceptance to allow in lending text")
	otherRate := flag.Float64("other", 0.075, "false acceptance to allow in other text")
	flag.Parse()
	var lending, other sample
	for _, path := range flag.Args() {
		if err := read(path, &lending, &other); err != nil {
			log.Fatal(err)
		}
	}
	if len(lending.examples) == 0 || len(other.examples) == 0 {
		log.Fatal("name JSON Lines files that hold labelled pairs of both lending and other text")
	}
	lendingFloors, otherFloors := make([]int, len(align.Doubts)), make([]int, len(align.Doubts))
	for i, d := range align.Doubts {
		lendingFloors[i], otherFloors[i] = d.Floor, min(d.Floor, d.Floor/5)
		if d.Always {
			otherFloors[i] = d.Floor
		}
	}
	lendingWeights, otherWeights := lending.fit(lendingFloors, *lendingRate), other.fit(otherFloors, *otherRate)
	fmt.Println("# Written by ../train. Each line is a doubt, its weight in lending text, and its weight in other text.")
	for i, d := range align.Doubts {
		fmt.Printf("%-18s %4d %4d\n", d.Name, lendingWeights[i], otherWeights[i])
	}
}

func read(path string, lending, other *sample) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	for line := range bytes.Lines(data) {
		var pair struct {
			Claim    string `json:"claim"`
			Evidence string `json:"evidence"`
			Label    string `json:"label"`
		}
		if err := json.Unmarshal(line, &pair); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		results := align.Sentences(pair.Claim, []string{pair.Evidence})
		if len(results) != 1 {
			continue
		}
		r, s, e := results[0], other, example{supported: pair.Label == "supported"}
		if r.Lending {
			s = lending
		}
		if !e.supported {
			s.unsupported++
		}
		for _, count := range r.Counts[:len(align.Doubts)] {
			e.counts = append(e.counts, float64(count))
		}
		if r.Conflict == "" {
			s.examples = append(s.examples, e)
		}
	}
	return nil
}

// fit returns the mildest weights that keep false acceptance within rate.
func (s *sample) fit(floors []int, rate float64) []int {
	learned := s.regress(floors)
	weights := make([]int, len(floors))
	for scale := 0.5; ; scale *= 1.02 {
		for i, w := range learned {
			weights[i] = min(max(floors[i], int(math.Round(w*scale))), 2*align.Limit)
		}
		accepted := 0
		for _, e := range s.examples {
			if !e.supported && !refuses(weights, e.counts) {
				accepted++
			}
		}
		if float64(accepted) <= rate*float64(s.unsupported) || scale > 4 {
			return weights
		}
	}
}

func refuses(weights []int, counts []float64) bool {
	var whole [align.MaxDoubts]int
	for i, count := range counts {
		whole[i] = int(count)
	}
	_, refused := align.Weigh(&whole, weights)
	return refused
}

// regress finds weights under which the odds of support are even at align.Limit, by projected
// gradient descent. A weak pull towards the floors keeps rare doubts from fitting noise.
func (s *sample) regress(floors []int) []float64 {
	const (
		steps = 1500
		slope = 0.025 // log odds for each unit of weight
		pull  = 0.0006
	)
	weights, squares := make([]float64, len(floors)), make([]float64, len(floors))
	prior := make([]float64, len(floors))
	for i, floor := range floors {
		prior[i] = float64(max(floor, 0))
	}
	copy(weights, prior)
	for range steps {
		gradient := make([]float64, len(floors))
		for _, e := range s.examples {
			total := 0.0
			for i, count := range e.counts {
				total += weights[i] * count
			}
			miss := 1 / (1 + math.Exp(slope*(align.Limit-total)))
			if !e.supported {
				miss--
			}
			for i, count := range e.counts {
				gradient[i] += miss * slope * count
			}
		}
		for i := range weights {
			g := gradient[i] + pull*(weights[i]-prior[i])
			squares[i] += g * g
			weights[i] = max(float64(floors[i]), weights[i]-10*g/math.Sqrt(squares[i]+1e-9))
		}
	}
	return weights
}
