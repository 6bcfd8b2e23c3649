package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nmfkit/nmfkit/dataset/internal/cell"
	"github.com/nmfkit/nmfkit/dataset/internal/table"
	"github.com/nmfkit/nmfkit/dataset/internal/text"
	"github.com/nmfkit/nmfkit/internal/spell"
)

func (p *plan) readTexts() error {
	if err := p.chooseTokens(); err != nil {
		return err
	}
	analyzer, err := p.recipe.analyzer()
	if err != nil {
		return err
	}
	counter, passages, documents := text.NewCounter(analyzer, p.sink), p.recipe.Tokens.Passages, 0
	// A part's keys count the rows of the matrix that each text makes.
	err = p.eachRow(func(t *part, row table.Row) error {
		document := p.textOf(row)
		if p.rows.scratch == nil && p.table.Borrowed {
			document = strings.Clone(document)
		}
		texts := []string{document}
		if passages > 0 {
			texts = text.Passages(document, passages)
		}
		t.cells.Texts, t.keys = append(t.cells.Texts, texts...), append(t.keys, int32(len(texts)))
		t.holdLabels(row, t.idOf(row))
		return nil
	}, func(t *part) error {
		texts := t.cells.Texts
		for i, n := range t.keys {
			documents++
			for k, passage := range texts[:n] {
				id := orNumber(t.cells.IDs[i], documents)
				if passages > 0 {
					id += "#" + strconv.Itoa(k+1)
				}
				if err := cmp.Or(p.rows.keepText(passage), p.addRow(&t.cells, i, id), counter.Add(passage)); err != nil {
					return err
				}
			}
			texts = texts[n:]
		}
		return nil
	})
	if err != nil {
		return err
	}
	if passages > 0 {
		p.note("%s cut into %s (--passages)", count(documents, "text"), count(p.rows.count, "passage"))
	}
	found, err := counter.Finish()
	if err != nil {
		return err
	}
	p.labels.Kind = Texts
	return p.chooseTerms(found, analyzer)
}

func (p *plan) textOf(row table.Row) string {
	document := ""
	for _, c := range p.texts {
		part := strings.TrimSpace(row.Cells[c.index])
		switch {
		case part == cell.Null || part == "NA" || part == "": // NA is how R writes a missing text.
		case document == "":
			document = part
		default:
			document += "\n\n" + part
		}
	}
	return document
}

// chooseTokens fills in the recipe's text settings, except for the limits that depend on the counts.
func (p *plan) chooseTokens() error {
	o := &p.opts
	if o.Recipe != nil && o.Recipe.Tokens != nil {
		p.recipe.Tokens, p.recipe.CustomTokenizer = o.Recipe.Tokens, o.Recipe.CustomTokenizer
		return nil
	}
	t := o.Tokens
	stopWords, err := p.wordList(o.StopWordsFile)
	if err != nil {
		return err
	}
	vocabulary, err := p.wordList(o.VocabularyFile)
	if err != nil {
		return err
	}
	if o.VocabularyFile != "" && vocabulary == nil {
		return fmt.Errorf("%s lists no terms: give one a line", o.VocabularyFile)
	}
	t.StopWords = slices.Concat(t.StopWords, strings.FieldsFunc(strings.Join(stopWords, " "), func(r rune) bool { return strings.ContainsRune(" \t,;", r) }))
	t.Vocabulary = slices.Concat(t.Vocabulary, vocabulary)
	t.NGrams, t.MinLength = max(1, t.NGrams), cmp.Or(t.MinLength, defaultMinLength)
	languages, _ := text.ParseLanguages(t.Language) // checked already
	switch {
	case !t.detectsLanguage():
	case t.Tokenizer != nil || o.Recipe != nil: // A model of counts has its own idea of stop words.
		languages = nil
	default:
		languages = p.detectLanguages()
	}
	t.Language = text.Codes(languages)
	p.recipe.Tokens, p.recipe.CustomTokenizer = &t, t.Tokenizer != nil
	return nil
}

func (p *plan) detectLanguages() []*text.Language {
	var sample []string
	for _, row := range p.table.Sample {
		if document := p.textOf(row); document != "" {
			sample = append(sample, document)
		}
	}
	languages := text.Detect(sample)
	if languages == nil {
		p.note("language: not recognised, so English stop words are removed (--language, --stop-words)")
		languages, _ = text.ParseLanguages("en")
		return languages
	}
	p.note("language: %s, whose stop words are removed (--language, --stop-words)", languageNames(languages))
	return languages
}

func (p *plan) chooseTerms(found *text.Terms, analyzer *text.Analyzer) error {
	t := p.recipe.Tokens
	switch {
	case p.opts.Recipe != nil:
		p.unpruned = true
		if p.labels.Terms, p.places = sortedTerms(found, allTerms(found)); len(p.labels.Terms) == 0 {
			p.labels.Terms = []string{""} // New texts may all be empty, and a matrix needs a column.
		}
		return nil
	case len(t.Vocabulary) > 0:
		return p.useVocabulary(found, analyzer)
	case len(found.Texts) == 0:
		return fmt.Errorf("column %s has no words apart from stop words and numbers: check --text, or use --language none, --keep-numbers or --min-length 1", p.texts[0].name())
	}
	kept, common := t.prune(found, p.rows.count)
	if kept == nil {
		return fmt.Errorf("none of the %s is %s: lower --min-df or raise --max-df", count(len(found.Texts), "term"), spell.List(t.limits()))
	}
	p.labels.Terms, p.places = sortedTerms(found, kept)
	if len(kept) < len(found.Texts) {
		p.note("terms: %s of %s kept, those %s (--min-df, --max-df, --max-terms)", spell.Int(len(kept)), spell.Int(len(found.Texts)), spell.List(t.limits()))
	}
	if common != nil {
		p.note("too common to keep: %s (--max-df)", spell.Quoted(termNames(found, common), 8))
	}
	return nil
}

func (p *plan) useVocabulary(found *text.Terms, analyzer *text.Analyzer) error {
	seen := map[string]bool{}
	var repeats []string
	for _, term := range p.recipe.Tokens.Vocabulary {
		if key := analyzer.Key(term); seen[key] {
			repeats = append(repeats, term)
		} else {
			seen[key], p.labels.Terms = true, append(p.labels.Terms, term)
		}
	}
	if repeats != nil {
		p.warn("the vocabulary's %s count as earlier terms, and have no columns of their own", spell.Quoted(repeats, 3))
	}
	p.places = matchTerms(termNames(found, allTerms(found)), p.labels.Terms, analyzer.Key)
	if !slices.ContainsFunc(p.places, func(place int32) bool { return place >= 0 }) {
		return errors.New("no term of the vocabulary occurs in the texts: check --vocabulary and --text")
	}
	return nil
}
