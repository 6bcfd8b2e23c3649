package main

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/nmfkit/nmfkit/internal/specimen"
	"github.com/nmfkit/nmfkit/internal/spell"
	"github.com/nmfkit/nmfkit/nmf"
	"github.com/nmfkit/nmfkit/report"
)

const shownTopics = `seen(".topic").map((e) => e.id)`

func textModel(t *testing.T) *nmf.Model {
	t.Helper()
	return specimen.Fit(t, specimen.Texts(t, 400, 30).TFIDF(), nmf.Options{Rank: 4})
}

func TestChoosingATopic(t *testing.T) {
	b := show(t, textModel(t), nil)
	b.want(shownTopics, "topic-1")
	for _, step := range []struct{ click, want string }{
		{`.overview a[href="#topic-3"]`, "topic-3"},
		{`.picker a[href="#topic-2"]`, "topic-2"},
		{`.map [data-topic="4"]`, "topic-4"},
		{`[data-step="1"]`, "topic-1"},
		{`[data-step="-1"]`, "topic-4"},
		{`#time [data-topic="2"][data-tip]`, "topic-2"},
	} {
		b.click(step.click)
		b.want(shownTopics, step.want)
		b.want(`location.hash + $(".picker [aria-current]").hash + "#topic-" + $(".map .current").dataset.topic`, strings.Repeat("#"+step.want, 3))
	}
	b.press(".picker [aria-current]", kb.ArrowDown+kb.ArrowRight+kb.ArrowLeft)
	b.want(shownTopics, "topic-3")
	b.press(`.overview a[href="#topic-1"]`, kb.Enter)
	b.want(`document.activeElement.id`, "topic-1")

	linked := newTab(t)
	linked.must(open(linked.ctx, save(t, textModel(t), nil), "topic-4"))
	linked.want(shownTopics, "topic-4")
}

func TestRelevanceSlider(t *testing.T) {
	m := textModel(t)
	terms := func(topic int, lambda float64) string {
		var names []string
		for _, term := range m.ScoredTermsData(15, nmf.ByRelevance(lambda))[0][topic-1] {
			names = append(names, term.Name)
		}
		return strings.Join(names, "|")
	}
	if terms(1, 1) == terms(1, 0) {
		t.Fatal("the specimen must be one that the slider changes")
	}
	b := show(t, m, nil)
	b.want(`texts(".terms bdi")`, terms(1, 1))
	b.press(".relevance input", kb.Home)
	b.want(`texts(".terms bdi")`, terms(1, 0))
	b.press(".relevance input", strings.Repeat(kb.ArrowRight, 6))
	b.click(`[data-step="1"]`)
	b.want(`texts(".relevance output, .terms bdi")`, "λ = 0.6|"+terms(2, 0.6))
}

func TestSearch(t *testing.T) {
	m := textModel(t)
	home := func(term string) int {
		return 1 + slices.IndexFunc(m.ScoredTermsData(8, nmf.ByWeight())[0], func(terms []nmf.Term) bool {
			return slices.ContainsFunc(terms, func(of nmf.Term) bool { return of.Name == term })
		})
	}
	b := show(t, m, nil)
	for typed, term := range map[string]string{"ACUC": "açúcar", "Рома": "роман", "magnet": "electromagnetically"} {
		b.eval(`$("#search").select()`)
		b.press("#search", typed+kb.Enter)
		b.want(`texts("#matches b, .terms .found bdi")`, term+"|"+term)
		b.want(shownTopics, fmt.Sprint("topic-", home(term)))
		b.want(`$$(".map [data-topic]:not(.dim)").map((e) => e.dataset.topic)`, home(term))
	}
	b.press("#search", "zzz")
	b.want(`texts("#matches")`, "No term matches.")
}

