package nmf

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/go-gota/gota/dataframe"
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/frame"
)

func bytesOf(m *Model) []byte {
	var file bytes.Buffer
	succeed(0, m.Write(&file))
	return file.Bytes()
}

func readBytes(file []byte) (*Model, error) { return Read(bytes.NewReader(file), int64(len(file))) }

func membersOf(file []byte) map[string][]byte {
	members := map[string][]byte{}
	for _, f := range succeed(zip.NewReader(bytes.NewReader(file), int64(len(file)))).File {
		members[f.Name] = succeed(io.ReadAll(succeed(f.Open())))
	}
	return members
}

// repack zips members as another program would, with checksums to match if asked.
func repack(members map[string][]byte, resum bool) []byte {
	var file, sums bytes.Buffer
	members = maps.Clone(members)
	if resum {
		for name, content := range members {
			fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(content), name)
		}
		members["SHA256SUMS"] = sums.Bytes()
	}
	out := zip.NewWriter(&file)
	for name, content := range members {
		succeed(succeed(out.CreateHeader(&zip.FileHeader{Name: name})).Write(content))
	}
	succeed(0, out.Close())
	return file.Bytes()
}

// everyResult spells all that can be asked of a model without its data.
func everyResult(m *Model) string {
	periods, _ := m.SharesByPeriod()
	groups, _ := m.SharesByGroup("party")
	similar, _ := m.SimilarDocuments(m.labels.IDs[len(m.labels.IDs)-1], 3)
	row, _ := m.Reconstruct(0)
	var out strings.Builder
	fmt.Fprintln(&out, m, m.Warnings(), m.History(), m.Intercept(), m.QualityData(), m.Outliers(StoredDocuments), m.TopDocumentsData(StoredDocuments),
		m.ScoredTermsData(5, ByWeight(), ByRelevance(0.5), ByFREX(0.5)), mat.Formatted(row), mat.Formatted(m.TopicSimilarity()))
	for _, table := range []dataframe.DataFrame{periods, groups, m.Residuals(), similar.Select("id"), m.Quality(), m.DocumentTopics(), m.TermTopics()} {
		_ = frame.WriteCSV(&out, table)
	}
	for _, e := range exports[:3] {
		succeed(0, e.write(exporter{Model: m}, &out))
	}
	return out.String()
}

func TestALoadedModelIsTheSavedOne(t *testing.T) {
	for name, m := range everyKind(t) {
		m = succeed(m.WithNames("First"))
		path := filepath.Join(t.TempDir(), "model.nmf")
		succeed(0, m.Save(path))
		loaded := succeed(Load(path))
		if !mat.Equal(loaded.W(), m.W()) || !mat.Equal(loaded.H(), m.H()) || !bytes.Equal(bytesOf(loaded), bytesOf(m)) {
			t.Errorf("%s: the bits changed", name)
		}
		if got, want := everyResult(loaded), everyResult(m); got != want {
			t.Errorf("%s: loaded, it gives\n%s\nwant\n%s", name, got, want)
		}
		scored := succeed(m.Transform(t.Context(), m.x))
		if !mat.Equal(succeed(loaded.Transform(t.Context(), m.x)).W(), scored.W()) {
			t.Errorf("%s: loaded, it transforms differently", name)
		}
		if everyResult(succeed(readBytes(bytesOf(scored)))) != everyResult(scored) {
			t.Errorf("%s: the result of Transform does not survive saving", name)
		}
	}
}

func TestASavedModelHoldsOnlyExcerpts(t *testing.T) {
	x := sparseCounts(300, 18, false)
	labels := x.Labels()
	for i := range labels.IDs {
		labels.Texts = append(labels.Texts, fmt.Sprint("opening ", i, strings.Repeat(" and so on", 100), " ending"))
	}
	labels.Metadata = append(labels.Metadata, dataset.Column{Name: "translation", Values: labels.Texts})
	m := succeed(Fit(t.Context(), succeed(dataset.FromMatrix(mat.DenseCopyOf(x), labels)), Options{Rank: 2}))
	file := bytesOf(m)
	if n := bytes.Count(file, []byte("opening")); n < StoredDocuments || n > 3*StoredDocuments || bytes.Contains(file, []byte("ending")) {
		t.Errorf("the file holds %d openings, or a whole text", n)
	}
	loaded := succeed(readBytes(file))
	if got, want := everyResult(loaded), everyResult(m); got != want {
		t.Errorf("loaded, it gives\n%s\nwant\n%s", got, want)
	}
	for _, model := range []*Model{m, loaded} {
		bare := model.WithoutExcerpts()
		if bytes.Contains(bytesOf(bare), []byte("opening")) || strings.Contains(everyResult(bare), "opening") || !strings.Contains(everyResult(model), "opening") {
			t.Error("WithoutExcerpts kept an excerpt, or changed the original")
		}
	}
}

