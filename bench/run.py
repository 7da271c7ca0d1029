#!/usr/bin/env python3
"""Runs Carya and its peers one after another, and prints Markdown tables of times and ratios."""

import argparse
import json
import os
import signal
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

Line = dict[str, Any]
Case = tuple[Any, ...]
Results = dict[Case, dict[str, Line]]

PEERS = {
    ("symv", "cpu"): ["OpenBLAS", "MKL", "read"],
    ("symv", "cuda"): ["cuBLAS"],
    ("direct", "cpu"): ["PARDISO", "CHOLMOD"],
    ("direct", "cuda"): ["cuDSS"],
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
CASES["fill", "cpu"] = CASES["direct", "cpu"]
VARIANTS = {"direct_cuSOLVER": 3, "direct_SPQR": 2}
PHASES = ["analyse", "factor", "first", "refactor", "solve", "refactor + solve"]
FLAGS = {"qr": ["--qr"], "fit": ["--qr"], "memory": ["--memory"]}


def is_right(line: Line) -> bool:
    """A backward error above 1e-12, or as many roundings in single precision, gets no ratio."""
    scale: float = line.get("epsilon", sys.float_info.epsilon) / sys.float_info.epsilon
    return bool(line["error"] <= 1e-12 * scale)


def peer_environment() -> dict[str, str]:
    """The environment without the settings that hold OpenBLAS to an older processor."""
    unset = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
    return {name: value for name, value in os.environ.items() if name not in unset}


def run(program: Path, flags: Sequence[str]) -> list[Line]:
    """The lines that a program prints; none if it gave up."""
    done = subprocess.run(
        [program, *flags], env=peer_environment(), text=True, stdout=subprocess.PIPE, check=False
    )
    if done.returncode != -signal.SIGALRM:
        done.check_returncode()
    return [json.loads(line) for line in done.stdout.splitlines()]


def run_best(program: Path, flags: Sequence[str], cases: Sequence[str]) -> list[Line]:
    """Tries each ordering of a peer that has several, for as long as the best so far took."""
    variants = VARIANTS.get(program.name, 1)
    if variants == 1:
        return run(program, [*flags, *cases])
    lines = []
    for case in cases:
        best: list[Line] = []
        for variant in range(variants):
            limit = best[0]["first"] if best else 0
            choice = ["--variant", str(variant), "--give-up-ms", str(limit)]
            best = run(program, [*flags, *choice, case]) or best
        lines += best
    return lines


def measure(
    programs: Sequence[Path], flags: Sequence[str], cases: Sequence[str], rounds: int, keys: Case
) -> Results:
    """Takes the programs in turn in each round, and keeps the median of each figure."""
    samples: dict[tuple[Case, str], list[Line]] = defaultdict(list)
    for program in list(programs) * rounds:
        print(f"running {program.name}", file=sys.stderr, flush=True)
        for line in run_best(program, flags, cases):
            samples[tuple(line[key] for key in keys), line["contender"]].append(line)
    results: Results = defaultdict(dict)
    for (case, contender), lines in samples.items():
        figures = [key for key in ("us", *PHASES) if key in lines[0]]
        medians = {key: statistics.median(line[key] for line in lines) for key in figures}
        errors = [line.get("error", 0.0) for line in lines]
        worst = max(float("inf") if error is None else error for error in errors)
        results[case][contender] = lines[0] | medians | {"error": worst}
    return results


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    def cell(value: object) -> str:
        if isinstance(value, float):
            return f"{value:.0f}" if value >= 100 else f"{value:.3g}"
        return str(value)

    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(cell, row)) + " |")
    print()


def print_speed_ups(results: Results, figure: str, against: Sequence[str]) -> None:
    """Carya's speed over that of the fastest right contender of `against` in each case."""
    ratios = {}
    for case, lines in results.items():
        peers = [lines[name] for name in against if name in lines]
        times = [line[figure] for line in peers if line[figure] > 0 and is_right(line)]
        if times:
            ratios[case] = min(times) / lines["Carya"][figure]
    if ratios:
        case = min(ratios, key=ratios.__getitem__)
        print(
            f"- {figure}, against {' or '.join(against)}: geometric mean "
            f"{statistics.geometric_mean(ratios.values()):.2f}x, "
            f"worst {ratios[case]:.2f}x ({', '.join(map(str, case))})"
        )


def contenders(results: Results) -> list[str]:
    return list(dict.fromkeys(name for lines in results.values() for name in lines))


def report_symv(results: Results) -> None:
    names = contenders(results)
    rows = ([*case, *(lines[name]["us"] for name in names)] for case, lines in results.items())
    print_table(["type", "n", "triangle", *(f"{name}, us" for name in names)], rows)
    for name in names[1:]:
        print_speed_ups(results, "us", [name])
    if "OpenBLAS" in names and "MKL" in names:
        print_speed_ups(results, "us", ["OpenBLAS", "MKL"])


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
    nd, metis = (run(program, ["--variant", variant, *cases]) for variant in "12")
    rows = [
        [Path(a["workload"]).name, a["factor_nnz"] / 1e6, b["factor_nnz"] / 1e6]
        for a, b in zip(nd, metis, strict=True)
    ]
    print_table(["workload", "nd, M", "metis, M"], rows)
    ratios = [a["factor_nnz"] / b["factor_nnz"] for a, b in zip(nd, metis, strict=True)]
    print(f"- geometric mean {statistics.geometric_mean(ratios):.2f}x, worst {max(ratios):.2f}x")


BENCHMARKS: dict[str, tuple[Case, Callable[[Results], None]]] = {
    "symv": (("type", "n", "triangle"), report_symv),
    "direct": (("workload",), report_direct),
    "qr": (("workload",), report_direct),
    "fit": (("workload",), report_direct),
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
    parser.add_argument("--cached", action="store_true", help="symv: keep to one matrix")
    parser.add_argument("--type", choices=list("sdcz"), default="d", help="solvers: the scalar")
    parser.add_argument("--rhs", default="1", help="solvers: how many right-hand sides")
    args = parser.parse_intermixed_args()

    kind = (args.benchmark, args.device)
    if kind not in CASES:
        parser.error(f"there is no {args.benchmark} benchmark for {args.device}")
    names = ["Carya", *(PEERS[kind] if args.peers is None else args.peers)]
    stem = "symv" if args.benchmark == "symv" else "direct"
    programs = [args.programs / f"{stem}_{name}" for name in names]
    for program in programs:
        if not program.exists():
            print(f"{program.name} was not built", file=sys.stderr)
    cases = args.cases or CASES[kind].split()
    if args.benchmark == "fill":
        return report_fill(programs[0], cases)
    if kind == ("memory", "cuda"):
        return report_gpu_memory(programs[0], cases)
    flags = ["--device", args.device]
    flags += ["--cached"] if args.cached else []
    flags += ["--type", args.type, "--rhs", args.rhs] if stem == "direct" else []
    flags += FLAGS.get(args.benchmark, [])
    keys, report = BENCHMARKS[args.benchmark]
    report(measure([p for p in programs if p.exists()], flags, cases, args.rounds, keys))


if __name__ == "__main__":
    main()
