package main

import (
	"github.com/spf13/pflag"
)

// In each usage text, the word in backquotes stands for the flag's value.

const defaultReport = "report.html"

func (j *job) resultFlags(f *pflag.FlagSet) string {
	f.StringVar(&j.exportDir, "export", "", "write the factors, losses, summary and saved model into `DIR`")
	f.Var(topicNames(&j.names), "names", "name the topics in order, or by number: a `LIST` such as \"Law,War,5=Schools\"")
	f.StringArrayVar(&j.by, "by", nil, "give the topics' shares in each group of a metadata `COLUMN`; may be repeated")
	f.BoolVar(&j.noExcerpts, "no-excerpts", false, "keep every quotation of the texts out of the report and the saved model")
	return "Results"
}

func (j *job) runFlags(f *pflag.FlagSet) string {
	f.Var(spelled(&j.read.Period), "period", "cut time by this `LENGTH`: hour, day, week, month, quarter, year, decade, 5y, distinct (default: to suit the dates)")
	f.Var(whole(&j.request.Options.Threads, 0), "threads", "use `N` threads; results do not depend on it (default: one per core)")
	f.BoolVarP(&j.verbose, "verbose", "v", false, "print the objective after every iteration")
	return j.quietFlag(f)
}

func (j *job) quietFlag(f *pflag.FlagSet) string {
	f.BoolVarP(&j.quiet, "quiet", "q", false, "print only results, warnings and errors")
	return "General"
}

func (j *job) reportFlags(f *pflag.FlagSet) string {
	f.StringVarP(&j.reportPath, "output", "o", j.reportPath, "write the report to `FILE`, or to standard output for -")
	f.StringVar(&j.title, "title", "", "head the report with this `TEXT`")
	f.StringVar(&j.comparePath, "compare", "", "match the topics with those of a saved `MODEL` in the report")
	f.StringVar(&j.figuresDir, "figures", "", "write every figure into `DIR`")
	f.Var(formats(&j.figureFormats), "figure-formats", "write figures in this `LIST` of formats (default svg,png,pdf)")
	f.StringVar(&j.font, "font", "", "set figures in `FONT`: sans, serif, mono, or a .ttf or .otf file (default sans)")
	return "Report and figures"
}

func (j *job) modelFlags(f *pflag.FlagSet) string {
	o := &j.request.Options
	f.VarP(parser(j.setRanks), "topics", "k", "find `N` topics; or compare ranks and take the best, with auto, 2..20 or 5,10,20 (default 10, or fewer if the matrix is smaller)")
	f.Var(spelled(&o.Kind), "model", "fit this `KIND`: classic, logistic or temporal (default: temporal for dated rows, logistic for a 0/1 table, else classic)")
	f.Var(spelled(&j.request.Weighting), "weight", "apply this `WEIGHTING` first: none, tfidf, binary or log (default: tfidf for texts and counts, but none under kl; log for edges)")
	f.Var(spelled(&o.Loss), "loss", "minimize this `LOSS`: frobenius, kl, is, beta or logloss (default frobenius, or logloss for the logistic model)")
	f.Var(spelled(&o.Solver), "solver", "use this `SOLVER`: hals, extrapolated, cd, mu (or mur), lbfgs, gradient or sgd (default: the fastest)")
	f.Var(spelled(&o.Init), "init", "begin from this `START`: merged, nndsvd, nndsvda, nndsvdar, svd or random (default: to suit the model)")
	f.StringVar(&j.warmStartPath, "warm-start", "", "begin from the topics of a saved `MODEL`")
	f.StringVar(&j.startW, "start-w", "", "begin from the W in `FILE`, a table of documents by topics")
	f.StringVar(&j.startH, "start-h", "", "begin from the H in `FILE`, a table of terms by topics, or of topics by terms")
	f.Var(whole(&o.Restarts, 0), "restarts", "make `N` more fits from random starts, and keep the best")
	return j.stoppingFlags(f)
}

func (j *job) stoppingFlags(f *pflag.FlagSet) string {
	o := &j.request.Options
	f.Var(whole(&o.MaxIter, 1), "max-iter", "stop after `N` iterations (default: the solver's)")
	f.Var(amountOrNone(&o.Tol), "tol", "stop when an iteration gains less than this `SHARE` of the loss explained; 0 runs to --max-iter (default: the solver's)")
	f.Uint64Var(&o.Seed, "seed", 0, "draw random numbers from the seed `N`")
	return "Model"
}

