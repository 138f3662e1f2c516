"""Times `svds` and `eigsh` beside SciPy's, on Matrix Market files and on R-MAT graphs.

It prints a Markdown table of medians in ms. Both sides start from a matrix in their own format and end with NumPy's
arrays. `eigsh` gets A + Aᵀ. The values of the two are compared.
"""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io  # type: ignore[import-untyped]
import scipy.sparse  # type: ignore[import-untyped]
import scipy.sparse.linalg  # type: ignore[import-untyped]
from compare import median_ms

import givens

TOLERANCE = 1e-4


def rmat(scale: int) -> Any:
    """The pattern `rmat-SCALE` of docs/benchmark.md, with standard normal values."""
    generator, size = np.random.default_rng(0), 1 << scale
    rows, cols = np.zeros((2, 16 * size), np.int32)
    for _ in range(scale):
        draw = generator.random(len(rows), np.float32)
        lower = draw >= 0.76
        rows, cols = rows << 1 | lower, cols << 1 | (draw >= 0.57) ^ lower ^ (draw >= 0.95)
    a = scipy.sparse.csr_array((np.ones(len(rows), np.float32), (rows, cols)), shape=(size, size))
    a.data = generator.standard_normal(a.nnz, np.float32)
    return a


def matrix_named(name: str) -> Any:
    if name.startswith("rmat-"):
        return rmat(int(name.removeprefix("rmat-")))
    return scipy.sparse.csr_array(scipy.io.mmread(name, spmatrix=False), dtype=np.float32)


def values_of(library: Any, routine: str, a: Any, k: int) -> Any:
    if routine == "svds":
        return np.sort(library.svds(a, k, tol=TOLERANCE, rng=0)[1])
    return np.sort(library.eigsh(a, k, which="LA", tol=TOLERANCE)[0])


def row(routine: str, a: Any, k: int, seconds: float) -> list[str]:
    ours = partial(values_of, givens.sparse, routine, givens.sparse.Matrix(a), k)
    theirs = partial(values_of, scipy.sparse.linalg, routine, a, k)
    # This call also compiles the kernels.
    got, wanted = ours(), []
    times = [median_ms(ours, seconds), median_ms(lambda: wanted.append(theirs()), seconds)]
    difference = np.abs(got - wanted[0]).max() / np.abs(wanted[0]).max()
    if not difference < 2 * TOLERANCE:
        raise SystemExit(f"{routine} gives {got}, and SciPy {wanted[0]}")
    return [f"{a.shape[0]:,}", f"{a.nnz:,}", *times, f"{difference:.0e}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("matrices", nargs="+", help="rmat-SCALE, or a file with a real square matrix")
    parser.add_argument("-k", type=int, default=5, help="how many values")
    parser.add_argument("--seconds", type=float, default=0.3, help="how long each call is repeated")
    options = parser.parse_args()

    print(f"{givens.default_device()}, float32, k = {options.k}\n")
    print("| Routine | Matrix | Rows | Entries | givens, ms | SciPy, ms | Values differ by |\n|---|---|" + "--:|" * 5)
    for name in options.matrices:
        a = matrix_named(name)
        for routine, matrix in [("svds", a), ("eigsh", a + a.T)]:
            cells = [routine, Path(name).stem, *row(routine, matrix, options.k, options.seconds)]
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
