package cell

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"
)

func FuzzNumber(f *testing.F) {
	for _, seed := range []string{"1,234.5", "1.234,5", "1 234", "12%", "−1", "1e999", "0x10", "NA", "yes", "-", "１２"} {
		f.Add(seed, 1234.5678)
	}
	f.Fuzz(func(t *testing.T, s string, v float64) {
		var numbers Numbers
		class := Classify(s)
		if _, err := numbers.Parse(s); err == nil && (class == Other || class == Blank) {
			t.Errorf("%q was read, but its class is %d", s, class)
		}
		if math.IsNaN(v) {
			return
		}
		for _, mark := range []byte{'.', ','} {
			written := strings.Replace(strconv.FormatFloat(v, 'g', -1, 64), ".", string(mark), 1)
			if got, err := (&Numbers{Mark: mark}).Parse(written); err != nil || got != v {
				t.Errorf("%q gives %v, %v", written, got, err)
			}
		}
	})
}

func FuzzTimes(f *testing.F) {
	for _, seed := range []string{"2020-03-04T10:00:00+01:00", "3/4/20 1:05 pm EST", "4 März 2020", "2020-W53", "Q1 2020", "43894.5", "2020.10", "1e18"} {
		f.Add(seed, "2020", int64(1583280000))
	}
	f.Fuzz(func(t *testing.T, a, b string, seconds int64) {
		column := Times{NamedDate: true}
		if column.Observe(a, 1) == nil && column.Observe(b, 2) == nil {
			if _, fault := column.Settle(); fault == nil {
				if _, err := column.Parse(a).MarshalJSON(); err != nil {
					t.Errorf("%q: %v", a, err)
				}
			}
		}
		when := time.Unix(seconds%2e10, 0).In(time.FixedZone("", -5*3600))
		for _, layout := range []string{time.RFC3339, time.RFC1123Z, time.RubyDate, "2/1/2006 3:04:05 PM -07:00", "January 2, 2006 15:04:05.000 -0700"} {
			column, written := Times{Order: DayFirst}, when.Format(layout)
			if err := column.Observe(written, 1); err != nil {
				t.Fatal(err)
			}
			if _, fault := column.Settle(); fault != nil || !column.Parse(written).Equal(when) {
				t.Errorf("%q gives %v, %v", written, column.Parse(written), fault)
			}
		}
	})
}

func TestShortDecimalsAreCorrectlyRounded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		digits := fmt.Sprintf("%018d", random.Int64N(1e18))[:2+random.IntN(16)]
		at := random.IntN(len(digits))
		want, _ := strconv.ParseFloat(digits[:at]+"."+digits[at:], 64)
		for _, mark := range []byte(".,") {
			text := digits[:at] + string(mark) + digits[at:]
			if got, err := (&Numbers{Mark: mark}).Parse(text); got != want || err != nil {
				t.Fatalf("%s is read as %v, %v", text, got, err)
			}
		}
	}
}
