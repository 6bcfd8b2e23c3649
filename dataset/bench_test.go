package dataset

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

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
		{name: "long-quoted-scattered", content: generated("document,term,count\n", entries, func(w io.Writer, _ int) {
			_, _ = fmt.Fprintf(w, "\"d%d\",\"t%d\",2\n", random.IntN(10_000), random.IntN(20_000))
		})},
		{name: "long-json", content: generated("[", entries/10, func(w io.Writer, i int) {
			_, _ = fmt.Fprintf(w, `{"document":"d%d","term":"t%d","count":2},`, i/100, random.IntN(20_000))
		}) + "{}]"},
		{name: "wide-decimals", content: generated(strings.Join(numbered("t", 0, 100), ","), entries, func(w io.Writer, i int) {
			_, _ = fmt.Fprintf(w, "%c%.4f", ",\n"[1-min(1, i%100)], random.Float64())
		})},
		{name: "texts-cyrillic", content: header + "\n" + strings.Map(func(r rune) rune {
			if r >= 'a' && r <= 'z' {
				return r - 'a' + 'а'
			}
			return r
		}, body)},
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

func BenchmarkReadParquet(b *testing.B) {
	type record struct {
		Document string `parquet:"document,dict"`
		Term     string `parquet:"term,dict"`
		Count    int64  `parquet:"count"`
	}
	records, random := make([]record, 300_000), rand.New(rand.NewPCG(1, 2))
	for i := range records {
		records[i] = record{fmt.Sprint("d", i/100), fmt.Sprint("t", random.IntN(20_000)), 2}
	}
	var file bytes.Buffer
	if err := parquet.Write(&file, records); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		must(ReadFrom(b.Context(), bytes.NewReader(file.Bytes()), "in", nil))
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
