package table

import (
	"encoding/hex"
	"errors"
	"io"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/nmfkit/nmfkit/dataset/internal/cell"
)

// Parquet reads a Parquet file. The items of a list are joined by spaces. Close the table after use.
func Parquet(r io.ReaderAt, size int64) (t *Table, err error) {
	defer recoverDamage("Parquet file", &err)
	file, err := parquet.OpenFile(r, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, damaged("Parquet file", err)
	}
	p := &parquetRows{reader: parquet.NewGenericReader[any](file)}
	var header []string
	for _, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		if n := len(path); n > 2 && path[n-2] == "list" {
			path = path[:n-2]
		}
		header, p.spell = append(header, strings.Join(path, ".")), append(p.spell, speller(leaf.Node.Type()))
	}
	p.batch = make([]parquet.Row, 1+4096/max(1, len(header)))
	if t, err = newTable(header, "row", inBatches(p.next)); err != nil {
		_ = p.reader.Close()
		return nil, err
	}
	t.closers = append(t.closers, p.reader)
	return t, nil
}

type parquetRows struct {
	reader  *parquet.GenericReader[any]
	spell   []func(parquet.Value) string
	batch   []parquet.Row
	pending []parquet.Row
	err     error
	cells   []string
	line    int
}

func (p *parquetRows) next() (row Row, err error) {
	defer recoverDamage("Parquet file", &err)
	for len(p.pending) == 0 {
		if errors.Is(p.err, io.EOF) && int64(p.line) == p.reader.NumRows() {
			return Row{}, io.EOF
		} else if p.err != nil {
			return Row{}, damaged("Parquet file", p.err)
		}
		var n int
		n, p.err = p.reader.ReadRows(p.batch)
		p.pending = p.batch[:n]
	}
	p.cells = p.cells[:0]
	p.pending[0].Range(func(column int, values []parquet.Value) bool {
		p.cells = append(p.cells, joinValues(values, p.spell[column]))
		return true
	})
	p.pending, p.line = p.pending[1:], p.line+1
	return Row{p.cells, p.line}, nil
}

func joinValues(values []parquet.Value, spell func(parquet.Value) string) string {
	items := make([]string, 0, 1)
	for _, v := range values {
		if !v.IsNull() {
			items = append(items, spell(v))
		}
	}
	if len(items) == 0 {
		return cell.Null
	}
	return strings.Join(items, " ")
}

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
	case parquet.Float:
		return strconv.FormatFloat(float64(v.Float()), 'f', -1, 32)
	case parquet.Double:
		return strconv.FormatFloat(v.Double(), 'f', -1, 64)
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
