package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"countersign/engine/ledger"
	"countersign/engine/store"
)

// StorageConfig says where the log and its key are.
type StorageConfig struct {
	Data string `yaml:"data"`
	// Database is a postgres:// URL. By default the store is SQLite, in Data.
	Database string `yaml:"database"`
	// KeyFile holds the log's private keys. By default it is in Data.
	KeyFile string `yaml:"key_file"`
}

type storage struct {
	store   *store.Store
	keys    *ledger.KeyFile
	options []ledger.Option
}

func (c *StorageConfig) keyPath() string { return cmp.Or(c.KeyFile, filepath.Join(c.Data, "log.key")) }

var errNoData = errors.New("say where the data is, with --data DIR")

func createStorage(ctx context.Context, c *Config) (*storage, error) {
	if c.Data == "" {
		return nil, errNoData
	}
	if _, err := os.Stat(c.keyPath()); err == nil {
		return nil, fmt.Errorf("%s already holds a log; init never overwrites one", c.Data)
	}
	if err := errors.Join(os.MkdirAll(c.Data, 0o700), os.Chmod(c.Data, 0o700)); err != nil {
		return nil, err
	}
	return connect(ctx, c)
}

func openStorage(ctx context.Context, c *Config) (*storage, error) {
	if c.Data == "" {
		return nil, errNoData
	}
	if _, err := os.Stat(c.keyPath()); err != nil {
		return nil, fmt.Errorf("%s holds no log; run countersign init first: %w", c.Data, err)
	}
	return connect(ctx, c)
}

func connect(ctx context.Context, c *Config) (*storage, error) {
	s, err := store.Open(ctx, cmp.Or(c.Database, filepath.Join(c.Data, "countersign.db")))
	if err != nil {
		return nil, err
	}
	kept := ledger.KeepCheckpoint(filepath.Join(c.Data, "checkpoint"))
	return &storage{s, &ledger.KeyFile{Path: c.keyPath()}, []ledger.Option{kept}}, nil
}
