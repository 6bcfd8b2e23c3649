// Package consensus measures how consistently several fits group the same rows
// (Brunet, Tamayo, Golub and Mesirov 2004).
package consensus

import (
	"math"
	"slices"
)

// Labels holds, for each row, the group that each fit gave it.
type Labels [][]int32

// Agreement returns the share of fits that put rows a and b in one group.
func (l Labels) Agreement(a, b int) float64 {
	same, other := 0, l[b][:len(l[a])]
	for fit, label := range l[a] {
		if label == other[fit] {
			same++
		}
	}
	return float64(same) / float64(len(other))
}

// Cluster joins the rows by average linkage on the distance 1 - Agreement. It
// returns the rows in the order of the tree's leaves, and the cophenetic
// coefficient: the correlation, over pairs of rows, between their distance and
// the height at which they join. That is 1 if all distances are equal.
//
// Time and memory are quadratic in the number of rows whose labels differ.
func (l Labels) Cluster() (order []int, cophenetic float64) {
	if len(l) == 0 {
		return nil, 1
	}
	t := newTree(l)
	var heights moments
	t.join(func(pairs, height float64) { heights.add(pairs, height) })
	// A height is the mean of the distances that it stands for, so their covariance is its variance.
	pairs := float64(len(l)) * float64(len(l)-1) / 2
	cophenetic = 1
	if scatter := t.distances.scatter(pairs); scatter > 1e-12*t.distances.squares {
		cophenetic = math.Sqrt(min(1, max(0, heights.scatter(pairs)/scatter)))
	}
	return t.members[t.open[0]], cophenetic
}

type moments struct{ sum, squares float64 }

func (m *moments) add(weight, v float64) { m.sum, m.squares = m.sum+weight*v, m.squares+weight*v*v }

func (m *moments) scatter(n float64) float64 { return m.squares - m.sum*m.sum/n }

// tree is a clustering under way.
type tree struct {
	members   [][]int
	open      []int       // the clusters that have not been absorbed
	between   [][]float32 // their mean distances
	distances moments     // over all pairs of rows
}

// newTree starts with one cluster for each distinct row of labels. Stable fits leave few.
func newTree(l Labels) *tree {
	rows := make([]int, len(l))
	for i := range rows {
		rows[i] = i
	}
	slices.SortStableFunc(rows, func(a, b int) int { return slices.Compare(l[a], l[b]) })
	t := new(tree)
	for r, i := range rows {
		if r == 0 || !slices.Equal(l[i], l[rows[r-1]]) {
			t.open, t.members = append(t.open, len(t.open)), append(t.members, nil)
		}
		t.members[len(t.members)-1] = append(t.members[len(t.members)-1], i)
	}
	t.between = make([][]float32, len(t.members))
	for a, left := range t.members {
		t.between[a] = make([]float32, len(t.members))
		for b, right := range t.members[:a] {
			distance := float32(1 - l.Agreement(left[0], right[0]))
			t.between[a][b], t.between[b][a] = distance, distance
			t.distances.add(float64(len(left)*len(right)), float64(distance))
		}
	}
	return t
}

// join merges all clusters into one, by following a chain of nearest neighbours to a mutual pair.
func (t *tree) join(merged func(pairs, height float64)) {
	var chain []int
	for len(t.open) > 1 {
		if len(chain) == 0 {
			chain = append(chain, t.open[0])
		}
		a, previous, least := chain[len(chain)-1], -1, float32(math.Inf(1))
		from := t.between[a]
		if len(chain) > 1 { // It wins ties, so the chain cannot run in a circle.
			previous = chain[len(chain)-2]
			least = from[previous]
		}
		b := previous
		for _, c := range t.open {
			if from[c] < least && c != a {
				b, least = c, from[c]
			}
		}
		if b != previous {
			chain = append(chain, b)
			continue
		}
		chain = chain[:len(chain)-2]
		merged(float64(len(t.members[a])*len(t.members[b])), float64(least))
		t.absorb(b, a)
	}
}

func (t *tree) absorb(into, gone int) {
	at, _ := slices.BinarySearch(t.open, gone)
	t.open = slices.Delete(t.open, at, at+1)
	share := float32(len(t.members[gone])) / float32(len(t.members[gone])+len(t.members[into]))
	kept, lost := t.between[into], t.between[gone]
	for _, c := range t.open {
		kept[c] += float32(share * (lost[c] - kept[c]))
		t.between[c][into] = kept[c]
	}
	t.members[into] = append(t.members[into], t.members[gone]...)
}
