package main

import (
	"bytes"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
)

// x86 emits AVX2 and AVX-512 through avo.
type x86 struct {
	ctx  *build.Context
	size int
}

func newX86() *x86 { return &x86{ctx: build.NewContext()} }

func (x *x86) begin(symbol string, k kernel, t target) {
	x.size = t.size
	x.ctx.Function(symbol)
	x.ctx.Attributes(attr.NOSPLIT)
	x.ctx.SignatureExpr("func" + k.signature())
}

func (x *x86) end() {
	x.ctx.VZEROUPPER()
	x.ctx.RET()
}

func (x *x86) assembly() ([]byte, error) {
	file, err := x.ctx.Result()
	if err != nil {
		return nil, err
	}
	if err := pass.Compile.Execute(file); err != nil {
		return nil, err
	}
	text, err := printer.NewGoAsm(printer.Config{}).Print(file)
	_, text, _ = bytes.Cut(text, []byte("\n\n")) // generate writes the header
	return text, err
}

var x86General = []reg.Register{nil, reg.RAX, reg.RBX, reg.RCX, reg.RDX, reg.RSI, reg.RDI, reg.R8, reg.R9, reg.R10, reg.R11, reg.R12, reg.R13, reg.R14, reg.R15}

func (r gpr) x86() reg.Register { return x86General[r] }

func (v vec) x86() reg.Register {
	spec := map[int]reg.Spec{16: reg.S128, 32: reg.S256, 64: reg.S512}[v.width]
	return reg.Vector.Lookup(reg.Index(v.n), spec)
}

func (a address) x86() operand.Mem {
	return operand.Mem{Base: a.base.x86(), Index: a.index.x86(), Scale: uint8(a.scale), Disp: a.offset}
}

type instruction func(...operand.Op)

func (x *x86) byPrecision(single, double instruction) instruction {
	if x.size == 4 {
		return single
	}
	return double
}

func (x *x86) param(dst gpr, name string)     { x.ctx.Load(x.ctx.Param(name), dst.x86()) }
func (x *x86) set(dst gpr, n int)             { x.ctx.MOVQ(operand.I32(n), dst.x86()) }
func (x *x86) move(dst, src gpr)              { x.ctx.MOVQ(src.x86(), dst.x86()) }
func (x *x86) addInt(dst gpr, n int)          { x.ctx.ADDQ(operand.I32(n), dst.x86()) }
func (x *x86) addReg(dst, src gpr)            { x.ctx.ADDQ(src.x86(), dst.x86()) }
func (x *x86) subReg(dst, src gpr)            { x.ctx.SUBQ(src.x86(), dst.x86()) }
func (x *x86) mulReg(dst, src gpr)            { x.ctx.IMULQ(src.x86(), dst.x86()) }
func (x *x86) loadInt(dst gpr, src address)   { x.ctx.MOVQ(src.x86(), dst.x86()) }
func (x *x86) loadInt32(dst gpr, src address) { x.ctx.MOVLQSX(src.x86(), dst.x86()) }
func (x *x86) label(name string)              { x.ctx.Label(name) }
func (x *x86) jump(label string)              { x.ctx.JMP(operand.LabelRef(label)) }

func (x *x86) jumpIfLess(a, b gpr, label string) {
	x.ctx.CMPQ(a.x86(), b.x86())
	x.ctx.JLT(operand.LabelRef(label))
}

func (x *x86) jumpIfAtLeast(a gpr, n int, label string) {
	x.ctx.CMPQ(a.x86(), operand.I32(n))
	x.ctx.JGE(operand.LabelRef(label))
}

func (x *x86) prefetch(src address)       { x.ctx.PREFETCHT0(src.x86()) }
func (x *x86) load(dst vec, src address)  { x.ctx.VMOVUPS(src.x86(), dst.x86()) }
func (x *x86) store(dst address, src vec) { x.ctx.VMOVUPS(src.x86(), dst.x86()) }

func (x *x86) broadcast(dst vec, src address) {
	x.byPrecision(x.ctx.VBROADCASTSS, x.ctx.VBROADCASTSD)(src.x86(), dst.x86())
}

func (x *x86) apply(o op, dst, a, b vec) {
	c := x.ctx
	forms := map[op][2]instruction{
		add: {c.VADDPS, c.VADDPD}, sub: {c.VSUBPS, c.VSUBPD}, mul: {c.VMULPS, c.VMULPD}, div: {c.VDIVPS, c.VDIVPD},
		maximum: {c.VMAXPS, c.VMAXPD}, minimum: {c.VMINPS, c.VMINPD},
		bitAnd: {c.VANDPS, c.VANDPS}, bitOr: {c.VORPS, c.VORPS}, bitXor: {c.VXORPS, c.VXORPS},
		intAdd: {c.VPADDD, c.VPADDD}, intSub: {c.VPSUBD, c.VPSUBD},
	}[o]
	x.byPrecision(forms[0], forms[1])(b.x86(), a.x86(), dst.x86())
}

