#!/usr/bin/env python3
"""Runs Carya and its peers one after another, and prints Markdown tables of times and ratios."""

import argparse
import signal
import statistics
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import dense_report
import iterative_report
from harness import (
    PHASES,
    Case,
    Line,
    Results,
    contenders,
    is_right,
    measure,
    print_speed_ups,
    print_table,
    run,
)

DENSE = {
    "symv": ["--kernels", "symv-lower,symv-upper"],
    "odd": ["--kernels", "symv-lower,symv-upper"],
    "gemv": ["--kernels", "gemv,gemv-adjoint"],
    "syr2": ["--kernels", "syr2"],
    "level1": ["--kernels", "axpy,scal,copy,swap,dot,dotc,nrm2,asum,iamax"],
    "latency": ["--kernels", "symv-lower", "--latency"],
}
ORDERINGS = {name: ["--ordering", name] for name in ("amd", "metis", "none")}
PEERS = {
    **{(name, "cpu"): ["OpenBLAS", "MKL", "read"] for name in DENSE},
    **{(name, "cuda"): ["cuBLAS"] for name in DENSE},
    **{(name, "cpu"): ["Eigen", "PETSc", "PETSc.mpi"] for name in ("iterative", "spmv")},
    **{(name, "cuda"): ["cuSPARSE"] for name in ("iterative", "spmv")},
    **{("counts", device): ["PETSc"] for device in ("cpu", "cuda")},
    ("direct", "cpu"): ["PARDISO", "CHOLMOD"],
    ("direct", "cuda"): ["cuDSS"],
    ("transposed", "cpu"): ["PARDISO"],
    ("transposed", "cuda"): [],
    **{(name, "cpu"): ["CHOLMOD"] for name in ORDERINGS},
    ("qr", "cpu"): ["SPQR"],
    ("qr", "cuda"): ["cuSOLVER"],
    ("fit", "cpu"): ["SPQR"],
    ("fit", "cuda"): [],
    ("memory", "cpu"): [],
    ("memory", "cuda"): [],
    ("fill", "cpu"): [],
}
CASES = {
    ("symv", "cpu"): "64 128 256 512 1000 2048 4096 8192",
    ("symv", "cuda"): "256 1000 2048 4096 8192 10001 16384 32768",
    ("odd", "cpu"): "67 257 1001 4099 4095/4096 3071/4096 2045/4096 1021/4096 509/4096 125/4096",
    (
        "odd",
        "cuda",
    ): "257 1501 4099 16385 20479/20480 16387/20480 12289/20480 6143/8192 3069/8192 1021/8192",
    ("gemv", "cpu"): "64 256 1001 4096 2045/4096 100001x16 16x100001",
    ("gemv", "cuda"): "256 1001 2048 4096 8191/8192 16384 1000001x32 32x1000001",
    ("syr2", "cpu"): "64 257 1000 4096",
    ("syr2", "cuda"): "257 2048 8191/8192",
    ("level1", "cpu"): "100 1000 10001 100000 1000001/1000002 10000000",
    ("level1", "cuda"): "1000 100001 1000000 10000001/10000002 100000000",
    ("latency", "cpu"): "64 256 1000",
    ("latency", "cuda"): "256 1000 4096",
    ("direct", "cpu"): "mesh:513 lap2d:1000 lap3d:50 tets:25 flow2d:700 flow3d:45 kkt:300",
    (
        "direct",
        "cuda",
    ): "mesh:513 lap2d:1000 lap3d:50 lap3d:100 tets:43 flow2d:700 flow3d:64 kkt:300",
    ("qr", "cpu"): "mesh:257 lap2d:400 lap3d:20 lap3d:30 tets:14 flow2d:300 flow3d:25 kkt:150",
    ("qr", "cuda"): "mesh:200 lap2d:320 lap3d:30 lap3d:33 tets:19 flow2d:320 flow3d:32 kkt:170",
    ("fit", "cpu"): "fit2d:100 fit2d:300 fit2d:700 fit3d:15 fit3d:30 fit3d:45",
    ("fit", "cuda"): "fit2d:300 fit2d:700 fit3d:30 fit3d:45",
    ("memory", "cpu"): "lap3d:50 lap3d:100 tets:25 tets:43 flow3d:45 flow3d:64",
}
CASES["memory", "cuda"] = "lap3d:50 lap3d:100 tets:43 flow3d:64"
CASES["transposed", "cpu"] = "flow2d:30 flow3d:12 flow2d:200 flow2d:700 flow3d:45"
CASES["transposed", "cuda"] = CASES["transposed", "cpu"]
CASES["amd", "cpu"] = CASES["metis", "cpu"] = "lap2d:30 mesh:40 mesh:300 lap2d:700 lap3d:35 tets:18"
CASES["none", "cpu"] = "lap2d:30 lap2d:300 lap3d:25"
CASES["fill", "cpu"] = CASES["direct", "cpu"]
CASES |= {kind: " ".join(cases) for kind, cases in iterative_report.CASES.items()}
FLAGS = DENSE | {"qr": ["--qr"], "fit": ["--qr"], "memory": ["--memory"], "counts": ["--count"]}
FLAGS |= ORDERINGS | {"transposed": ["--transposed"]}
ITERATIVE = {
    "iterative": iterative_report.report_solves,
    "spmv": iterative_report.report_products,
    "counts": iterative_report.report_counts,
}


