package nmf

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/archive"
)

// Load reads a file that Save or Export wrote.
func Load(path string) (*Model, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the model %s: %w; give the model.nmf of an export", path, errors.Unwrap(err))
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, fmt.Errorf("%s is a folder: give the model.nmf of an export", path)
	}
	m, err := Read(f, info.Size())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// Read reads what Write wrote. It refuses a file that is truncated, altered or
// of a newer format, and takes memory in proportion to size, whatever the file claims.
func Read(r io.ReaderAt, size int64) (*Model, error) {
	in, err := archive.NewReader(r, size)
	if err != nil || !in.Has(manifestFile) {
		return nil, errors.New("this is not a saved model, or it is truncated: give the whole model.nmf of an export")
	}
	// A newer format may keep its checksums otherwise, so the version comes first.
	var found format
	if text, err := in.Unchecked(manifestFile); err == nil && json.Unmarshal(text, &found) == nil &&
		found.Name == currentFormat.Name && found.Version > currentFormat.Version {
		return nil, fmt.Errorf("the model is in format version %d, and this nmfkit reads up to %d: use a newer nmfkit", found.Version, currentFormat.Version)
	}
	m, err := decode(in)
	if err != nil {
		return nil, fmt.Errorf("the model file is damaged or was altered (%w): restore it from a copy, or fit again", err)
	}
	return m, nil
}

func decode(in *archive.Reader) (*Model, error) {
	var saved manifest
	in.JSON(manifestFile, &saved)
	m := &Model{
		settings: saved.Settings, nonZeros: saved.NonZeros, names: saved.Names, intercept: saved.Intercept, penalty: saved.Penalty, trials: saved.Trials,
		history: saved.History, stop: saved.Stop, warnings: saved.Warnings, coverage: saved.Coverage, memo: new(memo),
		stream: saved.Stream, notes: saved.Notes, command: saved.Command, ranks: saved.Ranks, stability: saved.Stability,
	}
	m.memo.quality.set(saved.Quality)
	m.memo.evaluation.set(saved.Scores)
	in.JSON(labelsFile, &m.labels)
	in.JSON(recipeFile, &m.recipe)
	if m.Kind() == Temporal {
		in.JSON(timelineFile, &m.timeline)
	}
	if in.Has(receiversFile) {
		var receivers [][]int32
		in.JSON(receiversFile, &receivers)
		m.memo.receivers.set(receivers)
	}
	if in.Has(excerptsFile) {
		var excerpts map[int]string
		in.JSON(excerptsFile, &excerpts)
		m.memo.excerpts.set(excerpts)
	}
	if err := in.Err(); err != nil {
		return nil, err
	}
	if saved.format != currentFormat {
		return nil, errors.New("its format is unknown")
	}
	if part := m.inconsistency(); part != "" {
		return nil, fmt.Errorf("its %s do not suit the rest", part)
	}
	return m, m.decodeArrays(in)
}

func (m *Model) decodeArrays(in *archive.Reader) error {
	rows, terms := m.Dims()
	k := m.Rank()
	w, h, losses := in.Array(wFile, rows, k), in.Array(hFile, k, terms), in.Array(residualsFile, 2, rows)
	var periodH []float64
	if m.timeline != nil {
		periodH = in.Array(periodHFile, len(m.timeline.Names), k, terms)
	}
	if err := in.Err(); err != nil {
		return err
	}
	m.w, m.h = mat.NewDense(rows, k, w), mat.NewDense(k, terms, h)
	for period := range slices.Chunk(periodH, k*terms) {
		m.periodH = append(m.periodH, mat.NewDense(k, terms, period))
	}
	m.memo.residuals.set(&residuals{losses[:rows], losses[rows:]})
	return nil
}

// inconsistency names a part of a decoded model whose sizes would lead a method astray, or returns "".
func (m *Model) inconsistency() string {
	rows, terms := m.Dims()
	k, l, q := m.Rank(), m.labels, m.QualityData()
	switch {
	case rows == 0 || terms == 0 || l.Texts != nil || l.Times != nil && len(l.Times) != rows ||
		slices.ContainsFunc(l.Metadata, func(c dataset.Column) bool { return len(c.Values) != rows }):
		return "labels"
	case k < 1 || len(m.names) != k:
		return "topic names"
	case len(m.penalty.L1) != len(m.penalty.Ridge) || (m.penalty.L1 != nil || m.penalty.Ridge != nil) && len(m.penalty.L1) != k:
		return "penalties"
	case m.Iterations() == 0 || len(m.history.Parts) == 0 ||
		slices.ContainsFunc(m.history.Parts, func(s Series) bool { return len(s.Values) != m.Iterations() }):
		return "losses"
	case q == nil || len(q.Exclusivity) != k || len(q.UMass) != k || len(q.NPMI) != k:
		return "quality scores"
	case m.stream != nil && (len(m.stream.Sums) != k || len(m.stream.Gram) != k*k):
		return "sums over the streamed rows"
	case m.stability != nil && !m.stability.covers(k), m.ranks != nil && !m.ranks.isWhole():
		return "stability scores or ranks"
	case m.Kind() == Logistic && len(m.intercept) != 1 && len(m.intercept) != terms, m.Kind() != Logistic && m.intercept != nil:
		return "intercepts"
	case (m.Kind() == Logistic) != (m.Evaluation() != nil), m.history.Metric != nil && len(m.history.Metric.Values) != m.Iterations():
		return "scores of the probabilities"
	case m.Kind() == Temporal && (m.settings.Temporal.Smoothing == nil || m.settings.Temporal.Sparsity == nil):
		return "settings"
	case m.Kind() == Temporal && (!isTimelineOf(m.timeline, rows) || !m.receiversFit()):
		return "periods"
	}
	return ""
}

func isTimelineOf(t *dataset.Timeline, rows int) bool {
	if t == nil {
		return false
	}
	periods := len(t.Names)
	return len(t.Starts) == periods && len(t.Counts) == periods && len(t.Index) == rows &&
		slices.Min(t.Index) >= 0 && slices.Max(t.Index) < periods
}
