package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/nmfkit/nmfkit/internal/version"
)

// result is what one command line gave.
type result struct {
	status         int
	stdout, stderr string
}

// try runs a command line whose words hold no spaces.
func try(ctx context.Context, line, stdin string) result {
	var stdout, stderr strings.Builder
	status := run(ctx, strings.Fields(line), strings.NewReader(stdin), &stdout, &stderr)
	return result{status, stdout.String(), stderr.String()}
}

func mustRun(t *testing.T, line string) result {
	t.Helper()
	r := try(t.Context(), line, "")
	if r.status != statusOK {
		t.Fatalf("nmfreport %s: status %d\n%s", line, r.status, r.stderr)
	}
	return r
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func wantAll(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(text) {
			t.Errorf("no %s in\n%.2000s", pattern, text)
		}
	}
}

// inStudy moves to an empty folder with three inputs: dated texts on three subjects, votes, and a network.
func inStudy(t *testing.T) {
	t.Chdir(t.TempDir())
	subjects := [][]string{
		strings.Fields("army navy battle soldiers fleet enemy"),
		strings.Fields("school teacher pupils lesson classroom exam"),
		strings.Fields("budget taxes debt revenue spending deficit"),
	}
	random := rand.New(rand.NewPCG(1, 2))
	texts, votes, edges := "id,year,party,text\n", "member,a,b,c,d,e,f\n", "time,source,target,weight\n"
	for i := range 90 {
		texts += fmt.Sprintf("%03d,%d,%s,Mentioned%c", i, 2000+i/30, []string{"left", "right"}[i%2], 'a'+i%26)
		for range 20 {
			texts += " the " + subjects[i%3][random.IntN(6)]
		}
		texts += "\n"
		votes += fmt.Sprintf("m%d,%s,%d\n", i, []string{"1,1,0,0,0", "0,0,1,1,NA"}[i%2], random.IntN(2))
		edges += fmt.Sprintf("2020-01-0%d,n%d,n%d,%d\n", 1+i/30, i%10, i%2+2*random.IntN(5), 1+random.IntN(9))
	}
	write(t, "texts.csv", texts)
	write(t, "votes.csv", votes)
	write(t, "edges.csv", edges)
}

// settings returns the settings of an export as compact JSON.
func settings(t *testing.T, dir string) string {
	t.Helper()
	var summary struct{ Settings json.RawMessage }
	if err := json.Unmarshal([]byte(read(t, filepath.Join(dir, "summary.json"))), &summary); err != nil {
		t.Fatal(err)
	}
	return strings.Join(strings.Fields(string(summary.Settings)), "")
}

func TestAStudyFromFitToNewDocuments(t *testing.T) {
	inStudy(t)
	r := mustRun(t, "texts.csv -k 3 --model classic --export out --by Party --names 2=Second --title Speeches --figures figures --figure-formats svg")
	wantAll(t, r.stdout, `\A  1 +\d+\.\d%  \w+, `, `^  2 .*%  Second: `, "army", "school", "budget", `^left +45( +\d+\.\d){3}$`)
	wantAll(t, r.stderr, `^weighting: tfidf, .*\(--weight\)$`, "^wrote report.html$")
	wantAll(t, read(t, "report.html"), "<title>Speeches", "Second", "Mentioned", "nmfreport texts.csv -k 3 --model classic --by Party")
	wantAll(t, read(t, "out/document-topics.csv"), `\Aid,topic_1,topic_2,topic_3\n000,`)
	wantAll(t, read(t, "out/shares-by-party.csv"), `\Aparty,rows,topic,name,share,low,high\nleft,45,1,`)
	wantAll(t, read(t, "figures/loss.svg"), "<svg")

	write(t, "new.csv", "id,text\n=1+1,The army and the navy sailed\nb,Zebras\n")
	r = mustRun(t, "transform out/model.nmf new.csv --export scored")
	wantAll(t, r.stderr, "50.0% of the input is unknown", "^warning: Zero weights for 1 document")
	wantAll(t, r.stdout, `100\.0%.*army`)
	wantAll(t, read(t, "scored/document-topics.csv"), `^'=1\+1,`, "^b,0,0,0$")

	mustRun(t, "fit texts.csv --warm-start out --export more")
	wantAll(t, mustRun(t, "compare out more").stdout, `\A(\d\.\d{3} +\d .*\n){3}\z`)

	r = mustRun(t, "fit texts.csv --model classic --start-w out/document-topics.csv --start-h out/term-topics.csv --export resumed -v")
	wantAll(t, r.stderr, `3 topics, `, `iteration 2, .*change -?\d[\d.]*e-`)

	mustRun(t, "report out --no-excerpts --compare more --export public -o public.html")
	if strings.Contains(read(t, "public.html")+read(t, "public/model.nmf"), "Mentioned") {
		t.Error("--no-excerpts left an excerpt in")
	}
}

