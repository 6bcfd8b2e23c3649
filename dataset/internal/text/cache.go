package text

import (
	"math/bits"
	"strings"
)

// wordCache remembers the term of each spelling, so that a worker analyses a
// word only once. Looking words up is the heart of tokenizing, and most fit in
// two machine words, where an open table is a few times faster than a map.
type wordCache struct {
	slots []slot // a power of two, at most half full
	used  int
	long  map[string]*entry
}

type slot struct {
	key [2]uint64 // zero if the slot is free
	entry
}

type entry struct {
	form, term int32 // term is dropped for a word that does not count
	uses       int64 // zero until the word has been analysed
}

const dropped = -1

// find returns the entry for text[start:end], which is valid until the next call.
func (c *wordCache) find(text string, start, end int) *entry {
	n := end - start
	if n > 16 || n == 0 || text[end-1] == 0 {
		return c.findLong(text[start:end])
	}
	var key [2]uint64
	if start+16 <= len(text) {
		key = [2]uint64{load64(text[start:]) & keyMasks[n][0], load64(text[start+8:]) & keyMasks[n][1]}
	} else {
		for i := range n {
			key[i/8] |= uint64(text[start+i]) << (i % 8 * 8)
		}
	}
	s := c.slot(key)
	if s.key != key {
		if c.used++; 2*c.used > len(c.slots) {
			c.grow()
			s = c.slot(key)
		}
		s.key = key
	}
	return &s.entry
}

// keyMasks keeps the first n bytes of a key.
var keyMasks = func() (masks [17][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*n) - 1, 1<<(8*max(0, n-8)) - 1}
	}
	return masks
}()

func load64(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// slot returns the slot that holds key, or the free one where it belongs.
func (c *wordCache) slot(key [2]uint64) *slot {
	hi, lo := bits.Mul64(key[0]^0x9e3779b97f4a7c15, key[1]^0xd6e8feb86659fd93)
	for i := hi ^ lo; ; i++ {
		s := &c.slots[i&uint64(len(c.slots)-1)]
		if (s.key[0]^key[0])|(s.key[1]^key[1]) == 0 || s.key[0]|s.key[1] == 0 {
			return s
		}
	}
}

func (c *wordCache) grow() {
	old := c.slots
	c.slots = make([]slot, 2*len(old))
	for _, s := range old {
		if s.key != [2]uint64{} {
			*c.slot(s.key) = s
		}
	}
}

func (c *wordCache) findLong(word string) *entry {
	e := c.long[word]
	if e == nil {
		e = new(entry)
		c.long[strings.Clone(word)] = e
	}
	return e
}

func newWordCache() wordCache {
	return wordCache{slots: make([]slot, 1<<10), long: map[string]*entry{}}
}

// addUses adds to each form the number of times it was met.
func (c *wordCache) addUses(uses []int64) {
	add := func(e *entry) {
		if e.uses > 0 && e.term != dropped {
			uses[e.form] += e.uses
		}
	}
	for i := range c.slots {
		add(&c.slots[i].entry)
	}
	for _, e := range c.long {
		add(e)
	}
}
