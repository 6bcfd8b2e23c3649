package main

// gram adds to dst the dot products of the first four rows of some blocks of
// sweep with each of their rows, two at a time. step is the bytes between blocks.
var gram = kernel{
	name: "gram", pointers: "dst block", integers: "rows blocks step",
	body: func(b *builder) {
		dst, pair, rows, step := b.arg("dst"), b.arg("block"), b.arg("rows"), b.arg("step")
		left, right, blocks := b.gpr(), b.gpr(), b.gpr()
		sums, held, x := [][]vec{b.span(4 * b.width), b.span(4 * b.width)}, b.span(2*b.width), b.vec()
		b.countDown(rows, 2, func() {
			b.zero(sums[0]...)
			b.zero(sums[1]...)
			b.move(left, pair)
			b.param(right, "block")
			b.param(blocks, "blocks")
			b.countDown(blocks, 1, func() {
				for offset := 0; offset < sweepBytes; offset += b.width {
					for r, v := range held {
						b.load(v, at(left, r*sweepBytes+offset))
					}
					for c := range sums[0] {
						b.load(x, at(right, c*sweepBytes+offset))
						for r, v := range held {
							b.fma(sums[r][c], v, x)
						}
					}
				}
				b.addReg(left, step)
				b.addReg(right, step)
			})
			for _, sum := range append(sums[0], sums[1]...) {
				b.addSumTo(at(dst, 0), sum, x)
				b.addInt(dst, b.size)
			}
			b.addInt(pair, 2*sweepBytes)
		})
	},
}
