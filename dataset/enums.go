package dataset

import "github.com/nmfkit/nmfkit/internal/enum"

// Format is a kind of file. Any of them may be compressed with gzip.
type Format int

// The formats.
const (
	AutoFormat Format = iota
	CSV               // with any separator
	JSONLines         // or an array of objects
	XLSX
	Parquet
	MatrixMarket
	NPZ       // from scipy.sparse.save_npz
	PlainText // one document a line
)

var formatNames = enum.Names[Format]{"auto", "csv", "jsonl", "xlsx", "parquet", "mtx", "npz", "text"}

func (f Format) String() string { return formatNames.String(f) }

// MarshalText spells f.
func (f Format) MarshalText() ([]byte, error) { return []byte(f.String()), nil }

// UnmarshalText reads "auto", "csv", "jsonl", "xlsx", "parquet", "mtx", "npz" or "text".
func (f *Format) UnmarshalText(text []byte) error { return formatNames.Parse(f, text) }

// Layout is what the rows of a table stand for.
type Layout int

// The layouts.
const (
	AutoLayout Layout = iota
	TextLayout        // a document, with its text
	WideLayout        // a document, with a column for each term
	LongLayout        // a document, a term and a value
	EdgeLayout        // a source, a target and perhaps a time and a weight
)

var layoutNames = enum.Names[Layout]{"auto", "texts", "wide", "long", "edges"}

func (l Layout) String() string { return layoutNames.String(l) }

// MarshalText spells l.
func (l Layout) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText reads "auto", "texts", "wide", "long" or "edges".
func (l *Layout) UnmarshalText(text []byte) error { return layoutNames.Parse(l, text) }

// Decimal is the mark between the whole part of a number and its fraction.
type Decimal int

// The decimal marks.
const (
	AutoDecimal  Decimal = iota // as the numbers show
	DecimalPoint                // 1,234.5
	DecimalComma                // 1.234,5
)

var decimalNames = enum.Names[Decimal]{"auto", "point", "comma"}

func (d Decimal) String() string { return decimalNames.String(d) }

// MarshalText spells d.
func (d Decimal) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads "auto", "point" or "comma".
func (d *Decimal) UnmarshalText(text []byte) error { return decimalNames.Parse(d, text) }

// Blank is what an empty cell means among numbers.
type Blank int

// The meanings of a blank.
const (
	AutoBlank Blank = iota // an error, since it could be either
	BlankZero
	BlankMissing
)

var blankNames = enum.Names[Blank]{"auto", "zero", "missing"}

func (b Blank) String() string { return blankNames.String(b) }

// MarshalText spells b.
func (b Blank) MarshalText() ([]byte, error) { return []byte(b.String()), nil }

// UnmarshalText reads "auto", "zero" or "missing".
func (b *Blank) UnmarshalText(text []byte) error { return blankNames.Parse(b, text) }

// DateOrder says how to read a date such as 03/04/2020.
type DateOrder int

// The orders.
const (
	AutoDateOrder DateOrder = iota // as the other dates show
	DayFirst
	MonthFirst
)

var dateOrderNames = enum.Names[DateOrder]{"auto", "dmy", "mdy"}

func (d DateOrder) String() string { return dateOrderNames.String(d) }

// MarshalText spells d.
func (d DateOrder) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads "auto", "dmy" or "mdy".
func (d *DateOrder) UnmarshalText(text []byte) error { return dateOrderNames.Parse(d, text) }
