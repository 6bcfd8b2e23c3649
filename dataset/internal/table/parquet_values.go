package table

import (
	"encoding/hex"
	"math/big"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

func speller(t parquet.Type) func(parquet.Value) string {
	if t.LogicalType() == nil {
		return spellPlain
	}
	switch logical := t.LogicalType().Value.(type) {
	case *format.DateType:
		return func(v parquet.Value) string { return time.Unix(86400*int64(v.Int32()), 0).UTC().Format(time.DateOnly) }
	case *format.TimestampType:
		unit := logical.Unit.Value.Duration()
		perSecond := int64(time.Second / unit)
		return func(v parquet.Value) string {
			return spellInstant(v.Int64()/perSecond, v.Int64()%perSecond*unit.Nanoseconds())
		}
	case *format.DecimalType:
		return func(v parquet.Value) string { return unscaled(v) + "e" + strconv.Itoa(-int(logical.Scale)) }
	case *format.IntType:
		if !logical.IsSigned {
			return func(v parquet.Value) string { return strconv.FormatUint(v.Uint64()&(1<<logical.BitWidth-1), 10) }
		}
	}
	return spellPlain
}

func spellInstant(seconds, nanoseconds int64) string {
	return time.Unix(seconds, nanoseconds).UTC().Format(time.RFC3339Nano)
}

// unscaled returns the digits of a decimal.
func unscaled(v parquet.Value) string {
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		return v.String()
	}
	digits := v.ByteArray() // big-endian two's complement
	n := new(big.Int).SetBytes(digits)
	if len(digits) > 0 && digits[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
	}
	return n.String()
}

func spellPlain(v parquet.Value) string {
	switch v.Kind() {
	case parquet.Int32:
		return strconv.Itoa(int(v.Int32()))
	case parquet.Int64:
		return strconv.FormatInt(v.Int64(), 10)
	case parquet.Float:
		return spellFloat(float64(v.Float()), 32)
	case parquet.Double:
		return spellFloat(v.Double(), 64)
	case parquet.Int96: // Spark's timestamp: nanoseconds, then the Julian day
		const unixEpoch = 2440588
		parts := v.Int96()
		return spellInstant(86400*(int64(parts[2])-unixEpoch), int64(parts[1])<<32|int64(parts[0]))
	case parquet.ByteArray, parquet.FixedLenByteArray:
		if !utf8.Valid(v.ByteArray()) {
			return hex.EncodeToString(v.ByteArray())
		}
		return string(v.ByteArray())
	default:
		return v.String()
	}
}
