package text

import (
	"slices"

	"github.com/nmfkit/nmfkit/dataset/internal/assemble"
	"github.com/nmfkit/nmfkit/dataset/internal/intern"
	"github.com/nmfkit/nmfkit/dataset/internal/pipeline"
)

// batchBytes is how much text a worker takes at a time.
const batchBytes = 128 << 10

// Counter counts the terms of texts on every core, one row a text. Terms are
// numbered as workers meet them, so the numbers differ between runs; sorting
// the result of Finish removes the difference.
type Counter struct {
	analyzer *Analyzer
	jobs     *pipeline.Pipeline[*batch]
	workers  []*worker
	lexicon  lexicon
	filling  *batch
	spare    []*batch
	rows     int32
}

type batch struct {
	firstRow int32
	texts    []string
	tokens   [][]string // in place of texts, from a custom tokenizer
	size     int
	entries  assemble.Entries
}

// NewCounter returns a Counter that passes its counts to sink.
func NewCounter(a *Analyzer, sink assemble.Sink) *Counter {
	c := &Counter{analyzer: a, filling: new(batch)}
	c.jobs = pipeline.New(func(b *batch) error {
		c.spare = append(c.spare, b)
		return sink.Add(&b.entries)
	})
	c.workers = make([]*worker, c.jobs.Workers())
	return c
}

// Add counts the next text. A custom tokenizer runs here, on the caller's goroutine.
func (c *Counter) Add(text string) error {
	b := c.filling
	if tokenize := c.analyzer.Tokenizer; tokenize != nil {
		b.tokens = append(b.tokens, append([]string(nil), tokenize(text)...))
	} else {
		b.texts = append(b.texts, text)
	}
	c.rows++
	if b.size += len(text) + 1; b.size < batchBytes {
		return nil
	}
	return c.submit()
}

func (c *Counter) submit() error {
	b := c.filling
	c.filling = &batch{firstRow: c.rows}
	if n := len(c.spare); n > 0 {
		c.filling.entries, c.spare = c.spare[n-1].entries, c.spare[:n-1]
	}
	return c.jobs.Submit(func(id int) *batch {
		if c.workers[id] == nil {
			c.workers[id] = &worker{analyzer: c.analyzer, lexicon: &c.lexicon, cache: newWordCache()}
		}
		c.workers[id].count(b)
		return b
	})
}

// Finish waits for the workers, and returns the terms by the numbers that the sink was given.
func (c *Counter) Finish() (*Terms, error) {
	if err := c.submit(); err != nil {
		return nil, err
	}
	if err := c.jobs.Drain(); err != nil {
		return nil, err
	}
	n, forms := c.lexicon.terms.Len(), make([]form, c.lexicon.forms.Len())
	t := &Terms{Texts: make([]int, n), Uses: make([]int, n), names: c.lexicon.terms.Names(), phrases: make([][2]int32, n)}
	for id, phrase := range c.lexicon.terms.Pairs() {
		t.phrases[id] = phrase
	}
	for _, w := range c.workers {
		if w == nil {
			continue
		}
		for _, s := range w.cache.slots {
			if s.uses > 0 && s.form != dropped {
				forms[s.form] = form{s.term, forms[s.form].uses + int(s.uses)}
			}
		}
		for id, stat := range w.stats {
			t.Texts[id] += int(stat.texts)
			t.Uses[id] += stat.uses
		}
	}
	t.nameWords(forms, c.lexicon.forms.Names())
	return t, nil
}

// Terms describes what a Counter found.
type Terms struct {
	Texts, Uses []int      // for each term, the texts that hold it and its occurrences
	names       []string   // of the words
	phrases     [][2]int32 // a shorter term, and the word that follows it
}

// IsWord reports whether a term is a single word.
func (t *Terms) IsWord(id int32) bool { return t.names[id] != "" }

// Name returns how a term is shown: each word in its commonest form.
func (t *Terms) Name(id int32) string {
	if t.IsWord(id) {
		return t.names[id]
	}
	return t.Name(t.phrases[id][0]) + " " + t.Name(t.phrases[id][1])
}

