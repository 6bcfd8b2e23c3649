package npz

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
)

// array streams the numbers of a .npy file, so that none is ever held whole and
// a false length allocates nothing.
type array struct {
	name   string
	input  io.Reader
	length int
	err    error

	size   int // bytes a number
	decode func([]byte) float64
	unread int    // numbers not yet in the buffer
	buffer []byte // what is left of the last read
	space  []byte
}

var (
	typePattern  = regexp.MustCompile(`'descr': *'([<>|=])(\w\d+)'`)
	shapePattern = regexp.MustCompile(`'shape': *\((\d{0,15})L?,? *\)`)
)

func newArray(input io.Reader, name string) (*array, error) {
	var start [10]byte
	_, err := io.ReadFull(input, start[:])
	if err == nil && start[6] > 1 {
		_, err = io.CopyN(io.Discard, input, 2) // the upper half of a 32-bit length, which a plain type never needs
	}
	header := make([]byte, binary.LittleEndian.Uint16(start[8:]))
	if err == nil {
		_, err = io.ReadFull(input, header)
	}
	kind, shape := typePattern.FindSubmatch(header), shapePattern.FindSubmatch(header)
	if err != nil || string(start[:6]) != "\x93NUMPY" || kind == nil || shape == nil {
		return nil, fmt.Errorf("the array %q is not a list of plain values: write the matrix with scipy.sparse.save_npz", name)
	}
	a := &array{name: name, input: input}
	a.length, _ = strconv.Atoi(string(shape[1])) // a scalar has no length
	a.size, _ = strconv.Atoi(string(kind[2][1:]))
	a.unread = a.length
	var order binary.ByteOrder = binary.LittleEndian
	if kind[1][0] == '>' {
		order = binary.BigEndian
	}
	if a.decode = decoder(string(kind[2]), order); a.decode == nil && name != "format" {
		return nil, fmt.Errorf("the array %q holds the type %.20s, which is not read: save matrix.astype(float) instead", name, kind[2])
	}
	return a, nil
}

func decoder(kind string, order binary.ByteOrder) func([]byte) float64 {
	return map[string]func([]byte) float64{
		"b1": func(b []byte) float64 { return float64(b[0]) },
		"u1": func(b []byte) float64 { return float64(b[0]) },
		"i1": func(b []byte) float64 { return float64(int8(b[0])) },
		"u2": func(b []byte) float64 { return float64(order.Uint16(b)) },
		"i2": func(b []byte) float64 { return float64(int16(order.Uint16(b))) },
		"u4": func(b []byte) float64 { return float64(order.Uint32(b)) },
		"i4": func(b []byte) float64 { return float64(int32(order.Uint32(b))) },
		"u8": func(b []byte) float64 { return float64(order.Uint64(b)) },
		"i8": func(b []byte) float64 { return float64(int64(order.Uint64(b))) },
		"f4": func(b []byte) float64 { return float64(math.Float32frombits(order.Uint32(b))) },
		"f8": func(b []byte) float64 { return math.Float64frombits(order.Uint64(b)) },
	}[kind]
}

// next returns the next number, or sets a.err and returns -1.
func (a *array) next() float64 {
	if len(a.buffer) == 0 && !a.refill() {
		return -1
	}
	v := a.decode(a.buffer)
	a.buffer = a.buffer[a.size:]
	return v
}

// nextInt returns the next number as an index, or -1 if it is not one.
func (a *array) nextInt() int {
	if v := a.next(); v >= 0 && v < 1<<53 {
		return int(v)
	}
	return -1
}

func (a *array) refill() bool {
	n := min(a.unread, 1<<13)
	if a.space == nil {
		a.space = make([]byte, n*a.size)
	}
	if _, err := io.ReadFull(a.input, a.space[:n*a.size]); err != nil || n == 0 {
		a.err = a.damaged()
		return false
	}
	a.buffer, a.unread = a.space[:n*a.size], a.unread-n
	return true
}

// finish reads to the end, where the archive verifies its checksum.
func (a *array) finish() error {
	if _, err := io.Copy(io.Discard, a.input); err != nil {
		return a.damaged()
	}
	return nil
}

func (a *array) damaged() error {
	return fmt.Errorf("the array %q is incomplete or damaged: save the matrix again", a.name)
}
