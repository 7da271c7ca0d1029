#!/usr/bin/env python3
"""Times LAPACK's zhetrd, alone and with libcarya_blas preloaded."""

import argparse
import ctypes
import statistics
import subprocess
import sys
import timeit
from functools import partial
from pathlib import Path

import numpy as np

from harness import peer_environment, print_table


def time_zhetrd(lapack: str, n: int) -> float:
    routine = ctypes.CDLL(lapack).zhetrd_
    parts = np.random.default_rng(1).uniform(-1, 1, (2, n, n))
    whole = parts[0] + parts[0].T + 1j * (parts[1] - parts[1].T)
    d, e, tau, work = np.empty(n), np.empty(n - 1), np.empty(n, complex), np.empty(64 * n, complex)
    order, room, info = (ctypes.byref(ctypes.c_int(value)) for value in (n, work.size, 0))
    times = []
    for _ in range(5):
        a = np.array(whole, order="F")
        arguments = a.ctypes, order, d.ctypes, e.ctypes, tau.ctypes, work.ctypes, room, info
        times.append(timeit.timeit(partial(routine, b"L", order, *arguments, 1), number=1))
    if not np.isclose((d**2).sum() + 2 * (e**2).sum(), (abs(whole) ** 2).sum(), rtol=1e-12):
        raise SystemExit("the tridiagonal matrix has another norm")
    return statistics.median(times)


def in_own_process(lapack: str, n: int, preload: str) -> float:
    """The median of three processes, in milliseconds."""
    command = [sys.executable, "-B", __file__, "--only", str(n), lapack]
    environment = peer_environment() | {"LD_PRELOAD": preload}
    return 1e3 * statistics.median(
        float(subprocess.check_output(command, env=environment)) for _ in range(3)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--only", type=int, help="print the seconds for this order, and no more")
    parser.add_argument("libraries", nargs="*", default=["liblapack.so.3"])
    args = parser.parse_args()
    if args.only:
        print(time_zhetrd(args.libraries[0], args.only))
        return
    preload = str(args.build.resolve() / "lib/libcarya_blas.so")
    rows = []
    for lapack in args.libraries:
        for n in (200, 1000, 2000):
            alone, served = (in_own_process(lapack, n, library) for library in ("", preload))
            rows.append([lapack, n, alone, served, alone / served])
    print_table(["LAPACK", "n", "alone, ms", "preloaded, ms", "speed-up"], rows)


if __name__ == "__main__":
    main()
