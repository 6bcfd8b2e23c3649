//go:build !purego

package simd

import "golang.org/x/sys/cpu"

// supported lists the instruction sets of this processor, fastest first.
// GODEBUG=cpu.avx512f=off hides AVX-512.
func supported() []*instructionSet {
	var sets []*instructionSet
	if x := &cpu.X86; x.HasAVX2 && x.HasFMA {
		if x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512VL {
			sets = append(sets, &avx512)
		}
		sets = append(sets, &avx2)
	}
	return sets
}
