package simd

// BlockRows returns the number of least-squares problems that Sweep solves side by side.
func BlockRows[T Float]() int { return 256 / sizeOf[T]() }

// Sweep runs coordinate descent on BlockRows problems in k unknowns. Row j of
// block holds unknown j of each problem, and target is laid out alike. Each
// sweep sets, for j = 0 to k-1 in turn,
//
//	block[j] = max(0, r[0] + r[1] target[j] + sum over l of r[2+l] block[l])
//
// where r is the j-th run of k+2 numbers in rule.
func Sweep[T Float](block, target Matrix[T], rule []T, k, sweeps int) {
	width := BlockRows[T]()
	require(block.Stride == width && target.Stride == width && min(len(block.Data), len(target.Data)) >= k*width && len(rule) >= k*(k+2))
	if asm := native[T](); asm.sweep != nil {
		asm.sweep(address(block.Data), address(target.Data), address(rule), k, sweeps)
		return
	}
	block.Rows = k
	var sums [Lanes]T
	for column := 0; column < width; column += Lanes {
		for range sweeps {
			for j := range k {
				r := rule[j*(k+2):]
				combineStrips(&sums, r[2:], 1, &block, column)
				out, b := block.strip(j, column), target.strip(j, column)
				for l := range out {
					out[l] = max(0, r[0]+r[1]*b[l]+sums[l])
				}
			}
		}
	}
}
