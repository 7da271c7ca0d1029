#!/usr/bin/env python3
"""Times Carya through each language, beside SciPy's spsolve and RCM, and from a cold start."""

import argparse
import ctypes
import importlib
import multiprocessing
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy

import carya
from harness import print_table

LANGUAGES = {"C++": "cpp", "C": "c", "Fortran": "fortran"}
LARGE = "mesh:725 lap2d:1000 lap3d:50 lap3d:100 tets:43 flow2d:700 flow3d:64 kkt:300"
ORDERED = "lap2d:30 mesh:300 lap2d:1000 lap3d:60 tets:25 kkt:300"
SPSOLVE_SECONDS = 120


def medians(calls: dict[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """The calls take turns, so that they meet the same machine. The first round warms up."""
    times: dict[str, list[float]] = {name: [] for name in calls}
    names = list(calls)
    for turn in range(rounds + 1):
        for name in names[turn % len(names) :] + names[: turn % len(names)]:
            times[name].append(timeit.timeit(calls[name], number=1))
    return {name: statistics.median(samples[1:]) for name, samples in times.items()}


def address(array: Any) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.ctypes.data if isinstance(array, np.ndarray) else array.data.ptr)


def require_solution(a: Any, x: Any, b: Any) -> None:
    if not abs(a @ x - b).max() <= 1e-12 * abs(a).sum(axis=1).max() * abs(x).max():
        raise SystemExit("a result is wrong")


class Compiled:
    """The calls of bench/bindings, on one device."""

    def __init__(self, build: Path, device: str) -> None:
        self.library = ctypes.CDLL(str(build / "lib/libbench_calls.so"))
        self.device, self.handle = device, ctypes.c_void_p()
        self.library.bench_open(device.encode())
        self.library.carya_open(device.encode(), ctypes.byref(self.handle))

    def workload(self, name: str) -> Any:
        with tempfile.NamedTemporaryFile(suffix=".mtx") as file:
            self.library.bench_write(name.encode(), file.name.encode())
            return scipy.io.mmread(file.name, spmatrix=False).tocsr()

    def calls(self, name: str, *arguments: object) -> dict[str, Callable[[], object]]:
        return {
            language: partial(self.library[f"{name}_{suffix}"], self.handle, *arguments)
            for language, suffix in LANGUAGES.items()
        }


def time_symv(compiled: Compiled, n: int, repeats: int) -> dict[str, float]:
    module = np if compiled.device == "cpu" else importlib.import_module("cupy")
    a, x, y = module.ones((n, n), order="F"), module.ones(n), module.zeros(n)
    calls = compiled.calls("symv", n, *map(address, (a, x, y)))
    calls["Python"] = partial(carya.symv, a, x, out=y)
    if module is not np:
        tensors = [importlib.import_module("torch").as_tensor(array) for array in (a, x, y)]
        calls["PyTorch"] = partial(carya.symv, *tensors[:2], out=tensors[2])

    def run(call: Callable[[], object]) -> None:
        y[0] = 0
        for _ in range(repeats):
            call()
        if y[0] != n:  # This waits for CUDA's default stream, which follows the others.
            raise SystemExit("a result is wrong")

    times = medians({name: partial(run, call) for name, call in calls.items()}, 21)
    return {name: seconds / repeats for name, seconds in times.items()}


def time_solve(compiled: Compiled, workload: str) -> dict[str, float]:
    a = compiled.workload(workload)
    b, x = np.ones(a.shape[0]), np.zeros(a.shape[0])
    arrays = a.indptr + 1, a.indices + 1, a.data, b, x
    calls = compiled.calls("solve", a.shape[0], a.nnz, *map(address, arrays))
    for call in calls.values():
        x[:] = 0
        call()
        require_solution(a, x, b)
    calls["Python"] = partial(carya.solve, a, b, device=compiled.device)
    require_solution(a, calls["Python"](), b)
    return medians(calls, 24)


def languages(compiled: Compiled) -> None:
    tiny = time_symv(compiled, 4, 2000)
    print_table(["microseconds", *tiny], [["dsymv, n = 4", *(1e6 * t for t in tiny.values())]])
    n = 8192 if compiled.device == "cpu" else 16384
    cases = {f"dsymv, n = {n}": time_symv(compiled, n, 10)}
    cases |= {name: time_solve(compiled, name) for name in ("lap3d:50", "flow2d:700")}
    rows = [
        [
            name,
            1e3 * times["C++"],
            *(f"{times[other] / times['C++']:.3f}" for other in ("C", "Fortran", "Python")),
        ]
        for name, times in cases.items()
    ]
    print_table(["call", "C++, ms", "C / C++", "Fortran / C++", "Python / C++"], rows)


def time_spsolve(a: Any, b: Any) -> float:
    start = time.perf_counter()
    x = scipy.sparse.linalg.spsolve(a, b)
    seconds = time.perf_counter() - start
    require_solution(a, x, b)
    return seconds


def beside_spsolve(compiled: Compiled, workloads: list[str]) -> None:
    rows: list[list[object]] = []
    for name in workloads:
        a = compiled.workload(name).tocsc()
        b = np.ones(a.shape[0])
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            try:
                peer = pool.apply_async(time_spsolve, (a, b)).get(SPSOLVE_SECONDS)
            except (multiprocessing.TimeoutError, MemoryError):
                peer = None
        solve = partial(carya.solve, a, b, device=compiled.device)
        require_solution(a, solve(), b)
        own = statistics.median(timeit.repeat(solve, number=1, repeat=1 if peer is None else 3))
        rows.append([name, own, *(["unfinished", ""] if peer is None else [peer, peer / own])])
    print_table(["workload", "Carya, s", f"SciPy {scipy.__version__}, s", "speed-up"], rows)


def time_rcm(compiled: Compiled, workload: str) -> list[object]:
    """From CSR arrays to the permutation, with no promise that the pattern is symmetric."""
    a = compiled.workload(workload)
    own = np.zeros(a.shape[0], np.int32)
    arguments = a.shape[0], a.nnz, 0, address(a.indptr), address(a.indices), 1, address(own)
    peer = partial(scipy.sparse.csgraph.reverse_cuthill_mckee, a)
    order = partial(compiled.library.carya_csrorder, compiled.handle, *arguments)
    times = medians({"Carya": order, "SciPy": peer}, 7)
    if not np.array_equal(np.sort(own), np.arange(len(own))):
        raise SystemExit("a result is wrong")
    widths = (max(scipy.sparse.linalg.spbandwidth(a[p][:, p])) for p in (own, peer()))
    return [workload, *(1e3 * seconds for seconds in times.values()), *widths]


def start(build: Path, device: str) -> None:
    """Whole processes that solve a small system from a file."""
    file = Path(__file__).parents[1] / "examples/bridge.mtx"
    read = f"import numpy, scipy.io; a = scipy.io.mmread({str(file)!r}).tocsc(); "
    read += "b = numpy.ones(a.shape[0]); "
    scripts = {
        "Python, reading only": "",
        "Python, Carya": f"import carya; carya.solve(a, b, device={device!r})",
        "Python, spsolve": "from scipy.sparse.linalg import spsolve; spsolve(a, b)",
    }
    commands = {"carya solve": [f"{build}/bin/carya", "solve", str(file), "--device", device]}
    commands |= {name: [sys.executable, "-c", read + code] for name, code in scripts.items()}
    run = partial(subprocess.check_output, stderr=subprocess.STDOUT)
    times = medians({name: partial(run, command) for name, command in commands.items()}, 15)
    print_table(["process", "ms"], [[name, 1e3 * seconds] for name, seconds in times.items()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("benchmark", choices=["languages", "spsolve", "rcm", "start"])
    parser.add_argument("device", choices=["cpu", "cuda"])
    parser.add_argument("cases", nargs="*", help="workloads for spsolve and rcm")
    args = parser.parse_args()
    if args.benchmark == "start":
        start(args.build, args.device)
    elif args.benchmark == "languages":
        languages(Compiled(args.build, args.device))
    elif args.benchmark == "rcm":
        compiled = Compiled(args.build, args.device)
        rows = (time_rcm(compiled, name) for name in args.cases or ORDERED.split())
        print_table(["workload", "Carya, ms", "SciPy, ms", "Carya's bandwidth", "SciPy's"], rows)
    else:
        beside_spsolve(Compiled(args.build, args.device), args.cases or LARGE.split())


if __name__ == "__main__":
    main()
