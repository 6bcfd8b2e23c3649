package chart

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/stat/mds"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/nmfkit/nmfkit/plotting/internal/canvas"
)

// Bubbles is a map of topics in the unit square: alike ones lie close, and none covers another.
type Bubbles struct {
	at     []r2.Vec
	radius []float64
	links  [][2]int
	tips   []string
}

// NewBubbles lays out topics of the given sizes, which add up to 1, and similarities, which run from 0 to 1.
func NewBubbles(sizes []float64, similarity mat.Matrix, tips []string) *Bubbles {
	n := len(sizes)
	covered := min(0.18+0.004*float64(n), 0.36) // of the square
	b := &Bubbles{at: place(similarity), radius: make([]float64, n), tips: tips}
	for i, size := range sizes {
		least := min(0.026, 0.28/math.Sqrt(float64(n))) // room for a number
		b.radius[i] = max(least, math.Sqrt(covered*size/math.Pi))
		nearest, closeness := -1, 0.05
		for j := range n {
			if s := similarity.At(i, j); j != i && s > closeness {
				nearest, closeness = j, s
			}
		}
		if link := [2]int{min(i, nearest), max(i, nearest)}; nearest >= 0 && !slices.Contains(b.links, link) {
			b.links = append(b.links, link)
		}
	}
	b.fill()
	b.separate()
	return b
}

// place scales the ranks of the similarities into the plane. Topics of a
// factorization are all nearly orthogonal, so the distances themselves would give a featureless ring.
func place(similarity mat.Matrix) []r2.Vec {
	n, _ := similarity.Dims()
	type pair struct {
		i, j  int
		alike float64
	}
	var pairs []pair
	for i := range n {
		for j := range i {
			pairs = append(pairs, pair{i, j, similarity.At(i, j)})
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(b.alike, a.alike) })
	distance := mat.NewSymDense(n, nil)
	for rank, p := range pairs {
		distance.SetSym(p.i, p.j, math.Sqrt(float64(rank+1)/float64(len(pairs))))
	}
	var start mat.Dense
	axes, _ := mds.TorgersonScaling(&start, nil, distance)
	at := make([]r2.Vec, n)
	for i := range at {
		at[i] = r2.Vec{X: 0.01 * math.Cos(float64(i)), Y: 0.01 * math.Sin(float64(i))} // parts coincident points
		if axes >= 2 {
			at[i] = r2.Add(at[i], r2.Vec{X: start.At(i, 0), Y: start.At(i, 1)})
		}
	}
	// Stress majorization, with near pairs weighted most.
	for range 40 {
		for i := range at {
			var (
				sum   r2.Vec
				total float64
			)
			for j := range at {
				away := r2.Sub(at[i], at[j])
				if length := math.Sqrt(r2.Norm2(away)); length > 0 {
					want := distance.At(i, j)
					sum = r2.Add(sum, r2.Scale(1/(want*want), r2.Add(at[j], r2.Scale(want/length, away))))
					total += 1 / (want * want)
				}
			}
			if total > 0 {
				at[i] = r2.Scale(1/total, sum)
			}
		}
	}
	return at
}

// fill centres the bubbles in the unit square and spreads them over it.
func (b *Bubbles) fill() {
	lo, hi := b.at[0], b.at[0]
	for _, p := range b.at {
		lo, hi = r2.Vec{X: min(lo.X, p.X), Y: min(lo.Y, p.Y)}, r2.Vec{X: max(hi.X, p.X), Y: max(hi.Y, p.Y)}
	}
	scale := (1 - 2*slices.Max(b.radius)) / max(hi.X-lo.X, hi.Y-lo.Y, 1e-9)
	for i, p := range b.at {
		b.at[i] = r2.Add(r2.Vec{X: 0.5, Y: 0.5}, r2.Scale(scale, r2.Sub(p, r2.Scale(0.5, r2.Add(lo, hi)))))
	}
}

// separate pushes overlapping bubbles apart.
func (b *Bubbles) separate() {
	const clearance = 0.008
	for round, moved := 0, true; moved && round < 300; round++ {
		moved = false
		for i := range b.at {
			for j := range i {
				away, want := r2.Sub(b.at[i], b.at[j]), b.radius[i]+b.radius[j]+clearance
				if r2.Norm2(away) < want*want {
					away.X += 1e-6
					push := r2.Scale((want+clearance/4-r2.Norm(away))/2, r2.Unit(away))
					b.at[i], b.at[j], moved = r2.Add(b.at[i], push), r2.Sub(b.at[j], push), true
				}
			}
		}
		for i, r := range b.radius {
			b.at[i] = r2.Vec{X: min(max(b.at[i].X, r), 1-r), Y: min(max(b.at[i].Y, r), 1-r)}
		}
	}
}

// Plot implements plot.Plotter. It uses the largest square that fits, and no axes.
func (b *Bubbles) Plot(c draw.Canvas, p *plot.Plot) {
	side := min(c.Size().X, c.Size().Y)
	onPage := func(at r2.Vec) vg.Point {
		return c.Center().Add(vg.Point{X: vg.Length(at.X - 0.5), Y: vg.Length(at.Y - 0.5)}.Scale(side))
	}
	rim := func(i, towards int) vg.Point { // links stop there, or they would show through a dimmed bubble
		return onPage(r2.Add(b.at[i], r2.Scale(b.radius[i], r2.Unit(r2.Sub(b.at[towards], b.at[i])))))
	}
	for _, link := range b.links {
		c.StrokeLines(stroke(canvas.Rule, 1, false), []vg.Point{rim(link[0], link[1]), rim(link[1], link[0])})
	}
	for i, r := range b.radius {
		radius := vg.Length(r) * side
		canvas.Annotate(c, canvas.Group{Topic: i + 1, Tip: b.tips[i]}, func() {
			dot(c, Color(i+1), onPage(b.at[i]), radius)
			number(c, p.TextHandler, onPage(b.at[i]), i+1, FontSize*min(1.3, 1.65*radius/badgeSize(i+1).X))
		})
	}
}