func TestAReportRecordsTheCommandsThatLeadToIt(t *testing.T) {
	inStudy(t)
	write(t, "words.txt", "army\n")
	mustRun(t, "fit ./texts.csv -k 3 --model classic --stop-words=./words.txt --export out --threads 1")
	const fitted = `id="command">nmfreport fit texts.csv -k 3 --model classic --stop-words=words.txt`
	for line, added := range map[string]string{
		"report out -o report.html":              "",
		"report out --by party":                  "\nnmfreport report out --by party",
		"transform out texts.csv -o report.html": "\nnmfreport transform out texts.csv",
		"update out texts.csv -o report.html":    "\nnmfreport update out texts.csv",
	} {
		mustRun(t, line)
		wantAll(t, read(t, "report.html"), fitted+added+"<")
	}
}

func TestEachModelIsChosenSavedAndReportedAgain(t *testing.T) {
	inStudy(t)
	for input, want := range map[string]string{
		"texts.csv -k 3":              `"model":"temporal".*"weight":"tfidf"`,
		"texts.csv -k 3 --loss kl":    `"model":"classic".*"weight":"none"`,
		"votes.csv -k 2":              `"model":"logistic".*"weight":"none"`,
		"edges.csv -k 2 --undirected": `"model":"temporal".*"weight":"log"`,
	} {
		fitted := mustRun(t, input+" --export out -o fitted.html")
		wantAll(t, settings(t, "out"), want)
		if loaded := mustRun(t, "report out/model.nmf -o loaded.html"); loaded.stdout != fitted.stdout {
			t.Errorf("%s: loaded, the topics are\n%swant\n%s", input, loaded.stdout, fitted.stdout)
		}
		if read(t, "loaded.html") != read(t, "fitted.html") {
			t.Errorf("%s: the loaded model has another report", input)
		}
		mustRun(t, "transform out "+strings.Fields(input)[0]+" --export again")
	}
}

func TestResultsDoNotDependOnThreadsOrOutputNames(t *testing.T) {
	inStudy(t)
	mustRun(t, "texts.csv -k 3 --threads 1 --export a -o a.html")
	mustRun(t, "texts.csv -k 3 --threads=7 --export b -ob.html -q")
	if read(t, "a.html") != read(t, "b.html") || read(t, "a/model.nmf") != read(t, "b/model.nmf") {
		t.Error("the outputs differ")
	}
}

