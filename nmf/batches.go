package nmf

import (
	"sync"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/parallel"
)

// Batches is a matrix that is read a block of rows at a time, several times
// over. All blocks have the same terms. [dataset.Blocks] reads them from a file.
type Batches interface {
	Len() int
	Block(i int) (*dataset.Matrix, error)
}

// BatchList is Batches that are already in memory.
type BatchList []*dataset.Matrix

// Len returns the number of blocks.
func (l BatchList) Len() int { return len(l) }

// Block returns block i, counted from 0.
func (l BatchList) Block(i int) (*dataset.Matrix, error) { return l[i], nil }

type onTermsOf struct {
	Batches
	model *Model
}

func (b onTermsOf) Block(i int) (*dataset.Matrix, error) {
	block, err := b.Batches.Block(i)
	if err == nil {
		block, _, err = b.model.onOwnTerms(block)
	}
	return block, err
}

// readingAhead reads the next blocks of a file while the caller works on the present one.
type readingAhead struct {
	Batches
	depth   int
	started map[int]func() (*dataset.Matrix, error)
}

// readAhead leaves other batches than a file's as they are, since a user's code must run on the caller's goroutine.
func readAhead(batches Batches, threads int) Batches {
	if _, isFile := batches.(*dataset.Blocks); !isFile || parallel.Threads(threads) == 1 {
		return batches
	}
	return readingAhead{batches, min(4, 1+parallel.Threads(threads)/8), map[int]func() (*dataset.Matrix, error){}}
}

func (r readingAhead) Block(i int) (*dataset.Matrix, error) {
	for next := i + 1; next < min(r.Len(), i+1+r.depth); next++ {
		if r.started[next] == nil {
			read := sync.OnceValues(func() (*dataset.Matrix, error) { return r.Batches.Block(next) })
			r.started[next] = read
			go func() { _, _ = read() }() // the results wait in read
		}
	}
	if read := r.started[i]; read != nil {
		delete(r.started, i)
		return read()
	}
	return r.Batches.Block(i)
}
