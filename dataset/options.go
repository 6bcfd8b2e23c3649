package dataset

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// ReadOptions settle what [Read] would otherwise work out by itself. The zero value suits most files.
//
// A column is given by its name, in any letter case, or by its number from 1.
// The name "none" says that no column has that role.
type ReadOptions struct {
	Format Format // default: from the content and the file name
	Layout Layout // default: from the columns

	Separator  string // one character, "tab" or "space"; default: detected
	Encoding   string // such as "windows-1252"; default: UTF-8, or what a byte-order mark says
	Sheet      string // name or number; default: the first with a table
	HeaderLine int    // from 1; default: the first line below any title
	NoHeader   bool   // the first row is data; default: detected

	Text           string   // the texts; several columns, separated by commas, are joined
	ID             string   // the documents' names; default: detected, or else the row numbers
	Time           string   // the dates, years or plain numbers
	Term, Value    string   // of a long table; Value is also the weight of an edge, and is 1 if absent
	Source, Target string   // of an edge list
	Metadata       []string // columns to keep as metadata even if they are numeric; other text columns are kept anyway
	Ignore         []string // columns to leave out

	Cells
	Tokens         Tokens
	StopWordsFile  string // adds to Tokens.StopWords, one a line
	VocabularyFile string // adds to Tokens.Vocabulary, one a line

	// Transpose says that the file has terms in rows and documents in columns.
	Transpose bool
	// TermsFile, IDsFile and LabelsFile name the terms, the documents and the
	// documents' groups of a Matrix Market or .npz file, one a line. For x.mtx
	// the defaults are x.terms.txt, x.docs.txt and x.labels.txt, plain or gzip, where they exist.
	TermsFile, IDsFile, LabelsFile string

	// Undirected counts each edge in both directions.
	Undirected bool
	// Period is the length of time over which a network's edges add up, and
	// becomes Labels.Period. Default: as [Labels.Timeline] chooses.
	Period Period

	// Recipe reads new input for a fitted model: texts are tokenized with its
	// settings in place of Tokens, and no term is pruned. Follow with [Recipe.Apply].
	Recipe *Recipe
}

// Cells settle how ambiguous cells are read. Where one is needed and not set, reading fails with a message that names it.
type Cells struct {
	Decimal   Decimal
	Blank     Blank
	DateOrder DateOrder
	// TimeFormat is a layout in Go's or strftime's notation, or "number", "year",
	// "spreadsheet", "unix", "unix-ms", "unix-us" or "unix-ns". Default: detected.
	TimeFormat string
	// DropUndated leaves out the rows that have no time, which are otherwise an error.
	DropUndated bool
}

func (o *ReadOptions) check() error {
	switch {
	case !formatNames.Has(o.Format) || !layoutNames.Has(o.Layout) || !decimalNames.Has(o.Decimal) || !blankNames.Has(o.Blank) || !dateOrderNames.Has(o.DateOrder):
		return errors.New("the options Format, Layout, Decimal, Blank and DateOrder take only their named constants")
	case o.HeaderLine < 0:
		return fmt.Errorf("the header line is %d: count lines from 1 (--header-line)", o.HeaderLine)
	}
	if _, err := o.separator(); err != nil {
		return err
	}
	return o.Tokens.check()
}

func (o *ReadOptions) separator() (rune, error) {
	if named, ok := map[string]rune{"": 0, "tab": '\t', `\t`: '\t', "space": ' ', "comma": ',', "semicolon": ';'}[strings.ToLower(o.Separator)]; ok {
		return named, nil
	}
	r, size := utf8.DecodeRuneInString(o.Separator)
	if size < len(o.Separator) || strings.ContainsRune("\x00\"\r\n\ufffd", r) {
		return 0, fmt.Errorf("%q cannot separate cells: give one character, tab or space (--separator)", o.Separator)
	}
	return r, nil
}