func TestADamagedFileIsRefused(t *testing.T) {
	file := bytesOf(pets())
	for size := range len(file) {
		_, err := readBytes(file[:size])
		wantFailure(t, err, "truncated")
	}
	for at := range file {
		flipped := slices.Clone(file)
		flipped[at] ^= 0x10
		// Some bytes of a zip, such as its dates, mean nothing to a model.
		if m, err := readBytes(flipped); err == nil && !bytes.Equal(bytesOf(m), file) {
			t.Fatalf("a change to byte %d went unnoticed", at)
		}
	}
	for _, c := range []struct {
		member, old, new string
		resum            bool
		want             string
	}{
		{labelsFile, "cat", "rat", false, "labels.json does not match its checksum"},
		{manifestFile, `"version":1`, `"version":2,"stop":7`, false, "use a newer nmfkit"},
		{manifestFile, "nmfkit-model", "other", true, "format is unknown"},
		{manifestFile, `"k":3`, `"k":3000000000`, true, "topic names"},
		{manifestFile, `"classic"`, `"temporal"`, true, "timeline.json is missing"},
		{wFile, "(4, 3), }          ", "(40000000000, 3), }", true, "shape [4 3]"},
		{wFile, "\x10\x40", "\x10\xc0", true, "the number -4"},
	} {
		members := membersOf(file)
		members[c.member] = bytes.Replace(members[c.member], []byte(c.old), []byte(c.new), 1)
		_, err := readBytes(repack(members, c.resum))
		wantFailure(t, err, c.want)
	}
	members := membersOf(bytesOf(everyKind(t)["temporal"]))
	members[manifestFile] = bytes.Replace(members[manifestFile], []byte(`"sparsity":`), []byte(`"other":`), 1)
	_, err := readBytes(repack(members, true))
	wantFailure(t, err, "its settings")

	members = membersOf(file)
	delete(members, residualsFile)
	_, err = readBytes(repack(members, false))
	wantFailure(t, err, "residuals.npy is missing")
}

func TestAClaimedSizeIsNotAllocated(t *testing.T) {
	var file bytes.Buffer
	out := zip.NewWriter(&file)
	for name, content := range membersOf(bytesOf(pets())) {
		header := &zip.FileHeader{Name: name, CompressedSize64: uint64(len(content)), UncompressedSize64: uint64(len(content))}
		if name == labelsFile {
			header.UncompressedSize64 = 1 << 31
		}
		succeed(succeed(out.CreateRaw(header)).Write(content))
	}
	succeed(0, out.Close())
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := readBytes(file.Bytes())
	runtime.ReadMemStats(&after)
	wantFailure(t, err, "larger than the file")
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 1<<26 {
		t.Errorf("allocated %d bytes", allocated)
	}
}

// fileKinds is everyKind with a classic model of texts, whose file has a tokenizer's settings and excerpts too.
func fileKinds(t testing.TB) map[string]*Model {
	texts := []string{"The army and the navy.", "Armies at war", "A navy at war!", "Schools need teachers.", "The school's pupils", "A teacher of pupils"}
	docs := succeed(dataset.FromText(dataframe.New(frame.Strings("text", texts)), dataset.TextOptions{Text: "text", Tokens: dataset.Tokens{Language: "en", Stem: true}}))
	kinds := everyKind(t)
	kinds["classic"] = succeed(Fit(t.Context(), docs.TFIDF(), Options{Rank: 2}))
	return kinds
}

// FuzzRead changes one member and mends the checksums, so as to reach the checks behind them. A member
// that the file lacks stands for the whole file.
func FuzzRead(f *testing.F) {
	kinds := fileKinds(f)
	var models []*Model
	var files []map[string][]byte
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		file := bytesOf(kinds[name])
		f.Add(uint8(len(files)), "", file)
		for member, content := range membersOf(file) {
			f.Add(uint8(len(files)), member, content)
		}
		models, files = append(models, kinds[name]), append(files, membersOf(file))
	}
	f.Fuzz(func(t *testing.T, kind uint8, member string, content []byte) {
		which := int(kind) % len(files)
		if members := maps.Clone(files[which]); members[member] != nil {
			members[member] = content
			content = repack(members, true)
		}
		m, err := readBytes(content)
		if err != nil {
			return
		}
		everyResult(m)
		_, _ = m.Transform(t.Context(), models[which].x)
		if _, err := readBytes(bytesOf(m)); err != nil {
			t.Errorf("saved again, it is refused: %v", err)
		}
	})
}

var writeVersion1 = flag.Bool("write-version-1", false, "replace the saved models in testdata, which is right only before a release has written that format")

func TestVersion1FilesStillLoad(t *testing.T) {
	kinds := fileKinds(t)
	for _, kind := range kindNames {
		path := filepath.Join("testdata", "v1-"+kind+".nmf")
		if *writeVersion1 {
			succeed(0, kinds[kind].Save(path))
		}
		m := succeed(Load(path))
		// The file's own numbers are the reference: its topics must give its weights for its data.
		x := kinds[kind].x
		if texts := x.Labels().Texts; texts != nil { // Other settings must not matter.
			x = succeed(dataset.FromText(dataframe.New(frame.Strings("text", texts)), dataset.TextOptions{Text: "text"}))
		}
		again := succeed(m.Transform(t.Context(), x))
		if m.Kind().String() != kind || !mat.EqualApprox(again.W(), m.W(), 1e-2) || len(m.Outliers(1)) != 1 {
			t.Errorf("%s loads as %s", path, everyResult(m))
		}
	}
}

func TestPythonReadsASavedModel(t *testing.T) {
	if err := exec.Command("python3", "-c", "import numpy").Run(); err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatal("python3 with NumPy is needed: ", err)
		}
		t.Skip("needs python3 with NumPy")
	}
	for name, m := range everyKind(t) {
		path := filepath.Join(t.TempDir(), "model.nmf")
		succeed(0, m.Save(path))
		out, err := exec.Command("python3", filepath.Join("testdata", "read_model.py"), path).CombinedOutput()
		want := fmt.Sprintf("%v %s %.9e", m.Kind(), m.labels.Terms[17], mat.Dot(m.w.RowView(39), m.topicsOf(39).ColView(17)))
		if got := strings.TrimSpace(string(out)); err != nil || got != want {
			t.Errorf("%s: got %s (%v), want %s", name, got, err, want)
		}
	}
}
