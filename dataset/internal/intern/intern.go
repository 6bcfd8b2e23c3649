// Package intern numbers the names that many goroutines meet at once.
package intern

import (
	"hash/maphash"
	"iter"
	"math/bits"
	"strings"
	"sync"
	"sync/atomic"
)

// Numbers gives each distinct name, and each distinct pair of numbers, a number from 0. Which
// one it gets depends on the order of arrival, so sort before the result is shown.
//
// The zero value is empty. Name and Pair are safe for concurrent use: finding a known key takes
// no lock and writes nothing, and adding one locks a small part of the table.
type Numbers struct {
	names table[string]
	pairs table[struct{}]
	count atomic.Int32
}

var (
	seed       = maphash.MakeSeed()
	multiplier = maphash.String(seed, "") | 1
)

// Name returns the number of a name. It keeps a copy, and not the name itself.
func (n *Numbers) Name(name string) int32 {
	key, exact := keyOf(name)
	number, known := n.names.find(key, name, exact)
	if known {
		return number
	}
	return n.names.add(key, strings.Clone(name), &n.count)
}

// keyOf packs a short name and its length into a key, so that finding it reads no other memory. A long one is hashed.
func keyOf(name string) (key uint64, exact bool) {
	switch n := len(name); {
	case n >= 8:
		return maphash.String(seed, name) | 1<<63, false
	case n >= 4:
		key = load32(name) | load32(name[n-4:])<<(8*(n-4))
	case n > 0:
		key = uint64(name[0]) | uint64(name[n/2])<<8 | uint64(name[n-1])<<16
	}
	return key | uint64(len(name))<<56, true
}

func load32(s string) uint64 {
	return uint64(uint32(s[3])<<24 | uint32(s[2])<<16 | uint32(s[1])<<8 | uint32(s[0]))
}

// Pair returns the number of a pair of numbers.
func (n *Numbers) Pair(a, b int32) int32 {
	key := uint64(a)<<32 | uint64(b)
	if number, known := n.pairs.find(key, struct{}{}, true); known {
		return number
	}
	return n.pairs.add(key, struct{}{}, &n.count)
}

// Len returns how many numbers have been given.
func (n *Numbers) Len() int { return int(n.count.Load()) }

// Names lists the names by number, with "" for each pair.
func (n *Numbers) Names() []string {
	names := make([]string, n.Len())
	for number, s := range n.names.all {
		names[number] = s.value
	}
	return names
}

// Pairs returns each pair with its number, in no order.
func (n *Numbers) Pairs() iter.Seq2[int32, [2]int32] {
	return func(yield func(int32, [2]int32) bool) {
		for number, s := range n.pairs.all {
			if !yield(number, [2]int32{int32(s.key >> 32), int32(s.key)}) {
				return
			}
		}
	}
}

const shardBits = 8

// A table is open-addressed. Its slots never change once they are filled, and a
// shard grows by swapping in a copy, so a reader at worst misses the newest keys.
type table[V comparable] struct {
	slots  [1 << shardBits]atomic.Pointer[[]slot[V]] // a power of two each
	shards [1 << shardBits]struct {
		sync.Mutex
		used int
	}
}

type slot[V comparable] struct {
	key    uint64
	value  V
	filled atomic.Int32 // the number plus 1, stored last
}

func hashOf(key uint64) uint64 {
	hi, lo := bits.Mul64(key, multiplier)
	hi, lo = bits.Mul64(hi^lo, 0x9e3779b97f4a7c15)
	return hi ^ lo
}

// find compares values too, unless the key is exact.
func (t *table[V]) find(key uint64, value V, exact bool) (number int32, known bool) {
	hash := hashOf(key)
	shard := t.slots[hash>>(64-shardBits)].Load()
	if shard == nil {
		return 0, false
	}
	for slots := *shard; ; hash++ {
		s := &slots[hash&uint64(len(slots)-1)]
		if filled := s.filled.Load(); filled == 0 || s.key == key && (exact || s.value == value) {
			return filled - 1, filled != 0
		}
	}
}

func (t *table[V]) add(key uint64, value V, count *atomic.Int32) int32 {
	i := hashOf(key) >> (64 - shardBits)
	shard := &t.shards[i]
	shard.Lock()
	defer shard.Unlock()
	if number, known := t.find(key, value, false); known {
		return number
	}
	var slots []slot[V]
	if current := t.slots[i].Load(); current != nil {
		slots = *current
	}
	if shard.used++; 3*shard.used > 2*len(slots) {
		grown := make([]slot[V], max(4, 2*len(slots)))
		for p := range slots {
			if s := &slots[p]; s.filled.Load() != 0 {
				place(grown, s.key, s.value, s.filled.Load())
			}
		}
		slots = grown
		t.slots[i].Store(&grown)
	}
	filled := count.Add(1)
	place(slots, key, value, filled)
	return filled - 1
}

func place[V comparable](slots []slot[V], key uint64, value V, filled int32) {
	for i := hashOf(key); ; i++ {
		if s := &slots[i&uint64(len(slots)-1)]; s.filled.Load() == 0 {
			s.key, s.value = key, value
			s.filled.Store(filled)
			return
		}
	}
}

func (t *table[V]) all(yield func(int32, *slot[V]) bool) {
	for i := range t.slots {
		slots := t.slots[i].Load()
		for p := 0; slots != nil && p < len(*slots); p++ {
			if s := &(*slots)[p]; s.filled.Load() != 0 && !yield(s.filled.Load()-1, s) {
				return
			}
		}
	}
}
