package main

// The matrix kernels. Strides are in bytes; internal/simd documents what each computes.

var gather = kernel{
	name: "gather", pointers: "dst start index upcoming value src", integers: "dstStride srcStride rows strips accumulate",
	body: func(b *builder) {
		dst, start, index, value, src := b.arg("dst"), b.arg("start"), b.arg("index"), b.arg("value"), b.arg("src")
		dstStride, srcStride, rows := b.arg("dstStride"), b.arg("srcStride"), b.arg("rows")
		upcoming, p, end, row := b.arg("upcoming"), b.gpr(), b.gpr(), b.gpr()
		b.set(p, 0)
		b.byStrips(rowStrips, row, func(bytes int) {
			sum, x := b.span(bytes), b.vec()
			entry := func(sum []vec, ahead int) {
				b.rowOfEntry(row, src, srcStride, address{upcoming, p, 4, 4 * ahead})
				b.prefetchRow(row, bytes)
				b.rowOfEntry(row, src, srcStride, address{index, p, 4, 4 * ahead})
				b.broadcast(x, address{value, p, b.size, b.size * ahead})
				b.addScaled(sum, x, row, 0)
			}
			b.countDown(rows, 1, func() {
				b.rowEnd(end, p, start, row)
				b.ifPositive("accumulate", row, func() { b.loadSpan(sum, dst) }, func() { b.zero(sum...) })
				if len(sum) < pipeline/2 {
					// Narrow rows take two entries at a time, or each would wait for the last one's sum.
					odd := b.span(bytes)
					b.zero(odd...)
					b.addInt(end, -1)
					b.whileLess(p, end, func() {
						entry(sum, 0)
						entry(odd, 1)
						b.addInt(p, 2)
					})
					b.addInt(end, 1)
					b.addSpan(sum, odd)
				}
				b.whileLess(p, end, func() {
					entry(sum, 0)
					b.addInt(p, 1)
				})
				b.storeSpan(dst, sum)
				b.addReg(dst, dstStride)
				b.addInt(start, 8)
			})
		})
	},
}

// rowEnd sets end to p plus the length of the row at start. Entries count from the first row's.
func (b *builder) rowEnd(end, p, start, scratch gpr) {
	b.loadInt(end, at(start, 8))
	b.loadInt(scratch, at(start, 0))
	b.subReg(end, scratch)
	b.addReg(end, p)
}

// rowOfEntry points row at the row of src whose number is stored at index.
func (b *builder) rowOfEntry(row, src, stride gpr, index address) {
	b.loadInt32(row, index)
	b.mulReg(row, stride)
	b.addReg(row, src)
}

// prefetchRow asks for a row that an entry further on needs. The processor
// cannot see that far itself, past the mispredicted end of each sparse row.
func (b *builder) prefetchRow(row gpr, bytes int) {
	for offset := 0; offset < bytes; offset += 64 {
		b.prefetch(at(row, offset))
	}
}

var scatter = kernel{
	name: "scatter", pointers: "dst from to index value src", integers: "dstStride srcStride rows strips", singleOnly: true,
	body: func(b *builder) {
		dst, from, to, index, value, src := b.arg("dst"), b.arg("from"), b.arg("to"), b.arg("index"), b.arg("value"), b.arg("src")
		dstStride, rows := b.arg("dstStride"), b.arg("rows")
		p, end, row := b.gpr(), b.gpr(), b.gpr()
		b.byStrips(rowStrips, row, func(bytes int) {
			held, x, sum := b.span(bytes), b.vec(), b.vec()
			b.countDown(rows, 1, func() {
				b.loadInt(p, at(from, 0))
				b.loadInt(end, at(to, 0))
				b.loadSpan(held, src)
				b.whileLess(p, end, func() {
					b.rowOfEntry(row, dst, dstStride, address{index, p, 4, 0})
					b.broadcast(x, address{value, p, b.size, 0})
					for i, v := range held {
						b.load(sum.as(v), at(row, i*b.width))
						b.fma(sum.as(v), x.as(v), v)
						b.store(at(row, i*b.width), sum.as(v))
					}
					b.addInt(p, 1)
				})
				b.param(row, "srcStride")
				b.addReg(src, row)
				b.addInt(from, 8)
				b.addInt(to, 8)
			})
		})
	},
}

var dots = kernel{
	name: "dots", pointers: "dst start index upcoming left right", integers: "leftStride rightStride rows strips",
	body: func(b *builder) {
		dst, start, index, left, right := b.arg("dst"), b.arg("start"), b.arg("index"), b.arg("left"), b.arg("right")
		leftStride, rightStride, rows := b.arg("leftStride"), b.arg("rightStride"), b.arg("rows")
		upcoming, p, end, row := b.arg("upcoming"), b.gpr(), b.gpr(), b.gpr()
		b.set(p, 0)
		b.byStrips(rowStrips, row, func(bytes int) {
			held, sum, scratch := b.span(bytes), b.vec(), b.vec()
			b.countDown(rows, 1, func() {
				b.rowEnd(end, p, start, row)
				b.loadSpan(held, left)
				b.whileLess(p, end, func() {
					b.rowOfEntry(row, right, rightStride, address{upcoming, p, 4, 0})
					b.prefetchRow(row, bytes)
					b.rowOfEntry(row, right, rightStride, address{index, p, 4, 0})
					sum := sum.as(held[0])
					b.load(sum, at(row, 0))
					b.apply(mul, sum, sum, held[0])
					for i, v := range held[1:] {
						if v.width < sum.width {
							sum = b.halve(sum, scratch)
						}
						b.fmaFrom(sum, v, at(row, (i+1)*b.width))
					}
					b.addSumTo(at(dst, 0), sum, scratch)
					b.addInt(dst, b.size)
					b.addInt(p, 1)
				})
				b.addReg(left, leftStride)
				b.addInt(start, 8)
			})
		})
	},
}