func TestFlagsReachTheFit(t *testing.T) {
	inStudy(t)
	for flags, want := range map[string]string{
		"--solver mur --model classic --init random --seed 7":     `"solver":"mu".*"init":"random".*"seed":7`,
		"--beta 1.5 --max-iter 3 --tol 0":                         `"loss":"beta","beta":1.5.*"max_iter":3,"tol":-1`,
		"--l1-w 0.01 --l2-h 0.02 --restarts 1 --weight log":       `"classic".*"l1_w":0.01,"l2_h":0.02.*"restarts":1.*"weight":"log"`,
		"--seed-words War=army,navy --seed-words school":          `"classic".*"name":"War","words":\["army","navy"\].*\["school"\]`,
		"--smoothing 0 --sparsity 0.2 --window 4 --period 2y":     `"temporal":{"period":"2years","smoothing":0,"sparsity":0.2,"window":4}`,
		"--ridge 0 --intercept global --max-iter 5":               `"logistic".*"intercept":"global","ridge":0,"no_ridge":true.*"weight":"binary"`,
		"--as-published --epsilon 1e-8 --metric mse --max-iter 5": `"solver":"mu".*"epsilon":1e-8,"metric":"mse","as_published":true`,
		"--optimizer sgd --learning-rate 0.5 --max-iter 5":        `"logistic".*"solver":"sgd".*"learning_rate":0.5`,
		"--model classic --period decade":                         `"classic".*"period":"decade"`,
	} {
		mustRun(t, "fit texts.csv -k 3 --export out "+flags)
		wantAll(t, settings(t, "out"), want)
	}
}

func TestStandardInputQuietAndVerbose(t *testing.T) {
	inStudy(t)
	r := try(t.Context(), "fit - -k 3 --model classic --export out --quiet", read(t, "texts.csv"))
	if r.status != statusOK || r.stderr != "" || strings.Count(r.stdout, "\n") != 3 {
		t.Errorf("got %+v", r)
	}
	r = mustRun(t, "report out -o - --names A,B,C,D")
	wantAll(t, r.stdout, `(?i)\A<!doctype html>`)
	wantAll(t, r.stderr, "^warning: There is no topic 4", `%  C: `)
	r = mustRun(t, "fit texts.csv --rank 3 --model classic --export out -v --max_iter 2 --tol 0")
	wantAll(t, r.stderr, `^fitting: iteration 1, objective [\d.]+\nfitting: iteration 2, objective [\d.]+, change \S+$`)
}

func TestComparingRanks(t *testing.T) {
	inStudy(t)
	wantAll(t, mustRun(t, "rank texts.csv -k 2..5 --model classic --export ranks").stdout, `^ +2 .*\d\n +3 .*recommended\n +4 `)
	wantAll(t, read(t, "ranks/ranks.csv"), `\Ak,.*,recommended\n2,.*,false\n3,.*,true\n4,.*,false\n5,.*,false\n\z`)
	wantAll(t, read(t, "ranks/ranks.svg"), "<svg")
	wantAll(t, mustRun(t, "rank texts.csv -k 2 --loss kl").stdout, `\A.*\n +1 .*\n +2 .*\n\n`)

	for _, ranks := range []string{"auto", "2,3,6"} {
		wantAll(t, mustRun(t, "fit texts.csv --model classic --max-terms 12 --folds 3 --export out -k "+ranks).stdout, `\A(.*\n){3}\z`)
		wantAll(t, read(t, "out/ranks.csv"), `^3,.*,true$`)
	}
}

func TestStreamingAndUpdating(t *testing.T) {
	inStudy(t)
	_, rows, _ := strings.Cut(read(t, "texts.csv"), "\n")
	write(t, "many.csv", "number,year,party,text\n"+strings.Repeat(rows, 40))
	r := mustRun(t, "many.csv --id none -k 3 --stream --block-rows 400 --export out --names First")
	wantAll(t, r.stderr, "Classic NMF: 3 topics, 3,600 documents .* a sample of")
	wantAll(t, r.stdout, "army", "school", "budget")
	wantAll(t, read(t, "out/document-topics.csv"), `\Aid,topic_1,topic_2,topic_3\n1,(.*\n)+3600,.*\n\z`)
	wantAll(t, read(t, "out/summary.json"), `"rows": 3600,`, `"weight": "tfidf"`)

	write(t, "new.csv", "id,text\na,army navy zeppelin\nb,army fleet\n")
	r = mustRun(t, "update out new.csv --export updated")
	wantAll(t, r.stderr, "20.0% of the input is unknown")
	wantAll(t, r.stdout, `^  1 .*First: `, "school")
	wantAll(t, read(t, "updated/document-topics.csv"), `\Aid,.*\na,.*\nb,.*\n\z`)
	wantAll(t, read(t, "updated/summary.json"), `"rows": 3602,`)
}

