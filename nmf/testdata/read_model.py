"""Reads a saved model with stock libraries, and prints its kind, last term and last fitted cell."""
import hashlib
import json
import sys
import zipfile

import numpy as np

with zipfile.ZipFile(sys.argv[1]) as z:
    assert z.testzip() is None
    for line in z.read("SHA256SUMS").decode().splitlines():
        digest, name = line.split()
        assert hashlib.sha256(z.read(name)).hexdigest() == digest, name
    model, labels = json.load(z.open("model.json")), json.load(z.open("labels.json"))
    W, H = np.load(z.open("w.npy")), np.load(z.open("h.npy"))
    if model["settings"]["model"] == "temporal":
        H = np.load(z.open("period_h.npy"))[json.load(z.open("timeline.json"))["index"][-1]]

assert np.array_equal(np.load(sys.argv[1])["w"], W)
print(model["settings"]["model"], labels["terms"][-1], "%.9e" % (W @ H)[-1, -1])
