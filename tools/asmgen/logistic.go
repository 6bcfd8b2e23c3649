package main

// The kernels of the logistic model. internal/simd/logistic.go documents them and holds their constants.

// logistic works down the columns, a vector of them at a time. With e = exp(-|z|),
//
//	sigmoid(z) = (1 if z > 0, else e) / (1 + e)      softplus(z) = max(z, 0) + log(1 + e)
//
// One logarithm serves a whole column, through the product of its 1 + e. That
// product is held less one, so that it keeps the digits of a small e.
var logistic = kernel{
	name: "logistic", pointers: "sums z table logTable powerTable", integers: "stride rows cols", singleOnly: true,
	body: func(b *builder) {
		const signAt, floorAt, oneAt, halfAt = 0, 1, 2, 3
		sums, first, table, logTable, powerTable := b.arg("sums"), b.arg("z"), b.arg("table"), b.arg("logTable"), b.arg("powerTable")
		stride, upper, lower, rows := b.arg("stride"), b.gpr(), b.gpr(), b.gpr()
		rowAt := [tileRows]address{{base: upper}, {upper, stride, 1, 0}, {base: lower}, {lower, stride, 1, 0}}
		excess, positive, c := b.vec(), b.vec(), b.vec()
		reserved := b.vecs
		constant := b.reader(table, c)
		down := func(n int) {
			b.vecs = reserved
			e, scratch := b.span(n*b.width), b.span((2*n+1)*b.width)
			z, t := scratch[:n], scratch[n:2*n]
			load := func() {
				for i := range z {
					b.load(z[i], rowAt[i])
				}
			}
			b.move(lower, upper)
			b.addReg(lower, stride)
			b.addReg(lower, stride)
			load()
			b.applyEach(bitOr, e, z, constant(signAt))
			b.applyEach(sub, z, z, e...)
			for _, twice := range z {
				b.apply(add, positive, positive, twice)
			}
			b.applyEach(maximum, e, e, constant(floorAt))
			z, e = e, b.exponential(powerTable, e, scratch)

			load()
			b.applyEach(bitAnd, z, z, constant(signAt))
			b.applyEach(bitOr, z, z, constant(oneAt))
			b.applyEach(add, t, e, c)
			b.applyEach(maximum, z, z, e...)
			b.applyEach(div, z, z, t...)
			product := excess
			for i := range z {
				b.store(rowAt[i], z[i])
				b.fma(e[i], product, t[i])
				product = e[i]
			}
			b.apply(bitOr, excess, product, product)
			for range n {
				b.addReg(upper, stride)
			}
		}
		b.countDown(b.arg("cols"), b.width/b.size, func() {
			b.zero(excess, positive)
			b.move(upper, first)
			b.param(rows, "rows")
			b.countDown(rows, tileRows, func() { down(tileRows) })
			b.countDown(rows, 1, func() { down(1) })

			// log(1 + excess), corrected for what rounding took from the sum.
			b.vecs = reserved
			product, lost := b.vec(), b.vec()
			b.apply(add, product, excess, constant(oneAt))
			b.apply(sub, lost, product, c)
			b.apply(sub, lost, excess, lost)
			b.apply(div, lost, lost, product)
			sum := b.logarithm(logTable, []vec{product}, b.span(4*b.width))[0]
			b.apply(add, sum, sum, lost)
			b.fma(sum, positive, constant(halfAt))
			b.store(at(sums, 0), sum)
			b.addInt(sums, b.width)
			b.addInt(first, b.width)
		})
	},
}

var advance = kernel{
	name: "advance", pointers: "dst x y scale floor constants", integers: "n",
	body: func(b *builder) {
		dst, x, y, scale, floor := b.arg("dst"), b.arg("x"), b.arg("y"), b.arg("scale"), b.arg("floor")
		step, result, v := b.constant(b.arg("constants"), 0), b.vec(), b.vec()
		b.eachGroup([]gpr{dst, x, y, scale, floor}, func(offset int) {
			b.load(v, at(y, offset))
			b.apply(mul, v, v, step)
			b.load(result, at(x, offset))
			b.fmaFrom(result, v, at(scale, offset))
			b.load(v, at(floor, offset))
			b.apply(maximum, result, result, v)
			b.store(at(dst, offset), result)
		})
	},
}
