package table

import (
	"bytes"
	"strings"

	"github.com/nmfkit/nmfkit/dataset/internal/cell"
)

// HeadSize is how much of a file is looked at to detect its form.
const HeadSize = 256 << 10

// IsDelimited reports whether the start of a .txt file is a table rather than lines of prose.
func IsDelimited(head []byte) bool {
	head, _ = withDoubledQuotes(head, 0)
	separator, share := detectSeparator(head)
	first, _, _ := bytes.Cut(head, []byte("\n"))
	if separator == '\t' || separator == ' ' {
		return share > 0.5
	}
	return share >= 1 && !bytes.Contains(first, []byte(string(separator)+" "))
}

// IsProse reports whether the start of a file, whose name does not tell, is a sentence and then lines that no separator splits evenly.
func IsProse(head []byte) bool {
	const sentence = 6 // words
	first, _, _ := bytes.Cut(head, []byte("\n"))
	if len(bytes.Fields(first)) < sentence || bytes.ContainsAny(first[:1], `#"`) {
		return false
	}
	_, share := detectSeparator(head)
	return share < 0.5
}

// detectSeparator returns the separator that gives the largest share of rows one same width.
func detectSeparator(head []byte) (separator rune, share float64) {
	if len(head) > 4 && strings.EqualFold(string(head[:4]), "sep=") && strings.ContainsRune(",;\t|", rune(head[4])) {
		return rune(head[4]), 1 // a hint for Excel
	}
	separator = ','
	for _, candidate := range "\t;|, " {
		if candidate == ' ' && share > 0 || !bytes.ContainsRune(head, candidate) {
			continue
		}
		if s := evenShare(head, candidate); s > share {
			separator, share = candidate, s
		}
	}
	return separator, share
}

func evenShare(head []byte, separator rune) float64 {
	const enough = 50
	parser := newParser(bytes.NewReader(head), separator)
	parser.LazyQuotes = true
	var widths []int
	numeric := 0
	for len(widths) < enough {
		cells, err := parser.Read()
		if err != nil {
			break
		}
		// The last row of a full head is cut short, so it counts only when a long header leaves no other.
		if parser.InputOffset() == HeadSize && len(widths) > 1 {
			break
		}
		if n := extent(cells); n > 0 && cells[0] != "#" && !strings.HasPrefix(cells[0], "# ") {
			if widths = append(widths, len(cells)); cell.Classify(cells[n-1]) != cell.Other || cell.IsDate(cells[n-1]) {
				numeric++
			}
		}
	}
	width, frequency := commonest(widths)
	// Prose has spaces too, so they separate only even rows that end in numbers or, as R writes them, have quoted names.
	first, _, _ := bytes.Cut(head, []byte("\n"))
	quoted := head[0] == '"' && bytes.Contains(first, []byte(`" "`))
	if width < 2 || separator == ' ' && (frequency < len(widths)-1 || !quoted && numeric < max(1, len(widths)-1)) {
		return 0
	}
	return float64(frequency) / float64(len(widths))
}