func TestValuesOnHoverAndByKeyboard(t *testing.T) {
	m := textModel(t)
	periods, err := m.SharesByPeriodData()
	if err != nil {
		t.Fatal(err)
	}
	const tip = `texts("#tip b, #tip p:first-of-type data")`
	reading := func(period int) string { return periods.Names[period] + "|" + spell.Percent(periods.Share[0][period]) }
	b := show(t, m, nil)
	b.point("#time [data-probe]", 0.995, 0.5)
	b.want(tip, reading(len(periods.Names)-1))
	b.point("#factors [data-probe]", 0.01, 0.01)
	top := m.ScoredTermsData(1, nmf.ByWeight())[0][0][0]
	b.want(`texts("#tip span, #tip data")`, top.Name+"|"+spell.Number(top.Weight, 2))
	b.point(`.map [data-topic="2"]`, 0.5, 0.5)
	b.want(`texts("#tip")`, "2 · "+m.TopicNames()[1]+": "+spell.Percent(m.SharesData()[1]))
	b.point("h1", 0.5, 0.5)
	b.want(`seen("#tip").length`, 0)

	b.press("#time .chart", kb.ArrowRight+kb.ArrowRight)
	b.want(tip, reading(1))
	b.press("#time .chart", kb.Escape)
	b.want(`seen("#tip").length`, 0)
}

func TestViewsSortingContentsAndCopy(t *testing.T) {
	b := show(t, textModel(t), &report.Options{Command: "nmfreport letters.csv"})
	for i, name := range []string{"stacked-shares", "trajectories", "trajectory-panels"} {
		b.click(fmt.Sprintf(".switch button:nth-child(%d)", i+1))
		b.want(`seen(".views .figure").map((e) => e.dataset.name)`, name)
	}
	b.press(".overview th:nth-child(2) button", kb.Enter+kb.Enter)
	b.want(`texts(".overview .badge")`, "4|3|2|1")
	b.click(".overview th:first-child button")
	b.want(`texts(".overview .badge")`, "1|2|3|4")

	b.click(`.contents a[href="#factors"]`)
	b.want(`$(".contents [aria-current]").hash`, "#factors")

	b.eval(`navigator.clipboard.writeText = async (text) => { window.copied = text }`)
	b.click(`[data-copy="#command"]`)
	b.want(`window.copied`, "nmfreport letters.csv")
	b.eval(`navigator.clipboard.writeText = () => Promise.reject()`)
	b.click(`[data-copy="#paragraph"]`)
	b.want(`String(getSelection()).startsWith("We analysed 400 documents")`, true)
}

func TestDownloads(t *testing.T) {
	b, dir := show(t, textModel(t), nil), t.TempDir()
	_, err := chromedp.CallBrowser(b.ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir})
	b.must(err)
	fetch := func(selector, name string) []byte {
		b.click(selector)
		for range 300 {
			if file, _ := os.ReadFile(filepath.Join(dir, name)); len(file) > 0 {
				return file
			}
			time.Sleep(50 * time.Millisecond)
		}
		t.Fatalf("%s did not arrive", name)
		return nil
	}
	if file := fetch(`[download="topics.csv"]`, "topics.csv"); !bytes.HasPrefix(file, []byte("topic,name,share")) {
		t.Errorf("topics.csv is %.80q", file)
	}
	var svg struct {
		ViewBox string   `xml:"viewBox,attr"`
		Texts   []string `xml:"text"`
	}
	b.must(xml.Unmarshal(fetch(`#factors [data-save="svg"]`, "term-heatmap.svg"), &svg))
	if !strings.HasPrefix(svg.ViewBox, "0 0 ") || !slices.Contains(svg.Texts, "Terms by topic (H)") || !slices.Contains(svg.Texts, "роман") {
		t.Errorf("the SVG must stand alone, with its title: %v", svg)
	}
	img, err := png.Decode(bytes.NewReader(fetch(`#time [data-save="png"]`, "stacked-shares.png")))
	b.must(err)
	if r, g, blue, _ := img.At(img.Bounds().Dx()/2, img.Bounds().Dy()/3).RGBA(); img.Bounds().Dx() < 2000 || r == g && g == blue {
		t.Errorf("the PNG is %v, and grey where the layers should be", img.Bounds())
	}
}

