package assemble

import (
	"fmt"
	"math"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Limits on a matrix.
const (
	MaxDimension = 200_000_000
	MaxNonZeros  = math.MaxInt32 // in memory; blocks on disk have no limit

	// Names cost memory even where there are no entries, so a file may claim
	// freeDimension rows or columns, and dimensionPerEntry more for each entry.
	freeDimension     = 5_000_000
	dimensionPerEntry = 100
)

// CheckDims refuses dimensions past the limit.
func CheckDims(rows, cols int) error {
	switch {
	case rows < 0 || cols < 0:
		return fmt.Errorf("a matrix cannot have %d rows and %d columns", rows, cols)
	case max(rows, cols) > MaxDimension:
		return fmt.Errorf("%d x %d is past the limit of %d rows or columns: check the sizes, or use a sample", rows, cols, MaxDimension)
	}
	return nil
}

// CheckClaim refuses the sizes in a file's header if they are absurd.
func CheckClaim(rows, cols, entries int) error {
	if err := CheckDims(rows, cols); err != nil {
		return err
	}
	if entries < 0 || (max(rows, cols)-freeDimension)/dimensionPerEntry > entries {
		return fmt.Errorf("%d x %d with only %d entries is past the limit on empty rows and columns: check the sizes, or drop the empty ones", rows, cols, entries)
	}
	return nil
}

// CheckFits refuses a matrix that cannot be held in memory.
func CheckFits(rows, cols, entries int) error {
	if entries > MaxNonZeros {
		return fmt.Errorf("%d entries are past the limit of %d in memory: check the sizes, or read in blocks (--stream)", entries, MaxNonZeros)
	}
	const bytesPerEntry, bytesPerName = 12, 40
	return CheckMemory(bytesPerEntry*int64(entries) + bytesPerName*int64(rows+cols))
}

// CheckMemory refuses input that needs more bytes than the machine or container has.
func CheckMemory(need int64) error {
	const trivial = 64 << 20
	if need > trivial && uint64(need) > totalMemory() {
		return fmt.Errorf("the input needs at least %.1f GB and this machine has %.1f GB: read it in blocks (--stream), or use a sample", float64(need)/1e9, float64(totalMemory())/1e9)
	}
	return nil
}

var totalMemory = sync.OnceValue(func() uint64 {
	total := uint64(math.MaxUint64)
	for _, provider := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if limit, err := provider(); err == nil {
			total = min(total, limit)
		}
	}
	return total
})