def report_direct(results: Results) -> None:
    rows = (
        [Path(case[0]).name, name, line["factor_nnz"] / 1e6]
        + [line[phase] for phase in PHASES]
        + [f"{line['error']:.0e}", line["remark"]]
        for case, lines in results.items()
        for name, line in lines.items()
    )
    print_table(
        ["workload", "library", "factor, M", *(f"{p}, ms" for p in PHASES), "error", "remark"], rows
    )
    peers = contenders(results)[1:]
    for phase in PHASES[2:]:
        for against in [[name] for name in peers] + ([peers] if len(peers) > 1 else []):
            print_speed_ups(results, phase, against)
    for name in peers:
        if wrong := sum(not is_right(lines[name]) for lines in results.values() if name in lines):
            print(f"- {name} gave {wrong} wrong answers")
    if not all(is_right(lines["Carya"]) for lines in results.values()):
        sys.exit("Carya gave a wrong answer")


def report_memory(results: Results) -> None:
    """The peak beyond the caller's arrays, over the 8 bytes of each entry of the factor."""
    rows = []
    for case, lines in results.items():
        for name, line in lines.items():
            factor = 8 * line["factor_nnz"] / 1e6
            peak = line["peak_mb"]
            rows.append([case[0], name, line["input_mb"], factor, peak, peak / factor])
    print_table(["workload", "library", "input, MB", "factor, MB", "peak, MB", "ratio"], rows)


def report_gpu_memory(program: Path, cases: Sequence[str]) -> None:
    """The peak of what the driver reports as used, beyond that of a tiny matrix."""

    def sampled(case: str) -> tuple[Line, float]:
        query = ["--query-gpu=memory.used", "--format=csv,noheader,nounits", "--loop-ms=2"]
        with subprocess.Popen(["nvidia-smi", "--id=0", *query], stdout=subprocess.PIPE) as monitor:
            (line,) = run(program, ["--device", "cuda", case])
            monitor.send_signal(signal.SIGINT)
            return line, max(map(int, monitor.communicate()[0].split())) * 2**20 / 1e6

    _, idle = sampled("lap2d:2")
    peaks = {case: sampled(case) for case in cases}
    report_memory(
        {(case,): {"Carya": line | {"peak_mb": mb - idle}} for case, (line, mb) in peaks.items()}
    )


def report_fill(program: Path, cases: Sequence[str]) -> None:
    nd, metis = (run(program, ["--ordering", name, *cases]) for name in ("nd", "metis"))
    rows = [
        [Path(a["workload"]).name, a["factor_nnz"] / 1e6, b["factor_nnz"] / 1e6]
        for a, b in zip(nd, metis, strict=True)
    ]
    print_table(["workload", "nd, M", "metis, M"], rows)
    ratios = [a["factor_nnz"] / b["factor_nnz"] for a, b in zip(nd, metis, strict=True)]
    print(f"- geometric mean {statistics.geometric_mean(ratios):.2f}x, worst {max(ratios):.2f}x")


BENCHMARKS: dict[str, tuple[Case, Callable[[Results], None]]] = {
    **dict.fromkeys(DENSE, (("kernel", "type", "size"), dense_report.report)),
    **{name: (iterative_report.KEYS, report) for name, report in ITERATIVE.items()},
    **dict.fromkeys(
        ("direct", "transposed", "qr", "fit", *ORDERINGS), (("workload",), report_direct)
    ),
    "memory": (("workload",), report_memory),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=[*BENCHMARKS, "fill"])
    parser.add_argument("device", choices=["cpu", "cuda"])
    parser.add_argument("cases", nargs="*", help="sizes, or workloads such as lap3d:40 or files")
    parser.add_argument("--programs", type=Path, required=True, help="the build's bin/bench")
    parser.add_argument("--peers", nargs="*", help="default: all that were built")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--cached", action="store_true", help="kernels: keep to one matrix")
    parser.add_argument("--types", default="s,d,c,z", help="kernels: out of s,d,c,z,dd,zz,h")
    parser.add_argument("--vectors", default="1", help="symv: the columns of x")
    parser.add_argument("--stride", default="1", help="kernels: of x and y")
    parser.add_argument("--type", choices=list("sdcz"), default="d", help="solvers: the scalar")
    parser.add_argument("--rhs", default="1", help="solvers: how many right-hand sides")
    args = parser.parse_intermixed_args()

    kind = (args.benchmark, args.device)
    if kind not in PEERS:
        parser.error(f"there is no {args.benchmark} benchmark for {args.device}")
    names = ["Carya", *(PEERS[kind] if args.peers is None else args.peers)]
    stems = dict.fromkeys(DENSE, "dense") | dict.fromkeys(ITERATIVE, "iterative")
    stem = stems.get(args.benchmark, "direct")
    programs = [args.programs / f"{stem}_{name}" for name in names]
    for program in programs:
        if not program.with_suffix("").exists():
            print(f"{program.name} was not built", file=sys.stderr)
    cases = args.cases or CASES.get(kind, "").split()
    if args.benchmark == "counts":
        cases = iterative_report.count_cases(cases)
    if args.benchmark == "fill":
        return report_fill(programs[0], cases)
    if kind == ("memory", "cuda"):
        return report_gpu_memory(programs[0], cases)
    flags = ["--device", args.device]
    flags += ["--cached"] if args.cached else []
    flags += ["--type", args.type, "--rhs", args.rhs] if stem == "direct" else []
    if stem == "dense":
        flags += ["--types", args.types, "--vectors", args.vectors, "--stride", args.stride]
    flags += FLAGS.get(args.benchmark, [])
    keys, report = BENCHMARKS[args.benchmark]
    built = [program for program in programs if program.with_suffix("").exists()]
    report(measure(built, flags, cases, args.rounds, keys))


if __name__ == "__main__":
    main()
