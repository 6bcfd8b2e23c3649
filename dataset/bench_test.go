package dataset

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/nmfkit/nmfkit/internal/corpus"
)

func generated(header string, rows int, row func(w io.Writer, i int)) string {
	var file bytes.Buffer
	file.WriteString(header)
	for i := range rows {
		row(&file, i)
	}
	return file.String()
}

func BenchmarkRead(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	header, body, _ := strings.Cut(string(must(io.ReadAll(must(gzip.NewReader(corpus.Demo()))))), "\n")
	texts := header + "\n" + strings.Repeat(body, 10)
	const entries = 1_000_000
	sizes := fmt.Sprintln(banner+"10000 20000", entries)
	for _, c := range []struct {
		name, content string
		tokens        Tokens
	}{
		{name: "tiny", content: cleanTexts},
		{name: "texts", content: texts},
		{name: "texts-gzip", content: gzipped(texts)},
		{name: "texts-stems-phrases", content: texts, tokens: Tokens{Stem: true, NGrams: 2}},
		{name: "market-by-row", content: generated(sizes, entries, func(w io.Writer, i int) {
			_, _ = fmt.Fprintln(w, 1+i/100, 1+i%100*200+random.IntN(200), 1+random.IntN(12))
		})},
		{name: "market-scattered", content: scatteredMarket(10_000, 20_000, entries)},
		{name: "wide", content: generated(strings.Join(numbered("t", 0, 5000), ",")+"\n", 1000, func(w io.Writer, _ int) {
			_, _ = io.WriteString(w, strings.Repeat("0,0,0,0,3,0,0,0,0,0,", 499)+"0,0,0,0,3,0,0,0,0,0\n")
		})},
		{name: "long", content: generated("document,term,count\n", entries, func(w io.Writer, i int) {
			_, _ = fmt.Fprintf(w, "d%d,t%d,2\n", i/100, random.IntN(20_000))
		})},
		{name: "edges", content: generated("time,source,target\n", entries, func(w io.Writer, i int) {
			_, _ = fmt.Fprintf(w, "%d,%d,%d\n", 1_600_000_000+i/10, random.IntN(2000), random.IntN(2000))
		})},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.SetBytes(int64(len(c.content)))
			b.ReportAllocs()
			for b.Loop() {
				must(ReadFrom(b.Context(), strings.NewReader(c.content), "in", &ReadOptions{Tokens: c.tokens}))
			}
		})
	}
}

func BenchmarkWeight(b *testing.B) {
	m := must(ReadFrom(b.Context(), strings.NewReader(scatteredMarket(10_000, 20_000, 1_000_000)), "in", nil))
	for _, w := range []Weighting{TFIDF, Binary, Log} {
		b.Run(w.String(), func(b *testing.B) {
			for b.Loop() {
				m.Weight(w)
			}
		})
	}
}
