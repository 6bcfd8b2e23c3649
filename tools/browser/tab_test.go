package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/nmfkit/nmfkit/nmf"
	"github.com/nmfkit/nmfkit/report"
)

var browser context.Context

// TestMain shares one browser. Without one the tests fail: this module is run on purpose, not by go test ./... at the root.
func TestMain(m *testing.M) {
	var stop func()
	browser, stop = launch(10 * time.Minute)
	defer stop()
	if err := chromedp.Do(browser); err != nil {
		panic("no browser: install Chromium, or set CHROMIUM: " + err.Error())
	}
	m.Run()
}

// tab drives one page, as a reader would. It fails the test on any console message or request.
type tab struct {
	*testing.T
	ctx context.Context
}

func newTab(t *testing.T) tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(browser)
	var (
		lock       sync.Mutex
		complaints []string
	)
	t.Cleanup(func() {
		closeTab()
		lock.Lock()
		defer lock.Unlock()
		for _, complaint := range complaints {
			t.Error(complaint)
		}
	})
	b := tab{t, ctx}
	b.must(chromedp.Listen(ctx, func(event any) {
		lock.Lock()
		defer lock.Unlock()
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			complaints = append(complaints, "exception: "+e.ExceptionDetails.Exception.Description)
		case *runtime.EventConsoleAPICalled:
			complaints = append(complaints, fmt.Sprint("console: ", e.Type))
		case *cdplog.EventEntryAdded:
			complaints = append(complaints, "log: "+e.Entry.Text)
		case *network.EventRequestWillBeSent:
			if url := e.Request.URL; !strings.HasPrefix(url, "data:") && !strings.HasPrefix(url, "blob:") && !strings.HasSuffix(url, "/report.html") {
				complaints = append(complaints, "request: "+url)
			}
		}
	}))
	b.do(chromedp.EmulateViewport(1280, 900))
	b.must(emulate(ctx, "", false))
	return b
}

func save(t *testing.T, m *nmf.Model, opts *report.Options) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.html")
	r, err := report.New(m, opts)
	if err == nil {
		err = r.Save(path)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func show(t *testing.T, m *nmf.Model, opts *report.Options) tab {
	t.Helper()
	b := newTab(t)
	b.must(open(b.ctx, save(t, m, opts), ""))
	return b
}

func (b tab) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	b.must(chromedp.Do(b.ctx, steps...))
}

// helpers are in scope for the expressions of the tests.
const helpers = `const $ = (s) => document.querySelector(s), $$ = (s) => [...document.querySelectorAll(s)],
	seen = (s) => $$(s).filter((e) => e.checkVisibility()), texts = (s) => seen(s).map((e) => e.textContent).join("|");`

func (b tab) eval(expression string) string {
	b.Helper()
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("(async () => {"+helpers+"return String(await ("+expression+"))})()", chromedp.EvalAwaitPromise))
	b.must(err)
	return got
}

// want waits a little for an expression to have a value.
func (b tab) want(expression string, value any) {
	b.Helper()
	got := ""
	for range 100 {
		if got = b.eval(expression); got == fmt.Sprint(value) {
			return
		}
		time.Sleep(30 * time.Millisecond)
	}
	b.Errorf("%s is %q, want %q", expression, got, fmt.Sprint(value))
}

// point brings the first visible match into view and moves the mouse to a share of its width and height.
func (b tab) point(selector string, across, down float64) (x, y float64) {
	b.Helper()
	_, err := fmt.Sscan(b.eval(fmt.Sprintf(`new Promise((done) => {
		const element = seen(%q)[0];
		element.scrollIntoView({ block: "center" });
		requestAnimationFrame(() => requestAnimationFrame(() => {
			const box = element.getBoundingClientRect();
			done(box.x + %v * box.width + " " + (box.y + %v * box.height));
		}));
	})`, selector, across, down)), &x, &y)
	b.must(err)
	b.do(chromedp.MouseEvent(chromedp.MouseMoved, x, y))
	return x, y
}

func (b tab) click(selector string) {
	b.Helper()
	b.do(chromedp.MouseClickXY(b.point(selector, 0.5, 0.5)))
}

// press gives the first visible match the focus and types.
func (b tab) press(selector, keys string) {
	b.Helper()
	b.eval(fmt.Sprintf(`(seen(%q)[0].focus(), new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))))`, selector))
	b.do(chromedp.KeyEvent(keys))
}
