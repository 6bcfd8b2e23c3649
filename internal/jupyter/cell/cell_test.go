package cell

import (
	"context"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"

	"github.com/nmfkit/nmfkit/internal/display"
	"github.com/nmfkit/nmfkit/nmf"
)

func parseStatements(t *testing.T, code string) []ast.Node {
	t.Helper()
	file, err := parser.ParseFile(token.NewFileSet(), "", "package p; func _() {"+code+"}", 0)
	if err != nil {
		t.Fatal(err)
	}
	var nodes []ast.Node
	for _, statement := range file.Decls[0].(*ast.FuncDecl).Body.List {
		nodes = append(nodes, statement)
	}
	return nodes
}

func TestUnreadVariable(t *testing.T) {
	for code, want := range map[string]string{
		"a, err := f()":                               "err",
		"a, err = f(); g(a)":                          "err",
		"a, err := f(); if err != nil { g() }":        "",
		"a, err := f(); g(); h(err)":                  "",
		"a, err := f(); b, err := g(); h(err)":        "err",
		"a, err := f(); err = wrap(err)":              "",
		"a := errors.New(b)":                          "",
		"a, _ := f()":                                 "",
		"a, b.err = f()":                              "",
		"a, err := f(); g(a.err)":                     "err",
		"a, err := f(); if err := g(); err != nil {}": "err",
	} {
		first := Steps(parseStatements(t, code))[0]
		if first.Unread != want || first.Assigns[0] != "a" {
			t.Errorf("%s: unread %q and assigns %q, want %q and a first", code, first.Unread, first.Assigns, want)
		}
	}
}

func TestDeclarationsRunTogether(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "", `package p; import ("a"; c "b"); func f() { g() }; func g() {}`, 0)
	if err != nil {
		t.Fatal(err)
	}
	nodes := []ast.Node{file.Decls[0], file.Decls[1], file.Decls[2], parseStatements(t, "f()")[0]}
	if steps := Steps(nodes); len(steps) != 2 || len(steps[0].Nodes) != 3 {
		t.Errorf("got steps %v, want three declarations and a call", steps)
	}
	if got := Imports(nodes); !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("got imports %q", got)
	}
}

func TestMissingImportKeepsEarlierExtras(t *testing.T) {
	got := MissingImport("b.org/new", []string{"a.org/old@v1.0.0", "/my code"}).Error()
	if want := `--with a.org/old@v1.0.0 --with "/my code" --with b.org/new`; !strings.Contains(got, want) {
		t.Errorf("%q lacks %q", got, want)
	}
}

func TestInterruptAffectsOnlyTheRunningCell(t *testing.T) {
	var s Session
	stops, failure := 0, errors.New("failure")
	s.Begin("1", nil)
	first := s.Context()
	if err := s.End(failure); !errors.Is(err, failure) {
		t.Errorf("got %v, want the cell's own error", err)
	}
	s.Interrupt(func() { stops++ })
	if stops != 0 || first.Err() != nil {
		t.Error("an interrupt between cells had an effect")
	}

	s.Begin("2", nil)
	derived, release := context.WithTimeout(first, time.Hour)
	defer release()
	s.Interrupt(func() { stops++ })
	if err := s.End(first.Err()); stops != 1 || !errors.Is(err, ErrInterrupted) {
		t.Errorf("%d stops and error %v after an interrupt", stops, err)
	}

	s.Begin("3", nil)
	own, cancel := context.WithCancel(s.Context())
	defer cancel()
	if s.Context().Err() != nil || !Replaceable(first) || !Replaceable(derived) || !Replaceable(context.Background()) || Replaceable(own) {
		t.Error("the next cell does not get a fresh context, or would lose its own")
	}
}

func TestProgressIsLateSparseAndInPlace(t *testing.T) {
	var kinds []string
	start := time.Now()
	line := newProgressLine("id", func(kind string, _ any) error { kinds = append(kinds, kind); return nil }, start)
	line.erase()
	for elapsed := time.Duration(0); elapsed < progressDelay+2*progressInterval; elapsed += time.Millisecond {
		line.update(nmf.Progress{Stage: "fitting"}, start.Add(elapsed))
	}
	line.erase()
	if want := []string{"display_data", "update_display_data", "update_display_data"}; !slices.Equal(kinds, want) {
		t.Errorf("published %q, want %q", kinds, want)
	}
}

func TestRender(t *testing.T) {
	column := series.New([]int{7}, series.Int, "count")
	frame := dataframe.New(column)
	for _, c := range []struct {
		value      any
		mime, want string
	}{
		{frame, display.HTML, "<td>7</td>"},
		{&frame, display.HTML, "<td>7</td>"},
		{column, display.HTML, "<th>count</th>"},
		{mat.NewDense(1, 2, []float64{1, 2.5}), display.Text, "2.500\n1 × 2 matrix"},
		{plot.New(), "image/svg+xml", "</svg>"},
		{(*nmf.Model)(nil), display.Text, "(*nmf.Model)(nil)"},
	} {
		got, err := Render(c.value)
		if content, _ := got[c.mime].(string); err != nil || !strings.Contains(content, c.want) {
			t.Errorf("%T: got %q and %v, want %q", c.value, content, err, c.want)
		}
	}
	if _, err := Render(frame.Select("absent")); err == nil {
		t.Error("a failed dataframe is not an error")
	}
	if got, _ := Render(7); got != nil {
		t.Errorf("a number renders as %v", got)
	}
	text := Plain("a" + strings.Repeat("é", maxPlainBytes))[display.Text].(string)
	if len(text) > maxPlainBytes+100 || !utf8.ValidString(text) {
		t.Errorf("long text is cut to %d bytes, or within a letter", len(text))
	}
}
