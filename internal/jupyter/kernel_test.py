"""Tests the installed kernel over Jupyter's protocol. .ci/notebooks runs them."""

import time
import unittest
from dataclasses import dataclass, field

from jupyter_client.manager import start_new_kernel

TIMEOUT = 60

SETUP = """
import (
    "context"
    "errors"
    "fmt"
    "math"
    "os"
    "time"

    "github.com/go-gota/gota/dataframe"
    "github.com/go-gota/gota/series"
    "github.com/nmfkit/nmfkit/dataset"
    "github.com/nmfkit/nmfkit/nmf"
    "github.com/nmfkit/nmfkit/plotting"
    "github.com/nmfkit/nmfkit/report"
    "gonum.org/v1/gonum/mat"
    "gonum.org/v1/plot"
)
docs, err := dataset.Demo()
model, err := nmf.Fit(ctx, docs.TFIDF(), nmf.Options{Rank: 3})
"""

ENDLESS_FIT = "model, err := nmf.Fit(ctx, docs, nmf.Options{Rank: 20, Tol: -1, MaxIter: 10000000})"


@dataclass
class Outcome:
    status: str = ""
    error: str = ""
    printed: str = ""
    shown: dict = field(default_factory=dict)  # the cell's result, by MIME type
    displays: list = field(default_factory=list)  # (message type, content)


