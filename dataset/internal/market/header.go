// Package market reads the Matrix Market exchange format.
package market

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/nmfkit/nmfkit/dataset/internal/assemble"
)

// Banner starts every Matrix Market file, in any letter case.
const Banner = "%%matrixmarket"

// Reader reads one matrix.
type Reader struct {
	Rows, Cols int
	Entries    int // as listed in the file

	array, pattern, symmetric bool

	input *bufio.Reader
	line  int // lines read so far
}

// NewReader reads the header.
func NewReader(input *bufio.Reader) (*Reader, error) {
	r := &Reader{input: input}
	for _, parse := range []func([]string) error{r.parseBanner, r.parseSizes} {
		fields, err := r.headerLine()
		if err != nil {
			return nil, err
		}
		if err := parse(fields); err != nil {
			return nil, fmt.Errorf("line %d: %w", r.line, err)
		}
	}
	return r, nil
}

// headerLine returns the next line that is neither blank nor a comment. The first such line may be the banner.
func (r *Reader) headerLine() ([]string, error) {
	for {
		line, err := r.input.ReadSlice('\n')
		r.line++
		fields := strings.Fields(strings.ToLower(string(line)))
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			return nil, fmt.Errorf("line %d: %w", r.line, errLongLine)
		case err != nil && err != io.EOF:
			return nil, err
		case len(fields) > 0 && (fields[0][0] != '%' || strings.TrimLeft(fields[0], "%") == Banner[2:]):
			return fields, nil
		case err == io.EOF:
			return nil, errors.New("the file ends before its sizes: it is incomplete, so save it again")
		}
	}
}

var errLongLine = errors.New("the line is too long for a Matrix Market file: check the format (--format)")

func (r *Reader) parseBanner(fields []string) error {
	if len(fields) < 5 || fields[0][0] != '%' || fields[1] != "matrix" {
		return errors.New(`a Matrix Market file starts with a line such as "%%MatrixMarket matrix coordinate real general": add it, or name another format (--format)`)
	}
	format, field, symmetry := fields[2], fields[3], fields[4]
	r.array, r.pattern, r.symmetric = format == "array", field == "pattern", symmetry != "general"
	switch {
	case !r.array && format != "coordinate", r.array && r.pattern:
		return fmt.Errorf("%.40q is not a form of Matrix Market: use coordinate, or array with values", format+" "+field)
	case !slices.Contains([]string{"real", "double", "integer", "unsigned-integer", "pattern"}, field):
		return fmt.Errorf("%.40q values cannot be factorized: save the matrix as real, integer or pattern", field)
	case !slices.Contains([]string{"general", "symmetric", "hermitian"}, symmetry):
		return fmt.Errorf("a %.40q matrix cannot be factorized: save one with no negative values, as general or symmetric", symmetry)
	}
	return nil
}

func (r *Reader) parseSizes(fields []string) error {
	sizes, want := []*int{&r.Rows, &r.Cols, &r.Entries}, "rows, columns and entries"
	if r.array {
		sizes, want = sizes[:2], "rows and columns"
	}
	valid := len(fields) == len(sizes)
	for i := 0; valid && i < len(sizes); i++ {
		var err error
		*sizes[i], err = strconv.Atoi(fields[i])
		valid = err == nil
	}
	if !valid {
		return fmt.Errorf("%.60q should be the numbers of %s", strings.Join(fields, " "), want)
	}
	if r.symmetric && r.Rows != r.Cols {
		return fmt.Errorf("a symmetric matrix cannot be %d x %d: mark it general", r.Rows, r.Cols)
	}
	if r.array {
		if r.Entries = r.Rows * r.Cols; r.symmetric {
			r.Entries = r.Rows * (r.Rows + 1) / 2
		}
	}
	return assemble.CheckClaim(r.Rows, r.Cols, r.Entries)
}

// Stored returns the fewest entries that the matrix will need room for. Those of an array may all be zero.
func (r *Reader) Stored() int {
	if r.array {
		return 0
	}
	return r.Entries
}