func (x *x86) fma(sum, a, b vec) {
	x.byPrecision(x.ctx.VFMADD231PS, x.ctx.VFMADD231PD)(b.x86(), a.x86(), sum.x86())
}

func (x *x86) fmaFrom(sum, a vec, b address) {
	x.byPrecision(x.ctx.VFMADD231PS, x.ctx.VFMADD231PD)(b.x86(), a.x86(), sum.x86())
}

func (x *x86) horner(sum, by, term vec) {
	x.byPrecision(x.ctx.VFMADD213PS, x.ctx.VFMADD213PD)(term.x86(), by.x86(), sum.x86())
}

func (x *x86) shiftLeft(dst, src vec, bits int) {
	x.byPrecision(x.ctx.VPSLLD, x.ctx.VPSLLQ)(operand.U8(bits), src.x86(), dst.x86())
}

func (x *x86) shiftRight(dst, src vec, bits int) {
	x.ctx.VPSRAD(operand.U8(bits), src.x86(), dst.x86())
}

func (x *x86) halve(v, scratch vec) vec {
	half := vec{v.n, v.width / 2}
	scratch = scratch.as(half)
	if v.width == 64 {
		x.ctx.VEXTRACTF64X4(operand.U8(1), v.x86(), scratch.x86())
	} else {
		x.ctx.VEXTRACTF128(operand.U8(1), v.x86(), scratch.x86())
	}
	x.apply(add, half, half, scratch)
	return half
}

// sum leaves the sum of v's lanes in the first lane of the register it returns.
func (x *x86) sum(v, scratch vec) reg.Register {
	for v.width > 16 {
		v = x.halve(v, scratch)
	}
	scratch = scratch.as(v)
	x.ctx.VUNPCKHPD(v.x86(), v.x86(), scratch.x86())
	x.apply(add, v, v, scratch)
	if x.size == 4 {
		x.ctx.VMOVSHDUP(v.x86(), scratch.x86())
		x.apply(add, v, v, scratch)
	}
	return v.x86()
}

func (x *x86) addSumTo(dst address, v, scratch vec) {
	sum := x.sum(v, scratch)
	x.byPrecision(x.ctx.VADDSS, x.ctx.VADDSD)(dst.x86(), sum, sum)
	x.byPrecision(x.ctx.VMOVSS, x.ctx.VMOVSD)(sum, dst.x86())
}

func (x *x86) returnSum(v, scratch vec) {
	sum := x.sum(v, scratch)
	if x.size == 4 {
		x.ctx.VCVTSS2SD(sum, sum, sum)
	}
	x.ctx.VZEROUPPER() // the store below is an SSE instruction
	x.ctx.Store(sum, x.ctx.ReturnIndex(0))
}

func (x *x86) transposeTile(dst, dstStride, src, srcStride, p gpr) {
	y := func(n int) reg.Register { return vec{n, 32}.x86() }
	// Register r takes columns 0-3 of rows r and r+4, register r+4 their columns 4-7.
	// That leaves four 4 by 4 transposes, which need no shuffle across lanes.
	x.move(p, src)
	for r := range 8 {
		for half := range 2 {
			n, from := r%4+4*half, at(p, 16*half)
			if r < 4 {
				x.load(vec{n, 16}, from)
			} else {
				x.ctx.VINSERTF128(operand.U8(1), from.x86(), y(n), y(n))
			}
		}
		x.addReg(p, srcStride)
	}
	x.move(p, dst)
	for n := 0; n < 8; n += 4 {
		x.ctx.VUNPCKLPS(y(n+1), y(n), y(8))
		x.ctx.VUNPCKHPS(y(n+1), y(n), y(9))
		x.ctx.VUNPCKLPS(y(n+3), y(n+2), y(10))
		x.ctx.VUNPCKHPS(y(n+3), y(n+2), y(11))
		for column := range 4 {
			[]instruction{x.ctx.VUNPCKLPD, x.ctx.VUNPCKHPD}[column%2](y(10+column/2), y(8+column/2), y(12))
			x.store(at(p, 0), vec{12, 32})
			x.addReg(p, dstStride)
		}
	}
}
