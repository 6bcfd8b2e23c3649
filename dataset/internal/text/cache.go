package text

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"slices"
)

// wordCache remembers the term of each spelling, so that a worker analyses a
// word only once. Looking words up is the heart of tokenizing, and most fit in
// two machine words, where an open table is a few times faster than a map.
type wordCache struct {
	slots   []slot // a power of two, at most half full
	used    int
	touched uint64 // keeps the compiler from dropping the loads of keysOf
}

type slot struct {
	key wordKey
	entry
}

type entry struct {
	form, term int32 // term is dropped for a word that does not count, and form if it is spelled like the term's key
	uses       int64 // zero in a free slot, and until the word has been analysed
}

const dropped = -1

// keysOf returns the key of each word, in the storage of keys, and brings its slot into the
// processor's cache: in a loop with no branch to guess, those loads overlap.
func (c *wordCache) keysOf(keys []wordKey, text string, spans []span) []wordKey {
	keys = slices.Grow(keys[:0], len(spans))[:len(spans)]
	for i, s := range spans {
		keys[i] = keyOf(text, s)
	}
	var touched uint64
	for _, key := range keys {
		touched |= c.slots[key.hash()&uint64(len(c.slots)-1)].key.lo
	}
	c.touched = touched
	return keys
}

// A wordKey holds the bytes of a short word. For a long one it holds a hash of
// 128 bits, with which even a billion words have no real chance of a clash.
type wordKey struct{ lo, hi uint64 }

var seeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

func keyOf(text string, s span) wordKey {
	n := s.end - s.start
	switch {
	case n > 16 || n == 0 || text[s.end-1] == 0:
		word := text[s.start:s.end]
		return wordKey{maphash.String(seeds[0], word), maphash.String(seeds[1], word)}
	case s.start+16 <= len(text):
		word := text[s.start : s.start+16]
		return wordKey{load64(word) & keyMasks[n].lo, load64(word[8:]) & keyMasks[n].hi}
	}
	var padded [16]byte
	copy(padded[:], text[s.start:s.end])
	return wordKey{binary.LittleEndian.Uint64(padded[:]), binary.LittleEndian.Uint64(padded[8:])}
}

func (k wordKey) hash() uint64 {
	hi, lo := bits.Mul64(k.lo^0x9e3779b97f4a7c15, k.hi^0xd6e8feb86659fd93)
	return hi ^ lo
}

// add returns the entry for a new word. It is valid until the next call.
func (c *wordCache) add(key wordKey) *entry {
	if c.used++; 2*c.used > len(c.slots) {
		c.grow()
	}
	s := c.slot(key)
	s.key = key
	return &s.entry
}

// keyMasks keeps the first n bytes of a key.
var keyMasks = func() (masks [17]wordKey) {
	for n := range masks {
		masks[n] = wordKey{1<<(8*n) - 1, 1<<(8*max(0, n-8)) - 1}
	}
	return masks
}()

func load64(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// slot returns the slot that holds key, or the free one where it belongs.
func (c *wordCache) slot(key wordKey) *slot {
	for i := key.hash(); ; i++ {
		s := &c.slots[i&uint64(len(c.slots)-1)]
		if (s.key.lo^key.lo)|(s.key.hi^key.hi) == 0 || s.uses == 0 {
			return s
		}
	}
}

func (c *wordCache) grow() {
	old := c.slots
	const usual = 1 << 16 // slots, which are reached in longer strides
	c.slots = make([]slot, max(2*len(old), min(4*len(old), usual)))
	clear(c.slots) // A fresh page that is read before it is written costs two faults.
	for _, s := range old {
		if s.uses > 0 {
			*c.slot(s.key) = s
		}
	}
}

func newWordCache() wordCache { return wordCache{slots: make([]slot, 1<<10)} }
