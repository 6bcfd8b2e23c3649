package linalg

import "github.com/nmfkit/nmfkit/internal/simd"

// SquaredNorm returns the sum of the squared cells, as they are stored.
func (o *Operand[T]) SquaredNorm() float64 {
	sum := simd.Dot(o.dense.Data, o.dense.Data)
	for _, panel := range o.panels {
		sum += simd.Dot(panel.Value, panel.Value)
	}
	return sum
}
