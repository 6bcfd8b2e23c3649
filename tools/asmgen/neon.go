package main

import (
	"bytes"
	"fmt"
	"math/bits"
	"slices"
)

// neon emits Arm assembly as text, since avo covers x86 only. Go's assembler
// lacks most vector arithmetic, so those instructions are written as words.
type neon struct {
	text   bytes.Buffer
	params []string
	size   int
}

const neonAddress = "R0" // for addresses that an instruction cannot form itself

var neonLoaded = vec{31, 16} // for operands in memory

func (n *neon) emit(format string, args ...any) { fmt.Fprintf(&n.text, "\t"+format+"\n", args...) }

func (n *neon) begin(symbol string, k kernel, t target) {
	n.params, n.size = k.params(), t.size
	frame := 8 * len(n.params)
	if k.returnsSum {
		frame += 8
	}
	fmt.Fprintf(&n.text, "\n// func %s%s\nTEXT ·%[1]s(SB), NOSPLIT, $0-%[3]d\n", symbol, k.signature(), frame)
}

func (n *neon) end() { n.emit("RET") }

func (n *neon) assembly() ([]byte, error) {
	return append([]byte("#include \"textflag.h\"\n"), n.text.Bytes()...), nil
}

func (n *neon) param(dst gpr, name string) {
	n.emit("MOVD %s+%d(FP), R%d", name, 8*slices.Index(n.params, name), dst)
}

func (n *neon) set(dst gpr, v int)    { n.emit("MOVD $%d, R%d", v, dst) }
func (n *neon) move(dst, src gpr)     { n.emit("MOVD R%d, R%d", src, dst) }
func (n *neon) addInt(dst gpr, v int) { n.emit("ADD $%d, R%d", v, dst) }
func (n *neon) addReg(dst, src gpr)   { n.emit("ADD R%d, R%d", src, dst) }
func (n *neon) subReg(dst, src gpr)   { n.emit("SUB R%d, R%d", src, dst) }
func (n *neon) mulReg(dst, src gpr)   { n.emit("MUL R%d, R%d", src, dst) }
func (n *neon) label(name string)     { fmt.Fprintf(&n.text, "\n%s:\n", name) }
func (n *neon) jump(label string)     { n.emit("B %s", label) }

// base returns a register that holds a without its offset.
func (n *neon) base(a address) string {
	if a.index == 0 {
		return fmt.Sprint("R", a.base)
	}
	n.emit("ADD R%d<<%d, R%d, %s", a.index, bits.TrailingZeros(uint(a.scale)), a.base, neonAddress)
	return neonAddress
}

func (n *neon) operand(a address) string { return fmt.Sprintf("%d(%s)", a.offset, n.base(a)) }

func (n *neon) loadInt(dst gpr, src address)   { n.emit("MOVD %s, R%d", n.operand(src), dst) }
func (n *neon) loadInt32(dst gpr, src address) { n.emit("MOVW %s, R%d", n.operand(src), dst) }
func (n *neon) prefetch(src address)           { n.emit("PRFM %s, PLDL1KEEP", n.operand(src)) }
func (n *neon) load(dst vec, src address)      { n.emit("FMOVQ %s, F%d", n.operand(src), dst.n) }
func (n *neon) store(dst address, src vec)     { n.emit("FMOVQ F%d, %s", src.n, n.operand(dst)) }

func (n *neon) jumpIfLess(a, b gpr, label string) {
	n.emit("CMP R%d, R%d", b, a)
	n.emit("BLT %s", label)
}

func (n *neon) jumpIfAtLeast(a gpr, v int, label string) {
	n.emit("CMP $%d, R%d", v, a)
	n.emit("BGE %s", label)
}

// precision returns the letter of a scalar and the arrangement of a vector.
func (n *neon) precision() (letter, lanes string) {
	if n.size == 4 {
		return "S", "S4"
	}
	return "D", "D2"
}

func (n *neon) broadcast(dst vec, src address) {
	base := n.base(src)
	if src.offset != 0 {
		n.emit("ADD $%d, %s, %s", src.offset, base, neonAddress)
		base = neonAddress
	}
	_, lanes := n.precision()
	n.emit("VLD1R (%s), [V%d.%s]", base, dst.n, lanes)
}

// encoding is an instruction on four 32-bit lanes, with its registers zero.
type encoding struct {
	name     string
	word     int
	floating bool // bit 22 then selects two 64-bit lanes
}

