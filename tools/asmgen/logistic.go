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
		sums, first, table, powerTable, stride := b.arg("sums"), b.arg("z"), b.arg("table"), b.arg("powerTable"), b.arg("stride")
		row, rows := b.gpr(), b.gpr()
		sign, floor, minusOne, toBase2 := b.constant(table, 0), b.constant(table, 1), b.constant(table, 2), b.constant(powerTable, 10)
		excess, positive, z, a, e, t, u := b.vec(), b.vec(), b.vec(), b.vec(), b.vec(), b.vec(), b.vec()
		log, exp2 := b.logarithm(b.arg("logTable"), t, u), b.powerOfTwo(powerTable, t, u)
		b.countDown(b.arg("cols"), b.width/b.size, func() {
			b.zero(excess, positive)
			b.move(row, first)
			b.param(rows, "rows")
			b.countDown(rows, 1, func() {
				b.load(z, at(row, 0))
				b.apply(bitOr, a, z, sign)
				b.apply(sub, t, z, a)
				b.apply(add, positive, positive, t)
				b.apply(bitXor, z, z, a)
				b.apply(bitXor, z, z, minusOne) // one, with the sign of z
				b.apply(maximum, a, a, floor)
				b.apply(mul, a, a, toBase2)
				exp2(e, a)
				b.apply(maximum, z, z, e)
				b.apply(sub, t, e, minusOne)
				b.apply(div, z, z, t)
				b.store(at(row, 0), z)
				b.fma(e, excess, t)
				b.apply(bitOr, excess, e, e)
				b.addReg(row, stride)
			})
			// log(1 + excess), corrected for what rounding took from the sum.
			b.apply(sub, a, excess, minusOne)
			b.apply(add, z, a, minusOne)
			b.apply(sub, z, excess, z)
			b.apply(div, z, z, a)
			log(e, a)
			b.apply(add, e, e, z)
			b.broadcast(t, at(table, 3*b.size))
			b.fma(e, positive, t)
			b.store(at(sums, 0), e)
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