// nameWords replaces each word's key by its commonest form. The key has the uses that no other form has.
func (t *Terms) nameWords(forms []form, spellings []string) {
	most := slices.Clone(t.Uses)
	for _, f := range forms {
		most[f.term] -= f.uses
	}
	for i, f := range forms {
		if name := &t.names[f.term]; f.uses > most[f.term] || f.uses == most[f.term] && spellings[i] < *name {
			*name, most[f.term] = spellings[i], f.uses
		}
	}
}

// lexicon numbers the terms for all workers.
type lexicon struct {
	terms intern.Numbers // words by their keys, and phrases as pairs
	forms intern.Numbers // those that differ from their keys
}

type form struct {
	term int32
	uses int
}

// appendPhrases appends to the words of a text its phrases of up to longest words.
func (x *lexicon) appendPhrases(ids []int32, longest int) []int32 {
	words := ids
	for i, prefix := range words {
		for _, last := range words[i+1 : min(i+longest, len(words))] {
			prefix = x.terms.Pair(prefix, last)
			ids = append(ids, prefix)
		}
	}
	return ids
}

type worker struct {
	analyzer *Analyzer
	lexicon  *lexicon
	cache    wordCache
	stats    []termStat
	spans    []span
	keys     [128]wordKey
	ids      []int32 // the terms of the current text, in order
}

type termStat struct {
	inText, texts int32
	uses          int
}

func (w *worker) count(b *batch) {
	b.entries.Resize(0)
	for i, text := range b.texts {
		text = withoutMarkup(unescaped(text))
		w.spans = segment(w.spans[:0], text)
		w.addWords(text, w.spans)
		w.emit(&b.entries, b.firstRow+int32(i))
	}
	for i, tokens := range b.tokens {
		for _, token := range tokens {
			w.addWords(token, []span{{0, len(token)}})
		}
		w.emit(&b.entries, b.firstRow+int32(i))
	}
}

func (w *worker) addWords(text string, spans []span) {
	n := len(w.ids)
	ids := slices.Grow(w.ids, len(spans))[:n+len(spans)]
	for run := range slices.Chunk(spans, len(w.keys)) {
		for i, key := range w.cache.keysOf(w.keys[:], text, run) {
			e := &w.cache.slot(key).entry
			if e.uses == 0 {
				e = w.meet(key, text[run[i].start:run[i].end])
			}
			e.uses++
			// Stop words come at random, so they are skipped without a branch.
			ids[n] = e.term
			n += 1 + int(e.term>>31)
		}
	}
	w.ids = ids[:n]
}

// meet returns the entry of a new word.
func (w *worker) meet(key wordKey, word string) *entry {
	e := w.cache.add(key)
	e.form, e.term = dropped, dropped
	if form, key, ok := w.analyzer.analyze(word); ok {
		if e.term = w.lexicon.terms.Name(key); form != key {
			e.form = w.lexicon.forms.Name(form)
		}
	}
	return e
}

// emit turns the terms of the current text into a row.
func (w *worker) emit(entries *assemble.Entries, row int32) {
	if w.analyzer.NGrams > 1 {
		w.ids = w.lexicon.appendPhrases(w.ids, w.analyzer.NGrams)
	}
	distinct := 0
	for _, id := range w.ids {
		if int(id) >= len(w.stats) {
			w.stats = append(w.stats, make([]termStat, int(id)+1-len(w.stats))...)
		}
		stat := &w.stats[id]
		w.ids[distinct] = id
		distinct += int(uint32(stat.inText-1) >> 31) // if this is its first use
		stat.inText++
	}
	added := entries.Extend(distinct)
	for p, id := range w.ids[:distinct] {
		stat := &w.stats[id]
		added.Row[p], added.Col[p], added.Value[p] = row, id, float64(stat.inText)
		*stat = termStat{texts: stat.texts + 1, uses: stat.uses + int(stat.inText)}
	}
	w.ids = w.ids[:0]
}