func TestShowPrintsEveryTable(t *testing.T) {
	inStudy(t)
	mustRun(t, "fit texts.csv -k 3 --export out --names First --stability --refits 3")
	mustRun(t, "fit edges.csv -k 2 --export network")
	mustRun(t, "fit votes.csv -k 2 --export votes --likeliest 1")
	wantAll(t, read(t, "votes/likeliest.csv"), `\Aid,rank,term,probability,cell\nm0,1,.*\nm1,1,`)
	want := map[string]string{
		"topics out -n 2":              `topic,name,share,terms\n1,First,0\.\d+,"\w+, \w+"\n`,
		"terms out -n 1 --frex 0.5":    `topic,name,rank,term,weight,probability,score\n1,First,1,.*\n2,`,
		"documents out":                `topic,name,rank,period,id,weight,share,excerpt\n.*Mentioned`,
		"quality out":                  `topic,name,share,npmi,umass,exclusivity\n`,
		"shares out":                   `period,rows,topic,name,share,low,high\n2000,30,1,`,
		"shares out --by party":        `party,rows,.*\nleft,45,1,`,
		"probabilities out":            `period,id,topic_1,topic_2,topic_3\n2000,000,`,
		"residuals out":                `period,id,loss,unexplained\n2000,000,0\.`,
		"similar out --id 007 -n 1":    `period,id,similarity,excerpt\n\d+,\d+,(1|0\.9).*\n\z`,
		"fitted out --id 007":          `period,id,term,fitted\n2000,007,army,`,
		"period-terms out --topic 2":   `.*period.*\n.*2000`,
		"changing-terms out":           `.*term.*\n`,
		"trajectories out --term army": `.*period.*\n.*2000`,
		"drift out":                    `period,count,mean,topic_1,.*\n2000,30,,`,
		"communities network":          `node,period,community,name,strength\nn0,`,
		"evaluation votes":             `.*\n.*\d`,
		"stability out":                `.*stability.*\n1,First,`,
	}
	want["likeliest votes --input votes.csv --id m1 -n 1"] = `id,rank,term,probability,cell\nm1,1,.*,zero\n\z`
	shown := map[string]bool{}
	for line, pattern := range want {
		wantAll(t, mustRun(t, "show "+line).stdout, `\A`+pattern)
		shown[strings.Fields(line)[0]] = true
	}
	if len(shown) != len(tables) {
		t.Errorf("%d of %d tables were tried", len(shown), len(tables))
	}
}

func TestDemo(t *testing.T) {
	t.Chdir(t.TempDir())
	wantAll(t, mustRun(t, "demo --model classic -k 6").stdout, `\bwar\b`, `^  6 `)
	wantAll(t, read(t, "report.html"), "<title>Two centuries of the State of the Union")
	wantAll(t, read(t, "report.html"), "1790")
}

