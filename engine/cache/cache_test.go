package cache

import "testing"

func TestWeightBoundsAllButTheNewest(t *testing.T) {
	c := New[string](10, func(weight int64) int64 { return weight })
	holds := func(want string) {
		t.Helper()
		got := ""
		for _, key := range c.items.Keys() {
			got += key
		}
		if got != want {
			t.Errorf("holds %q, want %q", got, want)
		}
	}
	c.Put("a", 4)
	c.Put("b", 9)
	holds("b")
	c.Put("b", 4) // in place of its earlier weight
	c.Put("c", 4)
	c.Get("b")
	c.Put("d", 4)
	holds("bd")
	c.Put("e", 99)
	holds("e")
	c.Clear()
	c.Put("f", 5)
	c.Put("g", 5)
	c.Remove("g")
	c.Put("h", 5)
	holds("fh")
}
