package spell

import (
	"math"
	"testing"
)

func TestSpelling(t *testing.T) {
	for _, c := range [][2]string{
		{Int(0), "0"}, {Int(999), "999"}, {Int(1234567), "1,234,567"}, {Int(-1000), "−1,000"},
		{Fixed(-0.001, 2), "0.00"}, {Fixed(1234.567, 1), "1,234.6"}, {Fixed(math.NaN(), 2), "–"},
		{Number(0.012345, 3), "0.0123"}, {Number(12345.6, 3), "12,346"}, {Number(1.5e-7, 3), "1.5e-7"},
		{Number(2e12, 3), "2e12"}, {Number(0, 3), "0"}, {Number(math.Inf(1), 3), "–"},
		{Percent(0), "0%"}, {Percent(0.034), "3.4%"}, {Percent(0.345), "34%"}, {Percent(0.0997), "10%"},
		{Percent(0.997), "99.7%"}, {Percent(0.9999), ">99.9%"}, {Percent(1), "100%"}, {Percent(1e-9), "<0.001%"},
		{Count(1, "community", "communities"), "1 community"}, {Count(1200, "row", "rows"), "1,200 rows"},
		{List(nil), ""}, {List([]string{"a"}), "a"}, {List([]string{"a", "b", "c"}), "a, b and c"},
		{Capital(""), ""}, {Capital("тема"), "Тема"},
		{Clip("тема", 4), "тема"}, {Clip("темами", 4), "тем…"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
