package simd

// GramSlack is how many rows AddGram may read, and ignore, past its last block.
const GramSlack = 3

// AddGram adds BB' to the lower triangle of gram, which is k by k, for each of
// the first n blocks B of blocks. A block is k rows, laid out as Sweep takes them.
// scratch needs room for 4 (k + 1) numbers.
func AddGram[T Float](gram []float64, blocks Matrix[T], k, n int, scratch []T) {
	const columns = 4 // of gram, at a time
	width := BlockRows[T]()
	require(blocks.Stride == width && len(blocks.Data) >= (n*k+GramSlack)*width && len(scratch) >= columns*(k+1))
	asm := native[T]()
	if asm.gram == nil {
		gramGo(gram, blocks, k, n)
		return
	}
	for done, run := 0, sumRun/width; done < n; done += run {
		for first := 0; first < k; first += columns {
			rows := (k - first + 1) &^ 1
			clear(scratch[:columns*rows])
			asm.gram(address(scratch), address(blocks.Data[(done*k+first)*width:]), rows, min(run, n-done), k*blocks.strideBytes())
			for i := first; i < k; i++ {
				for c, dot := range scratch[columns*(i-first):][:min(columns, i-first+1)] {
					gram[i*k+first+c] += float64(dot)
				}
			}
		}
	}
}

func gramGo[T Float](gram []float64, blocks Matrix[T], k, n int) {
	for first := 0; first < n*k; first += k {
		for i := range k {
			for j := range i + 1 {
				var s0, s1, s2, s3 T
				for column := 0; column < blocks.Stride; column += Lanes {
					x, y := blocks.strip(first+i, column), blocks.strip(first+j, column)
					s0, s1, s2, s3 = s0+x[0]*y[0], s1+x[1]*y[1], s2+x[2]*y[2], s3+x[3]*y[3]
					s0, s1, s2, s3 = s0+x[4]*y[4], s1+x[5]*y[5], s2+x[6]*y[6], s3+x[7]*y[7]
				}
				gram[i*k+j] += float64((s0 + s1) + (s2 + s3))
			}
		}
	}
}
