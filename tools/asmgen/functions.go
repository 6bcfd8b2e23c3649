package main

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

// powerOfTwo loads the constants from table on, and returns a function that sets
// dst = 2^z and destroys z, which must lie within 126 of zero. Adding 1.5 2^23
// rounds z to a whole number in the low bits, and a polynomial does the rest.
func (b *builder) powerOfTwo(table gpr, whole, t vec) func(dst, z vec) {
	const degree = 6 // even, so that the last sum lands in dst
	rounder := b.constant(table, 0)
	return func(dst, z vec) {
		b.apply(add, whole, z, rounder)
		b.apply(sub, t, whole, rounder)
		b.apply(sub, z, z, t)
		b.shiftLeft(whole, whole, 23)
		sum, next := dst, t
		b.broadcast(sum, at(table, b.size))
		for i := range degree {
			b.broadcast(next, at(table, (2+i)*b.size))
			b.fma(next, sum, z)
			sum, next = next, sum
		}
		b.apply(intAdd, dst, dst, whole)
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
		log, exp2 := b.logarithm(b.arg("logTable"), t, u), b.powerOfTwo(powerTable, t, u)
		b.eachGroup([]gpr{dst, y}, func(offset int) {
			b.load(v, at(y, offset))
			b.apply(maximum, v, v, floor)
			log(z, v)
			b.apply(mul, z, z, exponent)
			b.apply(maximum, z, z, least)
			b.apply(minimum, z, z, most)
			exp2(v, z)
			b.store(at(dst, offset), v)
		})
	},
}
