// Package cache is a least-recently-used cache that is bounded by weight.
package cache

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// A Cache is safe for concurrent use. It always keeps its newest value.
type Cache[K comparable, V any] struct {
	mu          sync.Mutex
	items       *simplelru.LRU[K, V]
	weigh       func(V) int64
	held, limit int64
}

// New returns a cache whose values weigh at most limit together.
func New[K comparable, V any](limit int64, weigh func(V) int64) *Cache[K, V] {
	c := &Cache[K, V]{weigh: weigh, limit: limit}
	c.items, _ = simplelru.NewLRU(math.MaxInt32, func(_ K, v V) { c.held -= weigh(v) }) // only a size below 1 fails
	return c
}

// Get returns the value for a key.
func (c *Cache[K, V]) Get(key K) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.items.Get(key)
}

// Put sets the value for a key.
func (c *Cache[K, V]) Put(key K, value V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if old, ok := c.items.Peek(key); ok {
		c.held -= c.weigh(old)
	}
	c.items.Add(key, value)
	for c.held += c.weigh(value); c.held > c.limit && c.items.Len() > 1; {
		c.items.RemoveOldest()
	}
}

// Remove forgets a key.
func (c *Cache[K, V]) Remove(key K) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.items.Remove(key)
}

// Clear forgets every key.
func (c *Cache[K, V]) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.items.Purge()
}