var neonOps = map[op]encoding{
	add: {"FADD", 0x4e20d400, true}, sub: {"FSUB", 0x4ea0d400, true}, mul: {"FMUL", 0x6e20dc00, true}, div: {"FDIV", 0x6e20fc00, true},
	maximum: {"FMAX", 0x4e20f400, true}, minimum: {"FMIN", 0x4ea0f400, true},
	bitAnd: {"AND", 0x4e201c00, false}, bitOr: {"ORR", 0x4ea01c00, false}, bitXor: {"EOR", 0x6e201c00, false},
	intAdd: {"ADD", 0x4ea08400, false}, intSub: {"SUB", 0x6ea08400, false},
}

// word emits an instruction whose registers are a destination and one or two sources.
func (n *neon) word(e encoding, registers ...vec) {
	if e.floating && n.size == 8 {
		e.word |= 1 << 22
	}
	for i, v := range registers {
		e.word |= v.n << []int{0, 5, 16}[i]
		e.name += fmt.Sprint(" v", v.n)
	}
	n.emit("WORD $%#08x // %s", e.word, e.name)
}

func (n *neon) apply(o op, dst, a, b vec) { n.word(neonOps[o], dst, a, b) }

func (n *neon) fma(sum, a, b vec) {
	_, lanes := n.precision()
	n.emit("VFMLA V%d.%s, V%d.%[2]s, V%[4]d.%[2]s", b.n, lanes, a.n, sum.n)
}

func (n *neon) fmaFrom(sum, a vec, b address) {
	n.load(neonLoaded, b)
	n.fma(sum, a, neonLoaded)
}

func (n *neon) horner(sum, x, term vec) {
	n.apply(bitOr, neonLoaded, term, term)
	n.fma(neonLoaded, sum, x)
	n.apply(bitOr, sum, neonLoaded, neonLoaded)
}

func (n *neon) shiftLeft(dst, src vec, bits int) {
	_, lanes := n.precision()
	n.emit("VSHL $%d, V%d.%s, V%d.%[3]s", bits, src.n, lanes, dst.n)
}

func (n *neon) shiftRight(dst, src vec, bits int) {
	n.word(encoding{name: fmt.Sprint("SSHR #", bits), word: 0x4f000400 | (64-bits)<<16}, dst, src)
}

func (n *neon) halve(vec, vec) vec { panic("NEON registers have one width") }

func (n *neon) sum(v vec) {
	for lanes := 16 / n.size; lanes > 1; lanes /= 2 {
		n.word(encoding{"FADDP", 0x6e20d400, true}, v, v, v)
	}
}

func (n *neon) addSumTo(dst address, v, scratch vec) {
	n.sum(v)
	letter, _ := n.precision()
	to := n.operand(dst)
	n.emit("FMOV%s %s, F%d", letter, to, scratch.n)
	n.emit("FADD%s F%d, F%d", letter, scratch.n, v.n)
	n.emit("FMOV%s F%d, %s", letter, v.n, to)
}

func (n *neon) returnSum(v, _ vec) {
	n.sum(v)
	if n.size == 4 {
		n.emit("FCVTSD F%d, F%[1]d", v.n)
	}
	n.emit("FMOVD F%d, ret+%d(FP)", v.n, 8*len(n.params))
}

func (n *neon) transposeTile(dst, dstStride, src, srcStride, p gpr) {
	// Register r takes columns 0-3 of row r, register r+8 its columns 4-7.
	n.move(p, src)
	for r := range 8 {
		n.load(vec{r, 16}, at(p, 0))
		n.load(vec{r + 8, 16}, at(p, 16))
		n.addReg(p, srcStride)
	}
	zip := func(half int, lanes string, dst, a, b int) {
		n.emit("VZIP%d V%d.%s, V%d.%[3]s, V%[5]d.%[3]s", half+1, b, lanes, a, dst)
	}
	for first := 0; first < 16; first += 4 {
		for half := range 2 {
			zip(half, "S4", 16+half, first, first+1)
			zip(half, "S4", 18+half, first+2, first+3)
		}
		for column := range 4 {
			zip(column%2, "D2", first+column, 16+column/2, 18+column/2)
		}
	}
	n.move(p, dst)
	for column := range 8 {
		first := column%4 + column/4*8
		n.store(at(p, 0), vec{first, 16})
		n.store(at(p, 16), vec{first + 4, 16})
		n.addReg(p, dstStride)
	}
}
