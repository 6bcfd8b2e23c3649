"""The Python side of bench: runs one task with default settings and prints its result as JSON."""

import json
import re
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import scipy.sparse as sp

warnings.simplefilter("ignore")
task = json.loads(sys.argv[1])
dtype = np.float64 if task["tool"].endswith("float64") else np.float32
k = task["k"]


def fastest(work):
    """Returns the shortest time of five runs, or fewer once they have taken five seconds, and the last result."""
    times = []
    while len(times) < 5 and sum(times) < 5:
        start = time.perf_counter()
        value = work()
        times.append(time.perf_counter() - start)
    return min(times), value


def read_matrix(precision=dtype):
    with open(task["file"], "rb") as file:
        rows, cols, entries = np.fromfile(file, "<i4", 3)
        years, start, index = (np.fromfile(file, "<i4", n) for n in (rows, rows + 1, entries))
        values = np.fromfile(file, "<f8", entries).astype(precision, copy=False)
    return sp.csr_matrix((values, index, start), shape=(rows, cols)), years


def fit(x, rank=k, **settings):
    from sklearn.decomposition import NMF

    model = NMF(rank, random_state=0, **settings)
    return model.fit_transform(x), model.components_


def removed(w, h):
    """Returns |X|^2/2 less the Frobenius loss, in double precision."""
    x, _ = read_matrix(np.float64)
    w, h = w.astype(np.float64), h.astype(np.float64)
    return np.sum((x @ h.T) * w) - np.sum((w.T @ w) * (h @ h.T)) / 2


def frobenius():
    x, _ = read_matrix()
    seconds, factors = fastest(lambda: fit(x))
    return seconds, lambda: removed(*factors)


def dense():
    x = read_matrix()[0].toarray()

    def loss(w, h):
        return np.sum((x - w.astype(np.float64) @ h) ** 2) / 2

    if "equal loss" not in task["tool"]:
        seconds, factors = fastest(lambda: fit(x))
        return seconds, lambda: loss(*factors)

    from sklearn.decomposition import non_negative_factorization

    # Its solver keeps no state, so it can go on in short runs. It stops within 0.01% of nmfkit's loss, or after 30 s.
    seconds, w, h = 0, None, None
    while w is None or loss(w, h) > 1.0001 * task["own_score"] and seconds < 30:
        start = time.perf_counter()
        w, h, _ = non_negative_factorization(x, w, h, k, init=None if w is None else "custom", tol=0, max_iter=20, random_state=0)
        seconds += time.perf_counter() - start
    return seconds, lambda: loss(w, h)


def divergence(x, w, h):
    cells, w, h = x.tocoo().astype(np.float64), w.astype(np.float64), h.astype(np.float64)
    y = np.maximum(np.einsum("ij,ji->i", w[cells.row], h[:, cells.col]), 2.0**-23)
    return cells.data @ np.log(cells.data / y) - cells.data.sum() + w.sum(0) @ h.sum(1)


def kl():
    x, _ = read_matrix()
    seconds, factors = fastest(lambda: fit(x, solver="mu", beta_loss="kullback-leibler"))
    return seconds, lambda: divergence(x, *factors)


def temporal():
    x, years = read_matrix()
    decades = [x[years // 10 == decade] for decade in np.unique(years // 10)]
    return fastest(lambda: [fit(rows, min(k, rows.shape[0])) for rows in decades])[0], None


def ranks():
    x, _ = read_matrix()
    return fastest(lambda: [fit(x, rank) for rank in range(2, k + 1)])[0], None


def logistic():
    """One pass that allocates no large array, and meets the ones as a sparse correction."""
    x = read_matrix()[0].tocoo()
    rows, cols = x.shape
    ones = np.sort(x.row.astype(np.int64) * cols + x.col)
    # A column of ones in W and a last row in H let one product add the intercepts.
    w, h = (np.random.default_rng(0).random(shape).astype(dtype) / 2 for shape in [(rows, k + 1), (k + 1, cols)])
    w[:, k], h[k] = 1, np.log(x.nnz / (rows * cols - x.nnz))
    z, t = np.empty(x.shape, dtype), np.empty(x.shape, dtype)
    cells = z.reshape(-1)

    def one_pass():
        np.matmul(w, h, out=z)
        loss = -cells[ones].sum()
        np.exp(z, out=z)  # would overflow past a logit of 88; a guard would only slow it
        np.add(z, 1, out=t)
        np.divide(z, t, out=z)
        loss += np.log(t, out=t).sum()
        cells[ones] -= 1
        return loss, z @ h[:k].T, w.T @ z

    def plain_pass():
        """The same, as the formulas are usually typed."""
        logits = w @ h
        residual = expit(logits) - table
        return np.sum(np.logaddexp(0, logits) - table * logits), residual @ h[:k].T, w.T @ residual

    if "plain" in task["tool"]:
        from scipy.special import expit

        table = x.toarray()
        return fastest(plain_pass)[0], None
    return fastest(one_pass)[0], None


def batches():
    from sklearn.decomposition import MiniBatchNMF, non_negative_factorization

    x, _ = read_matrix()
    if task["tool"].startswith("gensim"):
        from gensim.models.nmf import Nmf

        columns, names = x.T.tocsc().astype(np.float64), {j: str(j) for j in range(x.shape[1])}
        passes = 10 if "10 passes" in task["tool"] else 1
        seconds, h = fastest(lambda: Nmf(columns, num_topics=k, id2word=names, passes=passes, random_state=0).get_topics())
    else:
        settings = {"max_no_improvement": None, "max_iter": 10} if "10 passes" in task["tool"] else {}
        seconds, h = fastest(lambda: MiniBatchNMF(k, random_state=0, **settings).fit(x).components_)
    h = h.astype(dtype)
    return seconds, lambda: removed(non_negative_factorization(x, H=h, n_components=k, update_H=False)[0], h)


def batches_kl():
    from sklearn.decomposition import MiniBatchNMF

    x, _ = read_matrix()
    seconds, model = fastest(lambda: MiniBatchNMF(k, beta_loss="kullback-leibler", random_state=0).fit(x))
    rows, cols = x.shape
    constant = np.full((rows, 1), x.data.sum(dtype=np.float64) / rows / cols), np.ones((1, cols))
    return seconds, lambda: divergence(x, *constant) - divergence(x, model.transform(x), model.components_)


def read_texts():
    import pandas as pd

    return pd.read_csv(task["file"], keep_default_na=False)["text"]


def tfidf(texts):
    from sklearn.feature_extraction.text import TfidfVectorizer

    return TfidfVectorizer(stop_words="english", min_df=5, max_df=0.5, dtype=dtype).fit_transform(texts)


def vectorize():
    texts = read_texts()
    seconds, x = fastest(lambda: tfidf(texts))
    return seconds, lambda: x.nnz


def read():
    from scipy.io import mmread

    seconds, x = fastest(lambda: mmread(task["file"]).tocsr())
    return seconds, lambda: x.nnz


def job():
    fit(tfidf(read_texts()))
    return 0, None


elapsed, score = globals()[task["suite"]]()
status = Path("/proc/self/status")
peak = int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) / 1024 if status.exists() else 0
print(json.dumps({"seconds": elapsed, "score": float(score()) if score else 0, "peak_mb": peak}))
