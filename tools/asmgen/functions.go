package main

import "slices"

// Kernels built on the logarithm and the exponential, in single precision.
// internal/simd/functions.go holds their constants.

// logarithm loads the constants from table on, and returns a function that sets
// dst = log y and destroys y. It splits y into m 2^e with m within a factor
// sqrt(2) of one, and takes log m = 2 atanh((m-1)/(m+1)) from its series.
func (b *builder) logarithm(table gpr, t, square vec) func(dst, y vec) {
	rootHalf, one := b.constant(table, 0), b.constant(table, 1)
	return func(dst, m vec) {
		b.apply(intSub, dst, m, rootHalf)
		b.shiftRight(dst, dst, 23)
		b.shiftLeft(t, dst, 23)
		b.apply(intSub, m, m, t)
		b.intToFloat(dst, dst)
		b.apply(add, t, m, one)
		b.apply(sub, m, m, one)
		b.apply(div, m, m, t)
		b.apply(mul, square, m, m)
		b.broadcast(t, at(table, 2*b.size))
		b.apply(mul, dst, dst, t)
		for i := range 4 {
			if i > 0 {
				b.apply(mul, m, m, square)
			}
			b.broadcast(t, at(table, (3+i)*b.size))
			b.fma(dst, m, t)
		}
	}
}

// powerOfTwo sets each z, which must lie within 126 of zero, to 2^z. Adding
// 1.5 2^23 rounds z to a whole number in the low bits, and a polynomial does the
// rest. The vectors go in step, so that none waits for its own last result.
// It destroys scratch, which holds two registers for each and one more.
func (b *builder) powerOfTwo(table gpr, z, scratch []vec) {
	const degree = 6
	n := len(z)
	whole, sum, t := scratch[:n], slices.Clone(scratch[n:2*n]), scratch[2*n]
	b.broadcast(t, at(table, 0))
	b.applyEach(add, whole, z, t)
	b.applyEach(sub, sum, whole, t)
	b.applyEach(sub, z, z, sum...)
	for i := range z {
		b.shiftLeft(whole[i], whole[i], 23)
		b.broadcast(sum[i], at(table, b.size))
	}
	for term := range degree {
		for i := range z {
			b.broadcast(t, at(table, (2+term)*b.size))
			b.fma(t, sum[i], z[i])
			sum[i], t = t, sum[i]
		}
	}
	b.applyEach(intAdd, z, sum, whole...)
}

// applyEach applies o to each of some vectors. The right side has as many, or one for all.
func (b *builder) applyEach(o op, dst, left []vec, right ...vec) {
	for i := range dst {
		b.apply(o, dst[i], left[i], right[i%len(right)])
	}
}

var sumLog = kernel{
	name: "sumLog", pointers: "x y logTable", integers: "n", returnsSum: true, singleOnly: true,
	body: func(b *builder) {
		x, y := b.arg("x"), b.arg("y")
		sum, v, result, t := b.vec(), b.vec(), b.vec(), b.vec()
		log := b.logarithm(b.arg("logTable"), t, b.vec())
		b.zero(sum)
		b.eachGroup([]gpr{x, y}, func(offset int) {
			b.load(v, at(y, offset))
			log(result, v)
			b.fmaFrom(sum, result, at(x, offset))
		})
		b.returnSum(sum, t)
	},
}

var power = kernel{
	name: "power", pointers: "dst y constants logTable powerTable", integers: "n", singleOnly: true,
	body: func(b *builder) {
		dst, y, constants, powerTable := b.arg("dst"), b.arg("y"), b.arg("constants"), b.arg("powerTable")
		floor, exponent := b.constant(constants, 0), b.constant(constants, 1)
		least, most := b.constant(powerTable, 8), b.constant(powerTable, 9)
		b.apply(mul, exponent, exponent, b.constant(powerTable, 10))
		v, z, t, u := b.vec(), b.vec(), b.vec(), b.vec()
		log := b.logarithm(b.arg("logTable"), t, u)
		b.eachGroup([]gpr{dst, y}, func(offset int) {
			b.load(v, at(y, offset))
			b.apply(maximum, v, v, floor)
			log(z, v)
			b.apply(mul, z, z, exponent)
			b.apply(maximum, z, z, least)
			b.apply(minimum, z, z, most)
			b.powerOfTwo(powerTable, []vec{z}, []vec{v, t, u})
			b.store(at(dst, offset), z)
		})
	},
}
