#!/usr/bin/env python3
"""Times reading Matrix Market files beside SciPy: the parsing alone, and on to sorted CSR."""

import argparse
import json
import math
import statistics
import subprocess
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path

import scipy

from harness import print_table

# name: rows, entries in a row, and the symmetry.
FILES = {
    "small.mtx": (2000, 10, "general"),
    "general.mtx": (500_000, 10, "general"),
    "symmetric.mtx": (500_000, 10, "symmetric"),
    "general.mtx.gz": (100_000, 10, "general"),
}


def write(path: Path, rows: int, per_row: int, symmetry: str) -> None:
    a = scipy.sparse.random_array((rows, rows), density=per_row / rows, format="csc", rng=1)
    plain = path.with_suffix("") if path.suffix == ".gz" else path
    scipy.io.mmwrite(plain, a if symmetry == "general" else a + a.T, symmetry=symmetry)
    if plain != path:
        subprocess.run(["gzip", plain], check=True)


def median_ms(work: Callable[[], object]) -> float:
    return 1e3 * statistics.median(timeit.repeat(work, number=1, repeat=7))


def measure(program: Path, path: Path) -> list[object]:
    carya = json.loads(subprocess.run([program, path], capture_output=True, check=True).stdout)
    if not math.isclose(carya["sum"], scipy.io.mmread(path).sum(), rel_tol=1e-10):
        raise SystemExit(f"the two readings of {path.name} differ")
    parse = median_ms(lambda: scipy.io.mmread(path))
    matrix = median_ms(lambda: scipy.io.mmread(path).tocsr())
    size = path.stat().st_size / 1e6
    return [path.name, size, 1e3 * carya["parse"], parse, 1e3 * carya["matrix"], matrix]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, required=True, help="the build's bin/bench")
    program = parser.parse_args().programs / "read"
    rows = []
    for name, shape in FILES.items():
        with tempfile.TemporaryDirectory() as folder:
            write(Path(folder, name), *shape)
            rows.append(measure(program, Path(folder, name)))
    peer = f"SciPy {scipy.__version__}"
    print_table(["file", "MB", "Carya parse, ms", peer, "Carya CSR, ms", peer], rows)


if __name__ == "__main__":
    main()