func (j *job) classicFlags(f *pflag.FlagSet) string {
	o := &j.request.Options
	f.Var(number(&o.Beta), "beta", "minimize the beta divergence of exponent `X`: 2 is Frobenius, 1 KL and 0 Itakura-Saito")
	f.Var(amount(&o.Penalty.L1W), "l1-w", "give documents fewer topics, by an L1 penalty of `X`: 0.01 is mild and 0.3 strong")
	f.Var(amount(&o.Penalty.L1H), "l1-h", "give topics fewer terms, by an L1 penalty of `X`")
	f.Var(amount(&o.Penalty.L2W), "l2-w", "shrink W by an L2 penalty of `X`")
	f.Var(amount(&o.Penalty.L2H), "l2-h", "shrink H by an L2 penalty of `X`")
	f.BoolVar(&o.Penalty.Absolute, "absolute-penalties", false, "take the penalties in the data's units, as scikit-learn does")
	f.Var(guides(&o.Guides), "seed-words", "steer one topic towards `WORDS`, as in \"War=army,navy\"; may be repeated")
	return "Classic model"
}

func (j *job) rankFlags(f *pflag.FlagSet) string {
	f.Var(whole(&j.ranks.Folds, 2), "folds", "hold out one row in `N` at a time (default 4)")
	f.Var(wholeOr(&j.ranks.MaxRows, -1), "max-rows", "compare ranks on a sample of at most `N` rows; 0 uses all (default 50,000)")
	return "Comparing ranks"
}

func (j *job) stabilityFlags(f *pflag.FlagSet) string {
	f.BoolVar(&j.stability, "stability", false, "refit on parts of the rows, and score how well each topic comes back")
	f.Var(whole(&j.refits, 2), "refits", "measure stability by `N` refits (default 20)")
	return "Stability"
}

func (j *job) temporalFlags(f *pflag.FlagSet) string {
	o := &j.request.Options.Temporal
	f.Var(amountOrAuto(&o.Smoothing), "smoothing", "tie each topic to itself in neighbouring periods by `X`; 0 frees it (default auto: chosen on held-out rows)")
	f.Var(amountOrAuto(&o.Sparsity), "sparsity", "give documents fewer topics, by a penalty of `X` (default 0.05)")
	f.Var(wholeOr(&o.Window, 1), "window", "smooth over `N`/2 periods on each side (default 2)")
	return "Temporal model"
}

func (j *job) logisticFlags(f *pflag.FlagSet) string {
	o := &j.request.Options.Logistic
	f.Var(spelled(&o.Intercept), "intercept", "fit this `KIND` of intercept: global or column (default column)")
	f.Var(amountOrAuto(&o.Ridge), "ridge", "shrink both factors by a penalty of `X`; 0 drops it (default 1, or less for a tiny table)")
	f.Var(amount(&o.LearningRate), "learning-rate", "start the gradient and sgd solvers with a step of `X` (default 1, or 0.001 as published)")
	f.Var(amount(&o.Epsilon), "epsilon", "guard the mu solver's division with `X` (default 1e-10)")
	f.Var(spelled(&o.Metric), "metric", "also trace this `MEASURE` in loss.csv: logloss or mse per cell, logloss-sum or mse-sum")
	f.BoolVar(&o.AsPublished, "as-published", false, "run mu, gradient or sgd as the R package nmfbin does, defects included")
	return "Logistic model"
}

func (j *job) likeliestFlag(f *pflag.FlagSet) string {
	f.Var(whole(&j.likeliest, 1), "likeliest", "export each row's `N` likeliest absent items, under the logistic model")
	return "Predictions"
}

