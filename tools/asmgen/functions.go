package main

import "slices"

// Kernels built on the logarithm and the exponential. internal/simd/functions.go holds their constants.
// Both are long chains, so they take several vectors in step, and none waits for its own last result.

// byPrecision picks a number for single or for double precision.
func (t target) byPrecision(single, double int) int {
	if t.size == 4 {
		return single
	}
	return double
}

// reader returns a function that broadcasts the i-th number of a table into t.
func (b *builder) reader(table gpr, t vec) func(i int) vec {
	return func(i int) vec {
		b.broadcast(t, at(table, i*b.size))
		return t
	}
}

// polynomial sets each sum to its value at x, with a table's terms from first on, the highest first.
func (b *builder) polynomial(sum, x []vec, table gpr, first, terms int, t vec) {
	for _, v := range sum {
		b.broadcast(v, at(table, first*b.size))
	}
	for term := 1; term < terms; term++ {
		b.broadcast(t, at(table, (first+term)*b.size))
		for i := range sum {
			b.horner(sum[i], x[i], t)
		}
	}
}

// logarithm returns log y for each y. It splits y into m 2^e with m within a factor sqrt(2)
// of one, and takes log m = 2 atanh((m-1)/(m+1)) from its series. The integer steps need only
// the top 32 bits of a number. It destroys y and scratch, which holds three registers for each and one more.
func (b *builder) logarithm(table gpr, y, scratch []vec) []vec {
	const rootHalfAt, exponentBitsAt, wholeAt, oneAt, ln2At, seriesAt = 0, 1, 2, 3, 4, 5
	n := len(y)
	m, e, square, sum, t := y, scratch[:n], scratch[n:2*n], scratch[2*n:3*n], scratch[3*n]
	constant := b.reader(table, t)
	b.applyEach(intSub, e, y, constant(rootHalfAt))
	b.applyEach(bitAnd, e, e, constant(exponentBitsAt))
	b.applyEach(intSub, m, y, e...)
	b.applyEach(add, sum, m, constant(oneAt))
	b.applyEach(sub, m, m, t)
	b.applyEach(div, m, m, sum...)
	for _, v := range e {
		b.shiftRight(v, v, b.byPrecision(23, 20))
	}
	b.applyEach(intAdd, e, e, constant(wholeAt))
	b.applyEach(sub, e, e, t)
	b.applyEach(mul, e, e, constant(ln2At))
	b.applyEach(mul, square, m, m...)
	b.polynomial(sum, square, table, seriesAt, b.byPrecision(4, 10), t)
	for i := range e {
		b.fma(e[i], sum[i], m[i])
	}
	return e
}

// The places in the exponential's table.
const rounderAt, lowestAt, highestAt, toBase2At, powersAt = 0, 1, 2, 3, 4

// exponential returns exp z for each z, which must lie within the table's range. Adding a large
// number rounds z / ln 2 to a whole one in the low bits, and a polynomial does the rest.
// It destroys z and scratch, which holds two registers for each and one more.
func (b *builder) exponential(table gpr, z, scratch []vec) []vec {
	n := len(z)
	whole, fraction, t := scratch[:n], scratch[n:2*n], scratch[2*n]
	b.broadcast(t, at(table, toBase2At*b.size))
	for i := range z {
		b.broadcast(whole[i], at(table, rounderAt*b.size))
		b.fma(whole[i], z[i], t)
	}
	last := fraction[n-1]
	b.broadcast(last, at(table, rounderAt*b.size))
	b.applyEach(sub, fraction, slices.Repeat([]vec{last}, n), whole...)
	for i := range z {
		b.fma(fraction[i], z[i], t)
		b.shiftLeft(whole[i], whole[i], b.byPrecision(23, 52))
	}
	b.polynomial(z, fraction, table, powersAt, b.byPrecision(6, 13), t)
	b.applyEach(intAdd, whole, z, whole...)
	return whole
}

// applyEach applies o to each of some vectors. The right side has as many, or one for all.
func (b *builder) applyEach(o op, dst, left []vec, right ...vec) {
	for i := range dst {
		b.apply(o, dst[i], left[i], right[i%len(right)])
	}
}

// inStep runs body on the first n numbers of y, as many vectors at a time as leave it the
// scratch of a logarithm. Another array keeps pace with y.
func (b *builder) inStep(y, other gpr, body func(values, scratch []vec)) {
	count, reserved := b.arg("n"), b.vecs
	for _, n := range []int{min((b.registers-reserved-1)/4, 4), 1} {
		b.countDown(count, n*b.width/b.size, func() {
			b.vecs = reserved
			values := b.span(n * b.width)
			b.loadSpan(values, y)
			body(values, b.span((3*n+1)*b.width))
			b.addInt(y, n*b.width)
			b.addInt(other, n*b.width)
		})
	}
}

var sumLog = kernel{
	name: "sumLog", pointers: "x y logTable", integers: "n", returnsSum: true,
	body: func(b *builder) {
		x, logTable, sum := b.arg("x"), b.arg("logTable"), b.vec()
		b.zero(sum)
		b.inStep(b.arg("y"), x, func(y, scratch []vec) {
			for i, log := range b.logarithm(logTable, y, scratch) {
				b.fmaFrom(sum, log, at(x, i*b.width))
			}
		})
		b.returnSum(sum, b.vec())
	},
}

var power = kernel{
	name: "power", pointers: "dst y constants logTable powerTable", integers: "n",
	body: func(b *builder) {
		dst, constants, logTable, powerTable := b.arg("dst"), b.arg("constants"), b.arg("logTable"), b.arg("powerTable")
		floor, exponent := b.constant(constants, 0), b.constant(constants, 1)
		b.inStep(b.arg("y"), dst, func(y, scratch []vec) {
			b.applyEach(maximum, y, y, floor)
			b.applyEach(mul, y, b.logarithm(logTable, y, scratch), exponent)
			limit := b.reader(powerTable, scratch[0])
			b.applyEach(maximum, y, y, limit(lowestAt))
			b.applyEach(minimum, y, y, limit(highestAt))
			b.storeSpan(dst, b.exponential(powerTable, y, scratch))
		})
	},
}
