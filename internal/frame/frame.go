// Package frame builds Gota dataframes without Gota's type guessing, and writes
// tables as CSV that is exact and safe to open in a spreadsheet.
package frame

import (
	"slices"

	"github.com/go-gota/gota/series"
)

// Strings returns a column of text in which no value counts as missing.
func Strings(name string, values []string) series.Series {
	column := series.New(values, series.String, name)
	if slices.Contains(values, "NaN") {
		// Gota flags the text NaN as missing, except when it copies another column.
		return series.New(column, series.String, name)
	}
	return column
}

// Ints returns a column of whole numbers.
func Ints(name string, values []int) series.Series { return series.New(values, series.Int, name) }

// Floats returns a column of numbers, in which NaN is missing.
func Floats(name string, values []float64) series.Series {
	return series.New(values, series.Float, name)
}

// Of returns the column that holds one field of each record.
func Of[R any, V string | int | float64](name string, records []R, field func(R) V) series.Series {
	values := make([]V, len(records))
	for i, record := range records {
		values[i] = field(record)
	}
	switch values := any(values).(type) {
	case []string:
		return Strings(name, values)
	case []int:
		return Ints(name, values)
	default:
		return series.New(values, series.Float, name)
	}
}