func (j *job) fileFlags(f *pflag.FlagSet) string {
	r := &j.read
	f.Var(spelled(&r.Format), "format", "read this `FORMAT`: csv, jsonl, xlsx, parquet, mtx, npz or text (default: from the file)")
	f.Var(spelled(&r.Layout), "layout", "take a table to have this `LAYOUT`: texts, wide, long or edges (default: from its columns)")
	f.StringVar(&r.Separator, "separator", "", "split fields at this `CHARACTER`, or at tab or space (default: from the file)")
	f.StringVar(&r.Encoding, "encoding", "", "decode text from this `ENCODING`, such as windows-1252 (default utf-8)")
	f.StringVar(&r.Sheet, "sheet", "", "read the spreadsheet's sheet of this `NAME` or number")
	f.Var(whole(&r.HeaderLine, 1), "header-line", "take the column names from line `N`")
	f.BoolVar(&r.NoHeader, "no-header", false, "read the first line as data")
	f.BoolVar(&r.Transpose, "transpose", false, "read a matrix that has terms in rows and documents in columns")
	f.StringVar(&r.TermsFile, "terms-file", "", "name a matrix's terms from `FILE`, one per line")
	f.StringVar(&r.IDsFile, "ids-file", "", "name a matrix's documents from `FILE`, one per line")
	f.StringVar(&r.LabelsFile, "labels-file", "", "read a label for each document from `FILE`, one per line")
	f.BoolVar(&r.Undirected, "undirected", false, "count each edge in both directions")
	f.Var(spelled(&r.Decimal), "decimal", "read this decimal `MARK`: point or comma (default: from the file)")
	f.Var(spelled(&r.Blank), "blank", "give blank cells this `MEANING`: zero or missing")
	f.Var(spelled(&r.DateOrder), "date-order", "read a date such as 03/04/2020 in this `ORDER`: dmy or mdy")
	f.StringVar(&r.TimeFormat, "time-format", "", "read times by a `LAYOUT` such as %d.%m.%Y or 02.01.2006, or as number, year, spreadsheet, unix or unix-ms")
	f.BoolVar(&r.DropUndated, "drop-undated", false, "leave out the rows that have no time")
	return "Input file"
}

func (j *job) columnFlags(f *pflag.FlagSet) string {
	r := &j.read
	f.StringVar(&r.Text, "text", "", "take the texts from `COLUMN`; several, separated by commas, are joined")
	f.StringVar(&r.ID, "id", "", "take the documents' ids from `COLUMN`")
	f.StringVar(&r.Time, "time", "", "take the dates from `COLUMN`")
	f.StringVar(&r.Term, "term", "", "take a long table's terms from `COLUMN`")
	f.StringVar(&r.Value, "value", "", "take a long table's counts, or the edges' weights, from `COLUMN`")
	f.StringVar(&r.Source, "source", "", "take the edges' sources from `COLUMN`")
	f.StringVar(&r.Target, "target", "", "take the edges' targets from `COLUMN`")
	f.StringSliceVar(&r.Metadata, "metadata", nil, "keep this `LIST` of columns as metadata, not as terms")
	f.StringSliceVar(&r.Ignore, "ignore", nil, "leave out this `LIST` of columns")
	return "Columns, by name or number, or \"none\""
}

func (j *job) textFlags(f *pflag.FlagSet) string {
	r, t := &j.read, &j.read.Tokens
	f.StringVar(&t.Language, "language", "", "drop the stop words of this `LANGUAGE`, by code or name, or of \"none\" (default: from the texts)")
	f.StringVar(&r.StopWordsFile, "stop-words", "", "also drop the words in `FILE`")
	f.StringVar(&r.VocabularyFile, "vocabulary", "", "count only the terms in `FILE`")
	f.BoolVar(&t.Stem, "stem", false, "merge the forms of a word, and show the commonest")
	f.Var(whole(&t.NGrams, 1), "ngrams", "also count phrases of up to `N` words")
	f.Var(whole(&t.MinLength, 1), "min-length", "drop words of fewer than `N` characters (default 2)")
	f.BoolVar(&t.KeepNumbers, "keep-numbers", false, "count numbers as words")
	f.Var(whole(&t.Passages, 1), "passages", "split long texts into passages of about `N` words")
	f.Var(whole(&t.MinDF, 1), "min-df", "drop terms that are in fewer than `N` documents (default: 1 to 5, by their number)")
	f.Var(amount(&t.MaxDF), "max-df", "drop terms that are in more than this `SHARE` of the documents (default 0.7)")
	f.Var(wholeOr(&t.MaxTerms, -1), "max-terms", "keep the `N` commonest terms; 0 keeps all (default 100,000)")
	return "Texts"
}
