package main

// The element-wise kernels. Each takes whole groups; internal/simd finishes the tail and documents them.

var extrapolate = kernel{
	name: "extrapolate", pointers: "dst now before constants", integers: "n",
	body: func(b *builder) {
		dst, now, before, constants := b.arg("dst"), b.arg("now"), b.arg("before"), b.arg("constants")
		momentum, keep, x, step, floor := b.constant(constants, 0), b.constant(constants, 1), b.vec(), b.vec(), b.vec()
		b.eachGroup([]gpr{dst, now, before}, func(offset int) {
			b.load(x, at(now, offset))
			b.load(step, at(before, offset))
			b.store(at(before, offset), x)
			b.apply(sub, step, x, step)
			b.apply(mul, floor, x, keep)
			b.fma(x, step, momentum)
			b.apply(maximum, x, x, floor)
			b.store(at(dst, offset), x)
		})
	},
}

var rescale = kernel{
	name: "rescale", pointers: "dst src numerator denominator constants", integers: "n",
	body: func(b *builder) {
		dst, src, numerator, denominator := b.arg("dst"), b.arg("src"), b.arg("numerator"), b.arg("denominator")
		floor, x, y := b.constant(b.arg("constants"), 0), b.vec(), b.vec()
		b.eachGroup([]gpr{dst, src, numerator, denominator}, func(offset int) {
			b.load(x, at(numerator, offset))
			b.load(y, at(denominator, offset))
			b.apply(div, x, x, y)
			b.load(y, at(src, offset))
			b.apply(mul, x, x, y)
			b.apply(maximum, x, x, floor)
			b.store(at(dst, offset), x)
		})
	},
}

var ratio = kernel{
	name: "ratio", pointers: "y x constants", integers: "n",
	body: func(b *builder) {
		y, x := b.arg("y"), b.arg("x")
		floor, top, bottom := b.constant(b.arg("constants"), 0), b.vec(), b.vec()
		b.eachGroup([]gpr{y, x}, func(offset int) {
			b.load(top, at(x, offset))
			b.load(bottom, at(y, offset))
			b.apply(maximum, bottom, bottom, floor)
			b.apply(div, top, top, bottom)
			b.store(at(y, offset), top)
		})
	},
}

var dot = kernel{
	name: "dot", pointers: "x y", integers: "n", returnsSum: true,
	body: func(b *builder) {
		x, y := b.arg("x"), b.arg("y")
		sums, v := b.span(groupBytes), b.vec()
		b.zero(sums...)
		b.eachGroup([]gpr{x, y}, func(offset int) {
			b.load(v, at(x, offset))
			b.fmaFrom(sums[offset/b.width], v, at(y, offset))
		})
		for _, sum := range sums[1:] {
			b.apply(add, sums[0], sums[0], sum)
		}
		b.returnSum(sums[0], v)
	},
}

// sumLog splits y into m 2^e with m within a factor sqrt(2) of one, and takes
// log m = 2 atanh((m-1)/(m+1)) from its series.
var sumLog = kernel{
	name: "sumLog", pointers: "x y constants", integers: "n", returnsSum: true, singleOnly: true,
	body: func(b *builder) {
		x, y, constants := b.arg("x"), b.arg("y"), b.arg("constants")
		rootHalf, one, ln2 := b.constant(constants, 0), b.constant(constants, 1), b.constant(constants, 2)
		var series [4]vec
		for i := range series {
			series[i] = b.constant(constants, 3+i)
		}
		sum, m, e, t, square := b.vec(), b.vec(), b.vec(), b.vec(), b.vec()
		b.zero(sum)
		b.eachGroup([]gpr{x, y}, func(offset int) {
			b.load(m, at(y, offset))
			b.apply(intSub, e, m, rootHalf)
			b.shiftRight(e, e, 23)
			b.shiftLeft(t, e, 23)
			b.apply(intSub, m, m, t)
			b.intToFloat(e, e)
			b.apply(add, t, m, one)
			b.apply(sub, m, m, one)
			b.apply(div, m, m, t)
			b.apply(mul, square, m, m)
			b.apply(mul, e, e, ln2)
			for i, coefficient := range series {
				if i > 0 {
					b.apply(mul, m, m, square)
				}
				b.fma(e, m, coefficient)
			}
			b.fmaFrom(sum, e, at(x, offset))
		})
		b.returnSum(sum, t)
	},
}
