package nmf

import (
	"io"
	"slices"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/archive"
	"github.com/nmfkit/nmfkit/internal/atomicfile"
	"github.com/nmfkit/nmfkit/internal/solver/classic"
	"github.com/nmfkit/nmfkit/internal/version"
)

// The members of a model file. docs/model-format.md describes them.
const (
	manifestFile  = "model.json"
	labelsFile    = "labels.json"
	recipeFile    = "recipe.json"
	timelineFile  = "timeline.json"
	excerptsFile  = "excerpts.json"
	wFile         = "w.npy"
	hFile         = "h.npy"
	receiversFile = "receivers.json"
	periodHFile   = "period_h.npy"
	residualsFile = "residuals.npy"
)

// format says what a file is. Its version rises only when an older reader would misread the file.
type format struct {
	Name    string `json:"format"`
	Version int    `json:"version"`
}

var currentFormat = format{"nmfkit-model", 1}

// manifest is everything about a model that does not grow with its rows or terms, save the intercept.
type manifest struct {
	format
	Writer    string             `json:"writer"`
	Settings  Options            `json:"settings"`
	NonZeros  int                `json:"nonzeros"`
	Names     []string           `json:"names"`
	Intercept []float64          `json:"intercept,omitempty"`
	Penalty   classic.RowPenalty `json:"row_penalty,omitzero"`
	Trials    []SmoothingTrial   `json:"smoothing_trials,omitempty"`
	History   History            `json:"history"`
	Stop      Stop               `json:"stop"`
	Warnings  []string           `json:"warnings,omitempty"`
	Notes     []string           `json:"notes,omitempty"`
	Command   string             `json:"command,omitempty"`
	Quality   *Quality           `json:"quality"`
	Scores    *Evaluation        `json:"evaluation,omitempty"`
	Coverage  *dataset.Coverage  `json:"coverage,omitempty"`

	Ranks     *RankComparison `json:"ranks,omitempty"`
	Stream    *streamState    `json:"streamed,omitempty"`
	Stability *Stability      `json:"stability,omitempty"`
}

// Save writes the model to a file, as Write does. An earlier file of that name
// is replaced only once the new one is complete.
func (m *Model) Save(path string) error {
	if err := atomicfile.Check([]string{path}, m.inputs()); err != nil {
		return err
	}
	return atomicfile.Write(path, m.Write)
}

// Write writes all that Transform and a report need, as a zip of JSON files and
// NumPy arrays. The same model gives the same bytes, and Read gives back the same bits.
//
// The file holds the ids, terms, times and metadata, but not the matrix. Of the
// texts it holds only short excerpts: see StoredDocuments and WithoutExcerpts.
// Metadata columns with a value of over 200 bytes count as texts, and are left out.
func (m *Model) Write(w io.Writer) error {
	rows, terms := m.Dims()
	k := m.Rank()
	out := archive.NewWriter(w, m.settings.Threads)
	out.JSON(manifestFile, manifest{
		format: currentFormat, Writer: "nmfkit " + version.String(),
		Settings: m.settings, NonZeros: m.nonZeros, Names: m.names, Intercept: m.intercept, Penalty: m.penalty, Trials: m.trials,
		History: m.history, Stop: m.stop, Warnings: m.warnings, Quality: m.QualityData(), Scores: m.Evaluation(), Coverage: m.coverage,
		Stream: m.stream, Notes: m.notes, Command: m.command, Ranks: m.ranks, Stability: m.Stability(),
	})
	out.JSON(labelsFile, withoutTexts(m.labels))
	out.JSON(recipeFile, m.recipe)
	out.Array(wFile, []int{rows, k}, rows, m.w.RawRowView)
	out.Array(hFile, []int{k, terms}, k, m.h.RawRowView)
	if m.timeline != nil {
		out.JSON(timelineFile, m.timeline)
		out.Array(periodHFile, []int{len(m.periodH), k, terms}, len(m.periodH)*k, func(i int) []float64 { return m.periodH[i/k].RawRowView(i % k) })
	}
	if receivers := m.silentReceivers(); receivers != nil {
		out.JSON(receiversFile, receivers)
	}
	r := m.rowResiduals()
	out.Array(residualsFile, []int{2, rows}, 2, func(i int) []float64 { return [][]float64{r.loss, r.baseline}[i] })
	if excerpts := m.storedExcerpts(); len(excerpts) > 0 {
		out.JSON(excerptsFile, excerpts)
	}
	return out.Close()
}

// longestLabel is the length, in bytes, past which a metadata value counts as a text.
const longestLabel = 200

func withoutTexts(labels dataset.Labels) dataset.Labels {
	labels.Texts = nil
	labels.Metadata = slices.DeleteFunc(slices.Clone(labels.Metadata), func(c dataset.Column) bool {
		return slices.ContainsFunc(c.Values, func(value string) bool { return len(value) > longestLabel })
	})
	return labels
}

// inputs lists the files that the model's data came from.
func (m *Model) inputs() []string {
	if m.x == nil {
		return nil
	}
	return m.x.Files()
}
