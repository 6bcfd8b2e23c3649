//go:build !purego

package simd

// supported lists the instruction sets of this processor. Go requires NEON on arm64.
func supported() []*instructionSet { return []*instructionSet{&neon} }