var multiply = kernel{
	name: "multiply", pointers: "dst left right", integers: "dstStride leftStride leftStep rightStride rows inner strips accumulate",
	body: func(b *builder) {
		dst, left, dstStride := b.arg("dst"), b.arg("left"), b.arg("dstStride")
		leftStride, leftStep, rightStride, rows := b.arg("leftStride"), b.arg("leftStep"), b.arg("rightStride"), b.arg("rows")
		upper, lower, right, count := b.gpr(), b.gpr(), b.gpr(), b.gpr()
		leftAt := [tileRows]address{{base: upper}, {upper, leftStride, 1, 0}, {base: lower}, {lower, leftStride, 1, 0}}
		tile := func(height, bytes int) {
			b.vecs = 0
			sums := make([][]vec, height)
			for r := range sums {
				sums[r] = b.span(bytes)
			}
			held, x := b.span(bytes), b.vec()
			b.ifPositive("accumulate", count, func() {
				b.move(upper, dst)
				for _, sum := range sums {
					b.loadSpan(sum, upper)
					b.addReg(upper, dstStride)
				}
			}, func() {
				for _, sum := range sums {
					b.zero(sum...)
				}
			})
			b.move(upper, left)
			b.move(lower, left)
			b.addReg(lower, leftStride)
			b.addReg(lower, leftStride)
			b.param(right, "right")
			b.param(count, "inner")
			b.countDown(count, 1, func() {
				b.loadSpan(held, right)
				for r, sum := range sums {
					b.broadcast(x, leftAt[r])
					for i, v := range sum {
						b.fma(v, x.as(v), held[i])
					}
				}
				b.addReg(upper, leftStep)
				b.addReg(lower, leftStep)
				b.addReg(right, rightStride)
			})
			for _, sum := range sums {
				b.storeSpan(dst, sum)
				b.addReg(dst, dstStride)
				b.addReg(left, leftStride)
			}
		}
		b.byStrips(b.tileStrips(), count, func(bytes int) {
			for height := tileRows; height > 0; height-- {
				b.countDown(rows, height, func() { tile(height, bytes) })
			}
		})
	},
}

var sweep = kernel{
	name: "sweep", pointers: "block target rule", integers: "k sweeps",
	body: func(b *builder) {
		sweeps := b.arg("sweeps")
		out, target, rule, other, topics, others := b.gpr(), b.gpr(), b.gpr(), b.gpr(), b.gpr(), b.gpr()
		sums := [][]vec{b.span(sweepBytes)}
		if len(sums[0]) < pipeline {
			sums = append(sums, b.span(sweepBytes))
		}
		sum, x := sums[0], b.vec()
		term := func(sum []vec, ahead int) {
			b.broadcast(x, at(rule, ahead*b.size))
			b.addScaled(sum, x, other, ahead*sweepBytes)
		}
		advance := func(terms int) {
			b.addInt(rule, terms*b.size)
			b.addInt(other, terms*sweepBytes)
		}
		b.countDown(sweeps, 1, func() {
			b.param(out, "block")
			b.param(target, "target")
			b.param(rule, "rule")
			b.param(topics, "k")
			b.countDown(topics, 1, func() {
				for _, v := range sum {
					b.broadcast(v, at(rule, 0))
				}
				b.broadcast(x, at(rule, b.size))
				b.addScaled(sum, x, target, 0)
				b.addInt(rule, 2*b.size)
				b.param(other, "block")
				b.param(others, "k")
				if len(sums) == 2 {
					b.zero(sums[1]...)
					b.countDown(others, 2, func() {
						term(sum, 0)
						term(sums[1], 1)
						advance(2)
					})
					b.addSpan(sum, sums[1])
				}
				b.countDown(others, 1, func() {
					term(sum, 0)
					advance(1)
				})
				b.zero(x)
				for _, v := range sum {
					b.apply(maximum, v, v, x)
				}
				b.storeSpan(out, sum)
				b.addInt(out, sweepBytes)
				b.addInt(target, sweepBytes)
			})
		})
	},
}

var transpose = kernel{
	name: "transpose", pointers: "dst src", integers: "dstStride srcStride rows cols", singleOnly: true,
	body: func(b *builder) {
		dst, src, dstStride, srcStride, rows := b.arg("dst"), b.arg("src"), b.arg("dstStride"), b.arg("srcStride"), b.arg("rows")
		to, from, cols, scratch := b.gpr(), b.gpr(), b.gpr(), b.gpr()
		downEightRows := func(p, stride gpr) {
			b.set(scratch, 8)
			b.mulReg(scratch, stride)
			b.addReg(p, scratch)
		}
		b.countDown(rows, 8, func() {
			b.move(to, dst)
			b.move(from, src)
			b.param(cols, "cols")
			b.countDown(cols, 8, func() {
				b.transposeTile(to, dstStride, from, srcStride, scratch)
				b.addInt(from, stripBytes)
				downEightRows(to, dstStride)
			})
			b.addInt(dst, stripBytes)
			downEightRows(src, srcStride)
		})
	},
}
