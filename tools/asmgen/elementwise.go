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

var multiplyAbove = kernel{
	name: "multiplyAbove", pointers: "dst x y floor", integers: "n",
	body: func(b *builder) {
		dst, x, y, floor := b.arg("dst"), b.arg("x"), b.arg("y"), b.arg("floor")
		result, v := b.vec(), b.vec()
		b.eachGroup([]gpr{dst, x, y, floor}, func(offset int) {
			b.load(result, at(x, offset))
			b.load(v, at(y, offset))
			b.apply(mul, result, result, v)
			b.load(v, at(floor, offset))
			b.apply(maximum, result, result, v)
			b.store(at(dst, offset), result)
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
