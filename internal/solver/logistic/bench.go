package logistic

import "context"

// NewPass returns a function that computes the log loss of f and its gradients
// in W, H and the intercept, as an iteration does. It is for benchmarks.
func NewPass(d *Data, f Factors, threads int) func() (loss float64) {
	k, _ := f.H.Dims()
	p := newPass[float32](d, k, threads)
	x, gradient := p.vectorOf(f), p.newVector()
	return func() float64 {
		loss, _ := p.run(context.Background(), x, request[float32]{gradient: gradient})
		return loss
	}
}
