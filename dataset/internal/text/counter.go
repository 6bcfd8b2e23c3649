package text

import (
	"slices"
	"strings"
	"sync"

	"github.com/nmfkit/nmfkit/dataset/internal/assemble"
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
	c.lexicon = lexicon{termOfKey: map[string]int32{}, phrases: map[[2]int32]int32{}}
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
	x := &c.lexicon
	t := &Terms{Texts: make([]int, len(x.terms)), Uses: make([]int, len(x.terms)), terms: x.terms}
	uses := make([]int64, len(x.forms))
	for _, w := range c.workers {
		if w == nil {
			continue
		}
		w.cache.addUses(uses)
		for id, stat := range w.stats {
			t.Texts[id] += int(stat.texts)
			t.Uses[id] += stat.uses
		}
	}
	t.nameWords(x.forms, uses)
	return t, nil
}

// Terms describes what a Counter found.
type Terms struct {
	Texts, Uses []int // for each term, the texts that hold it and its occurrences
	terms       []term
}

// A term is a word, or a shorter term followed by a word.
type term struct {
	name         string // of a word
	prefix, last int32  // of a phrase
}

// IsWord reports whether a term is a single word.
func (t *Terms) IsWord(id int32) bool { return t.terms[id].name != "" }

// Name returns how a term is shown: each word in its commonest form.
func (t *Terms) Name(id int32) string {
	term := t.terms[id]
	if t.IsWord(id) {
		return term.name
	}
	return t.Name(term.prefix) + " " + t.Name(term.last)
}

func (t *Terms) nameWords(forms []form, uses []int64) {
	// Several workers, and several spellings, may have entered one form.
	// That needs adding up only for the terms that have more than one.
	varied := map[int32]map[string]int64{}
	for _, f := range forms {
		if name := &t.terms[f.term].name; *name == "" {
			*name = f.text
		} else if *name != f.text && varied[f.term] == nil {
			varied[f.term] = map[string]int64{}
		}
	}
	for i, f := range forms {
		if totals := varied[f.term]; totals != nil {
			totals[f.text] += uses[i]
		}
	}
	for id, totals := range varied {
		name := &t.terms[id].name
		for text, n := range totals {
			if most := totals[*name]; n > most || n == most && text < *name {
				*name = text
			}
		}
	}
}

// lexicon numbers the terms for all workers.
type lexicon struct {
	mutex     sync.Mutex
	terms     []term
	forms     []form
	termOfKey map[string]int32
	phrases   map[[2]int32]int32
}

type form struct {
	text string
	term int32
}

func (x *lexicon) word(text, key string) (formID, termID int32) {
	// A copy does not keep the whole document in memory.
	same := text == key
	if text = strings.Clone(text); same {
		key = text
	} else {
		key = strings.Clone(key)
	}
	x.mutex.Lock()
	defer x.mutex.Unlock()
	id, known := x.termOfKey[key]
	if !known {
		id = int32(len(x.terms))
		x.termOfKey[key], x.terms = id, append(x.terms, term{})
	}
	x.forms = append(x.forms, form{text, id})
	return int32(len(x.forms) - 1), id
}

// appendPhrases appends to the words of a text its phrases of up to longest words.
func (x *lexicon) appendPhrases(ids []int32, longest int) []int32 {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	words := ids
	for i, prefix := range words {
		for _, last := range words[i+1 : min(i+longest, len(words))] {
			id, known := x.phrases[[2]int32{prefix, last}]
			if !known {
				id = int32(len(x.terms))
				x.phrases[[2]int32{prefix, last}], x.terms = id, append(x.terms, term{prefix: prefix, last: last})
			}
			ids, prefix = append(ids, id), id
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

// meet returns the entry of a word that is long or new.
func (w *worker) meet(key wordKey, word string) *entry {
	e := w.cache.add(key, word)
	if e.uses == 0 {
		e.term = dropped
		if form, key, ok := w.analyzer.analyze(word); ok {
			e.form, e.term = w.lexicon.word(form, key)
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