func TestThemesAndPrint(t *testing.T) {
	const (
		ink   = `getComputedStyle($("#factors .fill-text")).fill + " " + getComputedStyle($("#factors .ramp")).filter`
		light = "rgb(27, 33, 44) none"
		dark  = `rgb(231, 234, 239) url("#night")`
	)
	b := show(t, textModel(t), nil)
	b.want(ink, light)
	b.must(emulate(b.ctx, "", true))
	b.want(ink, dark)
	b.click("#theme")
	b.want(ink, light)
	b.click("#theme")
	b.want(ink, dark)

	b.must(emulate(b.ctx, "print", true))
	b.want(ink, light)
	b.want(`[seen(".topic").length, seen(".views .figure").length, seen(".button, input").length]`, "4,3,0")
}

func TestWithoutJavaScript(t *testing.T) {
	b := newTab(t)
	scripts := func(off bool) {
		_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: off})
		b.must(err)
	}
	scripts(true)
	b.must(open(b.ctx, save(t, textModel(t), nil), ""))
	scripts(false) // for the test's own
	b.want(`[seen(".topic:has(.terms li):has(mark)").length, seen(".views svg").length, seen("button, input").length, seen("[download]").length > 3]`, "4,3,0,true")
}

// The page's own policy would stop a script that got in, but not without a message, on which a tab fails.
func TestUsersTextStaysText(t *testing.T) {
	const a = specimen.Attack
	b := show(t, specimen.Fit(t, specimen.Hostile(t), nmf.Options{Rank: 4}), &report.Options{By: []string{a}, Command: a, Sections: []report.Section{{Title: a, Text: a}}})
	holds := func(selector string) {
		b.Helper()
		b.want(fmt.Sprintf(`texts(%q).includes(%q)`, selector, a), true)
	}
	b.press("#search", "<img")
	b.press(".relevance input", kb.Home)
	for _, selector := range []string{"h1", ".overview b", ".terms", "#matches", ".documents b", "blockquote", "#command", ".settings", ".prose"} {
		holds(selector)
	}
	for _, selector := range []string{"#factors [data-probe]", "#time [data-probe]", ".map [data-topic]", ".terms li", "#matches a"} {
		b.point(selector, 0.5, 0.5)
		holds("#tip")
	}
	b.want(`[$$("img").length, window.broken]`, "0,")
}

func TestEveryModelFitsEveryScreen(t *testing.T) {
	b := newTab(t)
	for name, m := range specimen.Models(t) {
		t.Run(name, func(t *testing.T) {
			b := tab{t, b.ctx}
			b.must(open(b.ctx, save(t, m, nil), ""))
			for _, width := range []int64{1280, 768, 360} {
				b.do(chromedp.EmulateViewport(width, 900))
				b.want(`document.documentElement.scrollWidth`, width)
				b.want(`seen(".chart svg").length === seen(".chart").length`, true)
				// Labels are 9 units high in a figure's own measure.
				b.want(`seen(".chart svg").filter((e) => 9 * e.getScreenCTM().a < 8.5).length`, 0)
			}
			b.eval(`$$(".picker a, .switch button, [data-step]").slice(-12).forEach((e) => e.click())`)
			b.press("#search", "e"+kb.Enter)
			b.want(`seen(".topic").length`, 1)
		})
	}
}

func TestInANotebookFrame(t *testing.T) {
	r, err := report.New(textModel(t), nil)
	if err != nil {
		t.Fatal(err)
	}
	// The sandbox would keep the test from looking inside.
	frame := strings.Replace(r.SimpleRender()["text/html"].(string), " sandbox=", " data-sandbox=", 1)
	path := filepath.Join(t.TempDir(), "report.html")
	b := newTab(t)
	b.must(os.WriteFile(path, []byte(`<!doctype html><meta charset="utf-8">`+frame), 0o600))
	b.must(open(b.ctx, path, ""))
	b.eval(`frames[0].document.querySelector('.overview a[href="#topic-2"]').click()`)
	b.want(`frames[0].document.querySelector(".topic:not(.inactive)").id + " " + frames[0].location.protocol`, "topic-2 about:")
}