func TestErrorsAreOneLineWithAStatus(t *testing.T) {
	inStudy(t)
	write(t, "empty.csv", "")
	write(t, "negative.csv", "id,a,b\nx,1,2\ny,3,-4\n")
	write(t, "infinite.csv", "id,a,b\nx,1,2\ny,3,inf\n")
	mustRun(t, "fit texts.csv -k 2 --model classic --export out")
	before := read(t, "texts.csv") + read(t, "out/model.nmf")
	for line, want := range map[string]string{
		"":                                     "2 .*nmfreport demo",
		"texts.csv --colour":                   `2 .*unknown flag: --colour \(see nmfreport --help\)`,
		"texts.csv -k 0":                       "2 .*1 or more",
		"texts.csv -k two":                     "2 .*whole number",
		"texts.csv --loss hinge":               "2 .*not one of .*frobenius",
		"texts.csv --l1-w -1":                  "2 .*not negative",
		"texts.csv --tol NaN":                  "2 .*give a number",
		"texts.csv --period fortnight":         "2 .*fortnight",
		"texts.csv votes.csv":                  `2 .*"votes.csv" is one argument too many`,
		"rank texts.csv -k 9..2":               "2 .*rising range",
		"show everything out":                  "2 .*one of topics, terms",
		"show similar out":                     "2 .*--id",
		"show likeliest out":                   "2 .*--input",
		"show drift out":                       "1 .*temporal",
		"fit texts.csv":                        "2 .*--export DIR",
		"tronsform out texts.csv":              `2 .*did you mean "transform"`,
		"texts.csv --stream -k auto":           "2 .*drop --stream",
		"votes.csv --loss kl --model logistic": "2 .*log loss",
		"negative.csv --start-w votes.csv":     "2 .*--start-h",
		"texts.csv --likeliest 3 --export x":   "2 .*logistic",
		"dmeo":                                 `2 .*did you mean "demo"`,
		"transform out --export x":             "2 .*INPUT is missing",
		"absent.csv":                           "1 .*absent.csv",
		"empty.csv":                            "1 .*empty.csv",
		"negative.csv":                         "1 .*negative.csv.*line 3",
		"infinite.csv":                         "1 .*infinite.csv.*line 3",
		"votes.csv -k 7":                       "1 .*from 1 to 6",
		"texts.csv --by author":                `1 .*columns are "party"`,
		"votes.csv --period year":              "1 .*no times",
		"texts.csv --model temporal --loss kl": "2 .*temporal",
		"texts.csv --names 0=None":             "2 .*numbered from 1",
		"texts.csv -o texts.csv":               "1 .*would overwrite the input",
		"texts.csv -o out":                     "1 .*is a folder",
		"texts.csv --export texts.csv":         "1 .*cannot write",
		"transform out texts.csv --export out": "1 .*would overwrite the input",
		"report texts.csv":                     "1 .*not a saved model",
		"report absent.nmf":                    "1 .*absent.nmf",
	} {
		r := try(t.Context(), line+" -q", "")
		if got := fmt.Sprint(r.status, " ", r.stderr); !regexp.MustCompile(`\A`+want+`.*\n\z`).MatchString(got) || r.stdout != "" {
			t.Errorf("nmfreport %s: got %q and %q, want %s", line, got, r.stdout, want)
		}
	}
	if _, err := os.Stat("report.html"); err == nil || read(t, "texts.csv")+read(t, "out/model.nmf") != before {
		t.Error("a failed run changed a file")
	}
}

// interrupter cancels a job when it first prints the given words.
type interrupter struct {
	words  string
	cancel func()
}

func (i interrupter) Write(p []byte) (int, error) {
	if strings.Contains(string(p), i.words) {
		i.cancel()
	}
	return len(p), nil
}

func TestAnInterruptLeavesEarlierOutputs(t *testing.T) {
	inStudy(t)
	mustRun(t, "texts.csv -k 2 --export out")
	before := read(t, "report.html") + read(t, "out/document-topics.csv")
	for _, words := range []string{"weighting:", "iteration 1,", "NMF:"} {
		ctx, cancel := context.WithCancel(t.Context())
		out := interrupter{words, cancel}
		status := run(ctx, strings.Fields("texts.csv -k 3 --export out -v"), nil, out, out)
		cancel()
		if status != statusInterrupted || read(t, "report.html")+read(t, "out/document-topics.csv") != before {
			t.Errorf("interrupted at %q: status %d, or the outputs changed", words, status)
		}
	}
}

func TestHelpAndVersion(t *testing.T) {
	wantAll(t, mustRun(t, "--help").stdout, "^Examples:\n  nmfreport demo$", "^  transform +Weigh", "^Model:\n  -k, --topics N ", "^Texts:")
	wantAll(t, mustRun(t, "help transform").stdout, "nmfreport transform MODEL INPUT --export DIR")
	wantAll(t, mustRun(t, "--version").stdout, `\Anmfreport `+version.String()+`\n\z`)
}
