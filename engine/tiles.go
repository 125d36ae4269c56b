package engine

import (
	"context"
	"encoding/binary"
	"strings"

	"golang.org/x/mod/sumdb/tlog"

	"countersign/engine/api"
	"countersign/engine/store"
	"countersign/evidence"
)

func (e *Engine) headFor(ctx context.Context, c Caller) (store.Head, error) {
	if _, err := e.query(ctx, c, api.GetCheckpoint.Roles); err != nil {
		return store.Head{}, err
	}
	return e.store.Head(ctx)
}

// GetCheckpoint returns the latest checkpoint.
func (e *Engine) GetCheckpoint(ctx context.Context, c Caller, _ *struct{}) (*api.File, error) {
	head, err := e.headFor(ctx, c)
	if err != nil {
		return nil, err
	}
	return &api.File{MediaType: "text/plain; charset=utf-8", WriteTo: bytesFile(head.Checkpoint)}, nil
}

// GetConsistency proves that the tree of one size extends that of another.
func (e *Engine) GetConsistency(ctx context.Context, c Caller, r *api.ConsistencyQuery) (*api.Consistency, error) {
	head, err := e.headFor(ctx, c)
	if err != nil {
		return nil, err
	}
	if r.From < 1 || r.From > r.To || r.To > head.Size {
		return nil, invalid("from and to", "must be sizes with 1 <= from <= to <= %d, the log's size", head.Size)
	}
	proof, err := tlog.ProveTree(r.To, r.From, e.store.Hashes(ctx))
	reply := &api.Consistency{Proof: [][]byte{}}
	for _, hash := range proof {
		reply.Proof = append(reply.Proof, hash[:])
	}
	return reply, err
}

// ListLogKeys lists the log's keys, oldest first.
func (e *Engine) ListLogKeys(ctx context.Context, c Caller, _ *struct{}) (*api.List[evidence.LogKey], error) {
	v, err := e.query(ctx, c, api.ListLogKeys.Roles)
	if err != nil {
		return nil, err
	}
	reply := &api.List[evidence.LogKey]{}
	if log := v.Stream(evidence.LogStream).Log; log != nil {
		for _, key := range log.Keys {
			reply.Items = append(reply.Items, *key.Content)
		}
	}
	return reply, v.Err()
}

const (
	tileHeight = 8
	// maxTilePath keeps a tile's number from overflowing.
	maxTilePath = len("entries/x000/x000/x000/x000/x000/000.p/255")
)

// Tile returns a hash tile or an entry bundle of c2sp.org/tlog-tiles, by its path
// after "tile/". An entry is a record's header, so no tile holds anything personal.
func (e *Engine) Tile(ctx context.Context, c Caller, path string) (*api.File, error) {
	head, err := e.headFor(ctx, c)
	if err != nil {
		return nil, err
	}
	// The checksum database's paths differ only in naming the height, and in one word.
	t, err := tlog.ParseTilePath("tile/8/" + strings.Replace(path, "entries/", "data/", 1))
	if err != nil || len(path) > maxTilePath || strings.HasPrefix(path, "data/") || t.L >= 64/tileHeight || t.N > head.Size ||
		t.N<<tileHeight+int64(t.W) > head.Size>>(tileHeight*max(t.L, 0)) {
		return nil, api.NotFound("tile", path)
	}
	data, err := e.readTile(ctx, t)
	return &api.File{MediaType: "application/octet-stream", WriteTo: bytesFile(data)}, err
}

func (e *Engine) readTile(ctx context.Context, t tlog.Tile) (data []byte, err error) {
	if t.L > 0 {
		return tlog.ReadTileData(t, e.store.Hashes(ctx))
	}
	leaves, err := e.store.Leaves(ctx, t.N<<tileHeight, t.N<<tileHeight+int64(t.W))
	if err == nil && len(leaves) != t.W {
		err = store.ErrNoRecord
	}
	for _, leaf := range leaves {
		if t.L == 0 {
			data = append(data, leaf.Hashes[:min(len(leaf.Hashes), tlog.HashSize)]...)
		} else {
			data = append(binary.BigEndian.AppendUint16(data, uint16(len(leaf.Header))), leaf.Header...)
		}
	}
	return data, err
}
