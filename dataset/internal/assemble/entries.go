package assemble

// Entries collects cells in any order. The zero value is empty.
type Entries struct {
	Row, Col []int32
	Value    []float64
}

// Add records one cell.
func (e *Entries) Add(i, j int32, v float64) {
	e.Row, e.Col, e.Value = append(e.Row, i), append(e.Col, j), append(e.Value, v)
}

// Matrix turns the entries, which it consumes, into a tidy matrix. Repeated cells add up.
func (e *Entries) Matrix(rows, cols int) *Matrix {
	m := &Matrix{Rows: rows, Cols: cols, Start: make([]int, rows+1)}
	for _, i := range e.Row {
		m.Start[i+1]++
	}
	Allocate(m)
	next := append([]int(nil), m.Start...)
	for p, i := range e.Row {
		m.Index[next[i]], m.Value[next[i]] = e.Col[p], e.Value[p]
		next[i]++
	}
	Tidy(m)
	return m
}
