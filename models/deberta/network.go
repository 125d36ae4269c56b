// Package deberta runs a DeBERTa-v3 classifier (He, Gao and Chen, 2021), and trains a low-rank adapter for it.
//
// Three things make it fast. The fully connected layers use 16-bit integers. The projections of the relative
// positions do not depend on the text, so they are computed when the weights are loaded. And the last layer is
// computed for the first token alone, because the classifier reads no other.
package deberta

import (
	"errors"
	"fmt"
	"io"
	"sync"

	"golang.org/x/sync/errgroup"

	"countersign/models/cores"
	"countersign/models/kernel"
)

// The ids of the tokens that begin a sequence and end each of its parts.
const (
	StartToken     = 1
	SeparatorToken = 2
)

const (
	headSize   = 64
	embeddings = "deberta.embeddings.word_embeddings.weight"
)

// Network is a loaded classifier. It is safe for concurrent use.
type Network struct {
	weights       *checkpoint // more than half of it is token embeddings, which are read as they are needed
	width         int
	embeddingNorm norm
	layers        []layer
	pooler        dense
	classifier    dense
	scratch       sync.Pool
}

// The projections of a layer, in the order in which they are applied.
const (
	attentionIn = iota // queries, keys and values, side by side
	attentionOut
	feedIn
	feedOut
	projections
)

type layer struct {
	projections             [projections]projection
	attentionNorm, feedNorm norm
	// These have a column for each bucket of relative position.
	positionQueries, positionKeys kernel.Matrix
}

// Load reads a safetensors file, which must stay open, and merges an adapter into its weights.
// The zero Adapter changes nothing.
func Load(file io.ReaderAt, adapter Adapter) (*Network, error) {
	return load(file, func(layer, kind int, d dense) projection {
		if update, ok := adapter[site{layer, kind}]; ok {
			kernel.MulAdd(d.weights, update.up.T(), update.down)
		}
		return projection{linear: kernel.NewLinear(d.weights, d.bias)}
	})
}

func load(file io.ReaderAt, project func(layer, kind int, d dense) projection) (*Network, error) {
	weights, err := openCheckpoint(file)
	if err != nil {
		return nil, fmt.Errorf("the weights are not a safetensors file: %w", err)
	}
	r := &reader{checkpoint: weights}
	n := &Network{weights: weights, embeddingNorm: r.norm("deberta.embeddings")}
	n.pooler, n.classifier = r.dense("pooler.dense"), r.dense("classifier")
	positions, positionNorm := r.stack("deberta.encoder.rel_embeddings.weight"), r.norm("deberta.encoder")
	if r.err != nil {
		return nil, r.err
	}
	for weights.tensors[layerName(len(n.layers))+"output.dense.bias"].Type != "" {
		n.layers = append(n.layers, layer{})
	}
	if n.width = positions.Cols; positions.Rows != 2*buckets || n.width%headSize != 0 || len(n.layers) == 0 {
		return nil, errors.New("the weights are not those of DeBERTa-v3")
	}
	positionNorm.apply(positions, positions)

	var group errgroup.Group
	group.SetLimit(min(cores.Count, 4))
	for i := range n.layers {
		group.Go(func() error {
			return n.layers[i].load(&reader{checkpoint: weights}, layerName(i), positions,
				func(kind int, d dense) projection { return project(i, kind, d) })
		})
	}
	return n, group.Wait()
}

func layerName(i int) string { return fmt.Sprintf("deberta.encoder.layer.%d.", i) }

func (l *layer) load(r *reader, name string, positions kernel.Matrix, project func(int, dense) projection) error {
	self := name + "attention.self."
	parts := [projections]dense{
		attentionIn:  r.dense(self+"query_proj", self+"key_proj", self+"value_proj"),
		attentionOut: r.dense(name + "attention.output.dense"),
		feedIn:       r.dense(name + "intermediate.dense"),
		feedOut:      r.dense(name + "output.dense"),
	}
	l.attentionNorm, l.feedNorm = r.norm(name+"attention.output"), r.norm(name+"output")
	if r.err != nil {
		return r.err
	}
	// Positions are projected by the published weights. The adapter changes only how tokens are.
	width, in := positions.Cols, parts[attentionIn]
	projected := kernel.New(2*width, positions.Rows)
	kernel.Mul(projected, in.weights.Block(0, 0, 2*width, width), positions.T())
	for i := range projected.Rows {
		row := projected.Row(i)
		for j := range row {
			row[j] += in.bias[i]
		}
	}
	l.positionQueries = projected.Block(0, 0, width, positions.Rows)
	l.positionKeys = projected.Block(width, 0, width, positions.Rows)
	for kind, part := range parts {
		l.projections[kind] = project(kind, part)
	}
	return nil
}
