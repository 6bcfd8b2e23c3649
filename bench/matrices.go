package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/top"
)

// writeMatrix gives every tool the same numbers. Little-endian: rows, columns and
// non-zeros, each row's year, the row starts and the columns as int32, then the values as float64.
func writeMatrix(path string, x *dataset.Matrix) error {
	rows, cols := x.Dims()
	start, index, value := x.CSR()
	head := make([]int32, 3+rows, 4+2*rows)
	head[0], head[1], head[2] = int32(rows), int32(cols), int32(len(value))
	for i, when := range x.Labels().Times {
		head[3+i] = int32(when.Year())
	}
	for _, p := range start {
		head = append(head, int32(p))
	}
	var out bytes.Buffer
	return errors.Join(binary.Write(&out, binary.LittleEndian, append(head, index...)), binary.Write(&out, binary.LittleEndian, value), os.WriteFile(path, out.Bytes(), 0o644))
}

func readMatrix(path string) (*dataset.Matrix, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	size, err := readNumbers[int32](file, 3)
	if err != nil {
		return nil, err
	}
	rows := int(size[0])
	head, errHead := readNumbers[int32](file, 2*rows+1)
	index, errIndex := readNumbers[int32](file, int(size[2]))
	value, errValue := readNumbers[float64](file, int(size[2]))
	if err := errors.Join(errHead, errIndex, errValue); err != nil {
		return nil, err
	}
	var labels dataset.Labels
	var start []int
	for _, year := range head[:rows] {
		labels.Times = append(labels.Times, time.Date(int(year), 1, 1, 0, 0, 0, 0, time.UTC))
	}
	for _, p := range head[rows:] {
		start = append(start, int(p))
	}
	return dataset.FromCSR(rows, int(size[1]), start, index, value, labels)
}

// readNumbers reads in pieces, so that a copy of the file does not count towards peak memory.
func readNumbers[T int32 | float64](r io.Reader, n int) ([]T, error) {
	numbers := make([]T, n)
	for piece := range slices.Chunk(numbers, 1<<14) {
		if err := binary.Read(r, binary.LittleEndian, piece); err != nil {
			return nil, err
		}
	}
	return numbers, nil
}

func must(x *dataset.Matrix, err error) *dataset.Matrix {
	if err != nil {
		panic(err)
	}
	return x
}

// noisyDense mixes 150 parts of falling size, under noise of a tenth.
func noisyDense(rows, cols int) *dataset.Matrix {
	const parts = 150
	rng := rand.New(rand.NewPCG(1, 2))
	w, h := mat.NewDense(rows, parts, nil), mat.NewDense(parts, cols, nil)
	w.Apply(func(_, j int, _ float64) float64 { return math.Pow(rng.ExpFloat64(), 2) / math.Sqrt(float64(j+5)) }, w)
	h.Apply(func(_, _ int, _ float64) float64 { return math.Pow(rng.ExpFloat64(), 2) }, h)
	var x mat.Dense
	x.Mul(w, h)
	x.Apply(func(_, _ int, v float64) float64 { return v * math.Exp(0.1*rng.NormFloat64()) }, &x)
	x.Scale(1/mat.Max(&x), &x) // scikit-learn stops far too early on large cells
	return must(dataset.FromMatrix(&x, dataset.Labels{}))
}

// commonestTerms returns the presence of the 2,000 terms that most documents have.
func commonestTerms(x *dataset.Matrix) *dataset.Matrix {
	terms := x.Labels().Terms
	documents := make([]float64, len(terms))
	_, index, _ := x.CSR()
	for _, j := range index {
		documents[j]++
	}
	var kept []string
	for _, j := range top.Indices(documents, 2000) {
		kept = append(kept, terms[j])
	}
	narrow, _, err := x.Recipe().Apply(kept, x)
	return must(narrow, err).Binary()
}
