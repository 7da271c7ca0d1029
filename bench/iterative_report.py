"""The cases, tables and ratios of the iterative solvers and of SpMV."""

import gzip
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from harness import Results, contenders, is_right, print_speed_ups, print_table

KEYS = ("workload", "method", "variant")


def solves(methods: dict[str, str], factorization: str) -> list[str]:
    """`methods` has the methods for each list of workloads. CG's factorization is the one given."""
    return [
        f"{workload},{method},{variant}"
        for workloads, names in methods.items()
        for workload in workloads.split()
        for method in names.split()
        for variant in ("jacobi", factorization if method in ("cg", "minres") else "ilu0")
    ]


def products(workloads: str) -> list[str]:
    return [f"{w},spmv,{variant}" for w in workloads.split() for variant in ("plain", "transposed")]


CASES = {
    ("iterative", "cuda"): solves(
        {
            "lap3d:22 lap3d:46 lap3d:100 lap3d:215": "cg minres",
            "flow3d:22 flow3d:46 flow3d:100 flow3d:215": "bicgstab gmres",
            "lap2d:100 lap2d:316 lap2d:1000 mesh:71 mesh:224 mesh:707": "cg",
            "tets:15 tets:32 tets:69": "cg",
            "flow2d:100 flow2d:316 flow2d:1000": "gmres",
        },
        "ilu0",
    ),
    ("iterative", "cpu"): solves(
        {
            "lap3d:22 lap3d:46 lap3d:100": "cg minres",
            "flow3d:22 flow3d:46 flow3d:100": "bicgstab gmres",
            "lap2d:100 lap2d:316 mesh:71 mesh:224 tets:15 tets:32": "cg",
            "flow2d:100 flow2d:316": "gmres",
        },
        "ic0",
    ),
    ("spmv", "cuda"): products(
        "lap2d:100 lap2d:1000 lap3d:46 lap3d:150 mesh:224 mesh:1000 "
        "tets:15 tets:50 web:100000 web:3000000"
    ),
    ("spmv", "cpu"): products(
        "lap2d:100 lap2d:1000 lap3d:46 mesh:71 mesh:707 tets:15 tets:40 web:10000 web:1000000"
    ),
}


def count_cases(files: Sequence[str]) -> list[str]:
    """Every method and preconditioner that a file's symmetry allows."""
    cases = []
    for file in files:
        with gzip.open(file) if file.endswith(".gz") else Path(file).open("rb") as text:
            is_symmetric = text.readline().lower().split()[-1] == b"symmetric"
        cases += solves({file: "bicgstab gmres" + (" cg minres" if is_symmetric else "")}, "ic0")
    return cases


def print_figures(results: Results, figures: Sequence[str]) -> None:
    columns = [(name, figure) for name in contenders(results) for figure in figures]
    print_table(
        [*KEYS, *(f"{name}: {figure}" for name, figure in columns)],
        (
            [Path(case[0]).name, *case[1:]]
            + [lines[name][figure] if is_right(lines[name]) else "-" for name, figure in columns]
            for case, lines in results.items()
        ),
    )


def report_speed(results: Results, figures: Sequence[str]) -> None:
    """The last figure is the one to compare."""
    print_figures(results, figures)
    peers = contenders(results)[1:]
    for variant in dict.fromkeys(case[2] for case in results):
        print(f"{variant}:")
        print_speed_ups({c: r for c, r in results.items() if c[2] == variant}, figures[-1], peers)
    print("all:")
    for against in [[name] for name in peers] + ([peers] if len(peers) > 1 else []):
        print_speed_ups(results, figures[-1], against)
    if not all(is_right(lines["Carya"]) for lines in results.values()):
        sys.exit("Carya gave a wrong answer")


def report_solves(results: Results) -> None:
    report_speed(results, ["iterations", "set-up", "total"])


def report_products(results: Results) -> None:
    report_speed(results, ["us"])


def report_counts(results: Results) -> None:
    """Where PETSc converges, whether Carya is within 15% and two iterations of it."""
    converged = {case: lines for case, lines in results.items() if is_right(lines["PETSc"])}
    print_figures(converged, ["iterations"])
    verdicts = {}
    for case, lines in converged.items():
        own, peer = lines["Carya"]["iterations"], lines["PETSc"]["iterations"]
        side = "within" if abs(own - peer) <= 0.15 * peer + 2 else "fewer" if own < peer else "more"
        verdicts[case] = side if is_right(lines["Carya"]) else "not converged"
    for method in dict.fromkeys(case[1] for case in verdicts):
        print(f"- {method}: {dict(Counter(v for c, v in verdicts.items() if c[1] == method))}")
    files = {case[0] for case in verdicts}
    apart = {case[0] for case, verdict in verdicts.items() if verdict != "within"}
    print(f"- every count is within on {len(files - apart)} of {len(files)} matrices")
    alone = sum(is_right(r["Carya"]) for case, r in results.items() if case not in converged)
    print(f"- Carya alone converges in {alone} more cases")
