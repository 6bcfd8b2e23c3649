package main

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/spell"
)

// suite is one table. Each tool has a task of its name, in tasks.go or peers/.
type suite struct {
	name, title string
	score       string // what the tasks return besides their time
	suffix      string // of the files it takes, before any .gz; empty if it makes its own matrix
	// prepare returns the matrix that all contenders get, or nil to pass over a file. Without it they get the file.
	prepare func(*dataset.Matrix) *dataset.Matrix
	ranks   []int
	peers   []string
}

func unchanged(x *dataset.Matrix) *dataset.Matrix { return x }

var suites = []suite{
	{"frobenius", "Frobenius loss on TF-IDF", "loss removed", ".mtx", (*dataset.Matrix).TFIDF, []int{20, 50}, []string{"scikit-learn float32", "scikit-learn float64", "RcppML"}},
	{"kl", "KL loss on counts", "divergence", ".mtx", unchanged, []int{20}, []string{"scikit-learn float32", "scikit-learn float64"}},
	{"dense", "Dense 5,000 x 2,000", "loss", "", func(*dataset.Matrix) *dataset.Matrix { return noisyDense(5000, 2000) }, []int{20, 100}, []string{"scikit-learn float32", "scikit-learn to an equal loss"}},
	{"temporal", "Temporal model by decade, against one fit per decade", "", ".csv", datedTFIDF, []int{10}, []string{"scikit-learn float32", "scikit-learn float64"}},
	{"logistic", "One logistic pass (loss and gradients) on the 2,000 commonest terms", "", ".mtx", commonestTerms, []int{10}, []string{"NumPy plain float32", "NumPy plain float64", "NumPy tuned float32", "NumPy tuned float64"}},
	{"ranks", "Comparing ranks 2 to k with all scores, against one plain fit at each", "", ".mtx", (*dataset.Matrix).TFIDF, []int{30}, []string{"scikit-learn float32", "scikit-learn float64"}},
	{"batches", "Frobenius loss on TF-IDF in blocks of 2,000 rows", "loss removed", ".mtx", (*dataset.Matrix).TFIDF, []int{20, 50}, []string{"nmfkit to 99%", "nmfkit in memory", "scikit-learn", "scikit-learn, 10 passes", "gensim", "gensim, 10 passes"}},
	{"batches_kl", "KL loss on counts in blocks of 2,000 rows", "loss removed", ".mtx", unchanged, []int{20}, []string{"nmfkit to 99%", "nmfkit in memory", "scikit-learn"}},
	{"vectorize", "Texts in memory to TF-IDF", "non-zeros", ".csv", nil, []int{0}, []string{"scikit-learn float64"}},
	{"read", "Reading Matrix Market into rows", "non-zeros", ".mtx", nil, []int{0}, []string{"SciPy"}},
	{"job", "From a file of texts to a report, against a script that only reads, vectorizes and fits", "", ".csv", nil, []int{10, 20}, []string{"scikit-learn float32", "scikit-learn float64"}},
}

func datedTFIDF(x *dataset.Matrix) *dataset.Matrix {
	if x.Labels().Times == nil {
		return nil
	}
	return x.TFIDF()
}

func (b *bench) runSuite(s suite, files []string) error {
	fmt.Printf("\n### %s\n\n| input | k | tool | seconds | over nmfkit's | peak MB | %s |\n|---|--:|---|--:|--:|--:|--:|\n", s.title, s.score)
	if s.suffix == "" {
		files = []string{"generated"}
	}
	for _, file := range files {
		t, ok, err := b.prepare(s, file)
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		for i := 0; ok && i < len(s.ranks); i++ {
			t.K = s.ranks[i]
			if err := b.runCase(s, filepath.Base(file), t); err != nil {
				return err
			}
		}
	}
	return nil
}

// prepare returns the task for a file, if the suite takes it.
func (b *bench) prepare(s suite, file string) (t task, ok bool, err error) {
	t = task{Suite: s.name, File: file}
	if !strings.HasSuffix(strings.TrimSuffix(file, ".gz"), s.suffix) {
		return t, false, nil
	}
	var x *dataset.Matrix
	if s.suffix != "" {
		if x, err = dataset.Read(context.Background(), file, nil); err != nil {
			return t, false, err
		}
		if s.suffix == ".csv" && (x.Labels().Kind != dataset.Texts || x.NonZeros() < 10_000) { // not a corpus
			return t, false, nil
		}
	}
	if s.prepare == nil {
		return t, true, nil
	}
	if x = s.prepare(x); x == nil {
		return t, false, nil
	}
	t.File = filepath.Join(b.scratch, "matrix")
	return t, true, writeMatrix(t.File, x)
}

func (b *bench) runCase(s suite, input string, t task) error {
	own := math.NaN()
	for _, t.Tool = range append([]string{"nmfkit"}, s.peers...) {
		r, err := b.run(t)
		if err != nil {
			return fmt.Errorf("%s on %s: %w", t.Tool, input, err)
		}
		if t.Tool == "nmfkit" {
			own, t.OwnScore = r.Seconds, r.Score
		}
		k, score := "", ""
		if t.K > 0 {
			k = fmt.Sprint(t.K)
		}
		if s.score != "" {
			score = strconv.FormatFloat(r.Score, 'g', 7, 64)
		}
		fmt.Printf("| %s | %s | %s | %s | %.1f | %.0f | %s |\n", input, k, t.Tool, spell.Number(r.Seconds, 3), r.Seconds/own, r.PeakMB, score)
	}
	return nil
}
