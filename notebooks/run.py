#!/usr/bin/env python3
"""Executes the notebooks on the installed kernel and saves their outputs.

It fails on a cell error, and on a cell that draws a figure and shows none.
"""

import argparse
import re
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

# Code hosts stop rendering notebooks at a few megabytes.
MAX_BYTES = 1_000_000


def execute(path):
    notebook = nbformat.read(path, as_version=4)
    with tempfile.TemporaryDirectory() as folder:  # for the files that cells write
        NotebookClient(notebook, timeout=300, record_timing=False).execute(cwd=folder)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if trim(output)]
    return notebook


def trim(output):
    """Reduces an output to what is worth committing, and says whether anything is left."""
    data = output.get("data")
    if data and data.get("text/html", "").startswith("<iframe"):
        del data["text/html"]  # a whole report, which neither code hosts nor untrusted notebooks show
    return data != {}  # a finished fit leaves its progress line empty


def faults(notebook):
    drawing = [
        cell
        for cell in notebook.cells
        if cell.cell_type == "code" and re.search(r"^plotting\..*\Z", cell.source, re.MULTILINE)
    ]
    if not drawing:
        yield "no cell draws a figure"
    for cell in drawing:
        if not any(kind.startswith("image/") for output in cell.outputs for kind in output.get("data", {})):
            yield f"cell {cell.execution_count} shows no figure"
    size = len(nbformat.writes(notebook).encode())
    if size > MAX_BYTES:
        yield f"{size:,} bytes is over the limit of {MAX_BYTES:,}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, default=sorted(Path(__file__).parent.glob("*.ipynb")))
    parser.add_argument("--check", action="store_true", help="leave the files as they are")
    arguments = parser.parse_args()
    for path in arguments.notebooks:
        start = time.monotonic()
        try:
            notebook = execute(path)
        except CellExecutionError as error:
            sys.exit(f"{path}: {error}")
        if found := list(faults(notebook)):
            sys.exit(f"{path}: {'; '.join(found)}")
        if not arguments.check:
            nbformat.write(notebook, path)
        print(f"ok  {path.name}  {time.monotonic() - start:.1f} s")


if __name__ == "__main__":
    main()
