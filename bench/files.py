#!/usr/bin/env python3
"""Times Matrix Market files beside SciPy: parsing, reading on to sorted CSR, and writing."""

import argparse
import gzip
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


def write_with_scipy(path: Path, a: object) -> None:
    """At zlib's default level, as Carya does."""
    if path.suffix != ".gz":
        scipy.io.mmwrite(path, a, symmetry="general")
        return
    with gzip.open(path, "wb", compresslevel=6) as file:
        scipy.io.mmwrite(file, a, symmetry="general")


def measure(program: Path, path: Path) -> list[object]:
    copy = path.with_name(f"copy-{path.name}")
    own = map(float, subprocess.check_output([program, path, copy]).split())
    a = scipy.io.mmread(path).tocsr()
    if (scipy.io.mmread(copy) != a).nnz:
        raise SystemExit(f"Carya's copy of {path.name} differs")
    peer = (
        median_ms(lambda: scipy.io.mmread(path)),
        median_ms(lambda: scipy.io.mmread(path).tocsr()),
        median_ms(lambda: write_with_scipy(copy, a)),
    )
    cells = (f"{1e3 * seconds:.4g} / {ms:.4g}" for seconds, ms in zip(own, peer, strict=True))
    return [path.name, path.stat().st_size / 1e6, *cells]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, required=True, help="the build's bin/bench")
    program = parser.parse_args().programs / "files"
    rows = []
    for name, shape in FILES.items():
        with tempfile.TemporaryDirectory() as folder:
            write(Path(folder, name), *shape)
            rows.append(measure(program, Path(folder, name)))
    print(f"Milliseconds, Carya / SciPy {scipy.__version__}")
    print_table(["file", "MB", "parse", "read into CSR", "write"], rows)


if __name__ == "__main__":
    main()
