package main

import "fmt"

const (
	stripBytes = 32  // rows are whole strips wide
	rowStrips  = 12  // the widest row that gather and dots hold in registers
	tileRows   = 4   // rows per tile of multiply
	sweepBytes = 256 // one topic's values in a block of sweep
	groupBytes = 64  // the unit of length of element-wise kernels
	pipeline   = 8   // independent sums that keep the multiply-add units busy
)

// target is an instruction set at one precision.
type target struct {
	name      string
	width     int // bytes in a vector register
	registers int
	size      int // bytes in a number
}

// tileStrips is the widest tile of multiply whose sums, one row of b and one number of a fit in registers.
func (t target) tileStrips() int {
	return min((t.registers-1)/(tileRows+1)*t.width/stripBytes, 8)
}

// gpr is a general register; zero is none.
type gpr int

// vec is a vector register, used at the given width in bytes.
type vec struct{ n, width int }

// as returns the same register at the width of other.
func (v vec) as(other vec) vec { return vec{v.n, other.width} }

// address is base + index*scale + offset.
type address struct {
	base, index   gpr
	scale, offset int
}

func at(base gpr, offset int) address { return address{base: base, offset: offset} }

// op is a lane-wise operation on two vectors. The bit and integer ones treat lanes as 32 bits.
type op int

const (
	add op = iota
	sub
	mul
	div
	maximum
	minimum
	bitAnd
	bitOr
	bitXor
	intAdd
	intSub
)

// machine is what a kernel may ask of an instruction set. Destinations come first.
type machine interface {
	param(dst gpr, name string)
	set(dst gpr, n int)
	move(dst, src gpr)
	addInt(dst gpr, n int)
	addReg(dst, src gpr)
	subReg(dst, src gpr)
	mulReg(dst, src gpr)
	loadInt(dst gpr, src address)
	loadInt32(dst gpr, src address)

	label(name string)
	jump(label string)
	jumpIfLess(a, b gpr, label string)
	jumpIfAtLeast(a gpr, n int, label string)

	prefetch(src address)
	load(dst vec, src address)
	store(dst address, src vec)
	broadcast(dst vec, src address)
	apply(o op, dst, a, b vec)
	fma(sum, a, b vec)
	fmaFrom(sum, a vec, b address)
	horner(sum, x, term vec) // sum = sum x + term
	shiftLeft(dst, src vec, bits int)
	shiftRight(dst, src vec, bits int) // keeps the sign, and treats lanes as 32 bits

	// halve adds the halves of v and returns the narrower register.
	halve(v, scratch vec) vec
	// addSumTo adds the sum of v's lanes to the number at dst, and destroys v.
	addSumTo(dst address, v, scratch vec)
	// returnSum makes the sum of v's lanes the result.
	returnSum(v, scratch vec)
	// transposeTile transposes 8 by 8 single-precision numbers. It may use any vector register.
	transposeTile(dst, dstStride, src, srcStride, scratch gpr)
}

// builder adds register allocation and structured control flow to a machine.
type builder struct {
	machine
	target
	gprs, vecs, labels int
}

func (b *builder) gpr() gpr {
	b.gprs++
	return gpr(b.gprs)
}

// arg loads a parameter into a new register.
func (b *builder) arg(name string) gpr {
	r := b.gpr()
	b.param(r, name)
	return r
}

func (b *builder) vec() vec {
	if b.vecs == b.registers {
		panic("out of vector registers for " + b.name)
	}
	b.vecs++
	return vec{b.vecs - 1, b.width}
}

// constant broadcasts the i-th number of a table into a new register.
func (b *builder) constant(table gpr, i int) vec {
	v := b.vec()
	b.broadcast(v, at(table, i*b.size))
	return v
}

// span allocates registers for a run of bytes. Register i holds those from
// i*b.width on; with AVX-512 the last may be half as wide.
func (b *builder) span(bytes int) []vec {
	var span []vec
	for ; bytes > 0; bytes -= b.width {
		span = append(span, vec{b.vec().n, min(bytes, b.width)})
	}
	return span
}

func (b *builder) zero(span ...vec) {
	for _, v := range span {
		b.apply(bitXor, v, v, v)
	}
}

func (b *builder) loadSpan(span []vec, src gpr) {
	for i, v := range span {
		b.load(v, at(src, i*b.width))
	}
}

func (b *builder) storeSpan(dst gpr, span []vec) {
	for i, v := range span {
		b.store(at(dst, i*b.width), v)
	}
}

// addScaled adds factor times the numbers at src+offset to a span.
func (b *builder) addScaled(span []vec, factor vec, src gpr, offset int) {
	for i, v := range span {
		b.fmaFrom(v, factor.as(v), at(src, offset+i*b.width))
	}
}

func (b *builder) addSpan(dst, src []vec) {
	for i, v := range dst {
		b.apply(add, v, v, src[i])
	}
}

func (b *builder) newLabel(stem string) string {
	b.labels++
	return fmt.Sprintf("%s%d", stem, b.labels)
}

func (b *builder) loop(body func(), again func(top string)) {
	top, test := b.newLabel("loop"), b.newLabel("test")
	b.jump(test)
	b.label(top)
	body()
	b.label(test)
	again(top)
}

// whileLess runs body, which must advance i, while i < end.
func (b *builder) whileLess(i, end gpr, body func()) {
	b.loop(body, func(top string) { b.jumpIfLess(i, end, top) })
}

// countDown runs body and takes step off count, while a whole step is left.
func (b *builder) countDown(count gpr, step int, body func()) {
	b.loop(func() {
		body()
		b.addInt(count, -step)
	}, func(top string) { b.jumpIfAtLeast(count, step, top) })
}

// ifPositive runs then if the named parameter is above zero, else otherwise.
func (b *builder) ifPositive(name string, scratch gpr, then, otherwise func()) {
	positive, done := b.newLabel("then"), b.newLabel("done")
	b.param(scratch, name)
	b.jumpIfAtLeast(scratch, 1, positive)
	otherwise()
	b.jump(done)
	b.label(positive)
	then()
	b.label(done)
}

// byStrips emits body once for each row width up to most, and runs the one that the strips parameter names.
func (b *builder) byStrips(most int, scratch gpr, body func(bytes int)) {
	b.param(scratch, "strips")
	for strips := most; strips > 1; strips-- {
		b.jumpIfAtLeast(scratch, strips, fmt.Sprint("strips", strips))
	}
	for strips := 1; strips <= most; strips++ {
		if strips > 1 {
			b.label(fmt.Sprint("strips", strips))
		}
		b.vecs = 0
		body(strips * stripBytes)
		b.jump("finish")
	}
	b.label("finish")
}

// eachGroup runs body on each vector of the first n numbers of some arrays, n
// being the parameter of that name. body's offset is relative to the arrays' registers.
func (b *builder) eachGroup(arrays []gpr, body func(offset int)) {
	b.countDown(b.arg("n"), groupBytes/b.size, func() {
		for offset := 0; offset < groupBytes; offset += b.width {
			body(offset)
		}
		for _, array := range arrays {
			b.addInt(array, groupBytes)
		}
	})
}
