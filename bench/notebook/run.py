#!/usr/bin/env python3
"""Times the notebook kernel: its start, and a fit in a cell against the same fit compiled.

It needs Go and jupyter_client, and installs a kernel of its own in a temporary folder.
"""

import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from jupyter_client.manager import start_new_kernel

ROUNDS = 9
ROOT = Path(__file__).resolve().parents[2]

IMPORTS = """import (
    "fmt"
    "github.com/go-gota/gota/dataframe"
    "github.com/nmfkit/nmfkit/dataset"
    "github.com/nmfkit/nmfkit/nmf"
    "github.com/nmfkit/nmfkit/plotting"
    "github.com/nmfkit/nmfkit/report"
    "gonum.org/v1/gonum/mat"
    "gonum.org/v1/plot"
)"""
FIT = "model, err := nmf.Fit(ctx, x, nmf.Options{Rank: 50, MaxIter: 500, Tol: -1})"  # as in main.go


def execute(client, code):
    """Runs a cell and returns what it printed."""
    printed = []
    reply = client.execute_interactive(code, output_hook=lambda message: printed.append(message["content"].get("text", "")))
    if reply["content"]["status"] != "ok":
        raise RuntimeError(reply["content"])
    return "".join(printed)


def time_kernel():
    """Returns the seconds to start and import, those of the fit as the client sees them, and its objective."""
    began = time.perf_counter()
    manager, client = start_new_kernel(kernel_name="nmfkit")
    try:
        execute(client, IMPORTS)
        start = time.perf_counter() - began
        execute(client, "docs, err := dataset.Demo()\nx := docs.TFIDF()")
        began = time.perf_counter()
        execute(client, FIT)
        return start, time.perf_counter() - began, float(execute(client, "fmt.Println(model.Objective())"))
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def main():
    starts, cells, compiled = [], [], []
    with tempfile.TemporaryDirectory() as folder:
        os.environ["JUPYTER_DATA_DIR"] = folder
        program = Path(folder, "fit.exe")
        subprocess.run(["go", "run", "./cmd/nmfreport", "kernel", "install"], cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
        subprocess.run(["go", "build", "-o", program, "./bench/notebook"], cwd=ROOT, check=True)
        for _ in range(ROUNDS):  # alternating, so that a change in load falls on both
            start, cell, cell_objective = time_kernel()
            seconds, objective = map(float, subprocess.check_output([program]).split())
            if objective != cell_objective:
                raise RuntimeError(f"the fits differ: {cell_objective} in the cell, {objective} compiled")
            starts.append(start)
            cells.append(cell)
            compiled.append(seconds)
    for name, seconds in ("kernel start and imports", starts), ("fit in a cell", cells), ("fit compiled", compiled):
        print(f"{name:26}median {median(seconds):.3f} s   range {min(seconds):.3f} to {max(seconds):.3f}")
    print(f"{'cell / compiled':26}{median(cells) / median(compiled):.3f}")


if __name__ == "__main__":
    main()