class KernelTest(unittest.TestCase):
    def setUp(self):
        self.manager, self.client = start_new_kernel(kernel_name="nmfkit")
        self.addCleanup(self.manager.shutdown_kernel, now=True)
        self.addCleanup(self.client.stop_channels)
        self.ok(SETUP)

    def collect(self, request, on_message=lambda outcome: None):
        outcome = Outcome()
        while True:
            message = self.client.get_iopub_msg(timeout=TIMEOUT)
            if message["parent_header"].get("msg_id") != request:
                continue
            kind, content = message["msg_type"], message["content"]
            if kind == "status" and content["execution_state"] == "idle":
                break
            if kind == "stream":
                outcome.printed += content["text"]
            elif kind == "execute_result":
                outcome.shown = content["data"]
            elif kind == "error":
                outcome.error = content["evalue"]
            elif kind.endswith("display_data"):
                outcome.displays.append((kind, content))
            on_message(outcome)
        outcome.status = self.client.get_shell_msg(timeout=TIMEOUT)["content"]["status"]
        return outcome

    def ok(self, code):
        outcome = self.collect(self.client.execute(code))
        self.assertEqual((outcome.status, outcome.error), ("ok", ""))
        return outcome

    def text(self, code):
        return self.ok(code).shown["text/plain"]

    def fails(self, code, message):
        outcome = self.collect(self.client.execute(code))
        self.assertEqual(outcome.status, "error", code)
        self.assertRegex(outcome.error, message)
        return outcome

    def interrupted(self, code, ready, interrupt):
        """Runs code, and interrupts it once what it has shown satisfies ready."""
        pending = [interrupt]

        def on_message(outcome):
            if pending and ready(outcome):
                pending.pop()()

        outcome = self.collect(self.client.execute(code), on_message)
        self.assertEqual(outcome.status, "error")
        self.assertIn("interrupted", outcome.error)
        return outcome

    def interrupt_by_message(self):
        self.client.control_channel.send(self.client.session.msg("interrupt_request", {}))
        self.assertEqual(self.client.get_control_msg(timeout=TIMEOUT)["msg_type"], "interrupt_reply")

    def test_values_show_themselves(self):
        for code, mime in {
            "docs": "text/html",
            "model": "text/html",
            "model.TopTerms(3)": "text/html",
            "model.W()": "text/html",
            "series.Ints([]int{1, 2})": "text/html",
            "dataset.Demo()": "text/html",
            "nmf.CompareRanks(ctx, docs, nmf.RankOptions{Ranks: []int{2, 3}})": "text/html",
            "report.New(model, nil)": "text/html",
            "plotting.Loss(model)": "image/png",
            "plot.New()": "image/svg+xml",
            'display.Markdown("*a*")': "text/markdown",
            'type Bold struct{ s string }\nfunc (b Bold) HTML() string { return "<b>" + b.s }\nBold{"a"}': "text/html",
        }.items():
            with self.subTest(code):
                shown = self.ok(code).shown
                self.assertTrue(any(kind.startswith(mime) for kind in shown), list(shown))
                if "Bold" not in code:
                    self.assertTrue(shown["text/plain"])
        page = self.ok('dataframe.New(series.Strings([]string{"<i>"}))').shown["text/html"]
        self.assertIn("&lt;i&gt;", page)
        self.assertEqual(self.text("var none *nmf.Model\nnone"), "(*nmf.Model)(nil)")
        self.assertLess(len(self.text("make([]int, 1000000)")), 20000)
        self.assertEqual(self.ok("x := 1").shown, {})
        self.assertEqual(self.ok('fmt.Println("once")').shown, {})
        self.assertEqual(self.ok("$echo shell").printed, "shell\n")

    def test_bindings(self):
        self.assertEqual(self.text("math.MaxUint64 / (1 << 60)"), "15")
        self.assertEqual(self.text("math.Pi"), "3.141592653589793")
        self.assertEqual(self.text('_, err := os.ReadFile("absent")\nerrors.Is(err, os.ErrNotExist)'), "true")
        self.ok("""
type Ones struct{ n int }
func (o Ones) Dims() (int, int) { return o.n, o.n }
func (o Ones) At(i, j int) float64 { return 1 }
func (o Ones) T() mat.Matrix { return nil }""")
        self.assertEqual(self.text("mat.DenseCopyOf(Ones{3}).At(2, 2)"), "1")

    def test_package_added_with_the_flag(self):
        self.assertEqual(self.text('import "example.com/extra"\nextra.Twice(extra.Answer)'), "84")

    def test_errors_fail_the_cell(self):
        self.fails('errors.New("plain")', "plain")
        self.fails("nmf.Fit(ctx, docs, nmf.Options{Rank: -1})", "(?i)rank")
        self.fails("\nundeclared", "cell:2.*undeclared")
        self.fails("var m map[int]int\nm[1] = 1", "cell:2.*nil map")
        self.fails("plotting.Absent(model)", "undefined: plotting.Absent")
        self.fails("model.Absent()", "Absent")
        self.fails("func (", "cell:1")
        self.fails('model.TopTerms(3).Select("absent")', "column")
        self.fails('plotting.SharesByGroup(model, "absent")', "absent")
        self.fails('import "example.com/absent"', "--with .*extra --with example.com/absent")
        outcome = self.fails('model, err := nmf.Fit(ctx, docs, nmf.Options{Rank: -1})\nfmt.Println("went on")', "cell:1")
        self.assertEqual(outcome.printed, "")
        self.assertEqual(self.text("model.Rank()"), "3")
        self.fails('file, err := os.Open("absent")', "absent")
        self.fails("file", "undefined")
        self.fails('var file, err = os.Open("absent")', "absent")
        self.fails('dataframe.F{Comparator: ">"}', "series.Comparator .* named constants")
        self.assertEqual(self.ok('_, err := os.Open("absent")\nif err != nil { fmt.Print("handled") }').printed, "handled")

    def test_error_aborts_waiting_cells(self):
        cells = ['time.Sleep(time.Second)\npanic("first")', "model = nil", "model = nil"]
        for stop, want in (True, "aborted"), (False, "ok"):
            requests = [self.client.execute(code, stop_on_error=stop) for code in cells]
            self.assertEqual([self.collect(request).status for request in requests], ["error", want, want])
            self.assertEqual(self.text("model != nil"), str(stop).lower())

    def test_interrupt_stops_a_fit_that_shows_progress(self):
        self.ok("ctx := context.Background()")
        for interrupt in self.manager.interrupt_kernel, self.interrupt_by_message:
            displays = self.interrupted(ENDLESS_FIT, lambda outcome: len(outcome.displays) >= 3, interrupt).displays
            self.assertEqual([kind for kind, _ in displays], ["display_data"] + ["update_display_data"] * (len(displays) - 1))
            self.assertEqual(len({content["transient"]["display_id"] for _, content in displays}), 1)
            self.assertIn("objective", displays[2][1]["data"]["text/plain"])
            self.assertEqual(displays[-1][1]["data"], {})
            self.assertEqual(self.text("model.Rank()"), "3")
            self.ok("nmf.Fit(ctx, docs, nmf.Options{Rank: 2})")

    def test_interrupt_stops_a_loop(self):
        code = 'turns := 0\nfor { if turns++; turns == 1 { fmt.Println("running") } }'
        self.interrupted(code, lambda outcome: outcome.printed, self.manager.interrupt_kernel)
        self.assertEqual(self.text("turns > 0"), "true")

    def test_interrupt_between_cells_does_nothing(self):
        self.manager.interrupt_kernel()
        time.sleep(0.5)
        self.assertEqual(self.text("for i := 0; i < 1000; i++ {}\nctx.Err() == nil"), "true")

    def test_own_context_is_kept(self):
        self.ok("ctx, cancel := context.WithTimeout(ctx, time.Millisecond)")
        self.fails(ENDLESS_FIT, "deadline")

    def test_other_requests_get_an_answer(self):
        answer = {"reply": True, "timeout": TIMEOUT}
        self.assertIn("TopTerms", self.client.complete("model.Top", **answer)["content"]["matches"])
        self.assertEqual(self.client.history(**answer)["content"]["history"], [])
        self.assertEqual(self.client.comm_info(**answer)["content"]["comms"], {})
        self.assertFalse(self.client.inspect("model", **answer)["content"]["found"])

    def test_shutdown_during_a_fit(self):
        self.client.execute(ENDLESS_FIT)
        while self.client.get_iopub_msg(timeout=TIMEOUT)["msg_type"] != "display_data":
            pass
        self.assertEqual(self.client.shutdown(reply=True, timeout=TIMEOUT)["msg_type"], "shutdown_reply")


if __name__ == "__main__":
    unittest.main()
