"""Times one pass of logistic NMF in NumPy: the log loss and its gradients in W, H and c.

Usage: logistic_pass.py MATRIX.mtx K [REPEATS]

Any non-zero of the matrix counts as a one. Prints the best time, in seconds, of
each precision as JSON, and the faster one as "seconds". The pass allocates no
large array, takes one exponential and one logarithm a cell, and meets the ones
as a sparse correction.
"""

import json
import sys
import time

import numpy as np
import scipy.io


def make_pass(x, k, dtype):
    m, n = x.shape
    ones = np.sort(x.row.astype(np.int64) * n + x.col)
    rng = np.random.default_rng(0)
    # A column of ones in W and a last row in H let one product add the intercepts.
    w, h = (rng.random(shape).astype(dtype) / 2 for shape in [(m, k + 1), (k + 1, n)])
    w[:, k], h[k] = 1, np.log(x.nnz / (m * n - x.nnz))
    z, t = np.empty((m, n), dtype), np.empty((m, n), dtype)
    cells = z.reshape(-1)

    def run():
        np.matmul(w, h, out=z)
        loss = -cells[ones].sum()
        np.exp(z, out=z)  # would overflow past a logit of 88; a guard would only slow it
        np.add(z, 1, out=t)
        np.divide(z, t, out=z)
        loss += np.log(t, out=t).sum()
        cells[ones] -= 1
        return loss, z @ h[:k].T, w.T @ z

    return run


def best_time(run, repeats):
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        run()
        times.append(time.perf_counter() - began)
    return min(times)


def main(path, k, repeats=30):
    x = scipy.io.mmread(path, spmatrix=False).tocoo()
    x.eliminate_zeros()
    times = {dtype: best_time(make_pass(x, int(k), dtype), int(repeats)) for dtype in ["float32", "float64"]}
    print(json.dumps({"seconds": min(times.values()), **times}))


if __name__ == "__main__":
    main(*sys.argv[1:])
