"""Runs the programs of a benchmark in turn, and prints Markdown tables of their figures."""

import json
import os
import signal
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

Line = dict[str, Any]
Case = tuple[Any, ...]
Results = dict[Case, dict[str, Line]]

VARIANTS = {"direct_cuSOLVER": 3, "direct_SPQR": 2}
PHASES = ["analyse", "factor", "first", "refactor", "solve", "refactor + solve"]


def is_right(line: Line) -> bool:
    """A backward error above 1e-12, or as many roundings in single precision, gets no ratio."""
    scale: float = line.get("epsilon", sys.float_info.epsilon) / sys.float_info.epsilon
    return bool(line["error"] <= 1e-12 * scale)


def peer_environment() -> dict[str, str]:
    """The environment without the settings that hold OpenBLAS to an older processor.

    Carya runs untuned unless a file is pinned.
    """
    unset = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
    return {name: value for name, value in os.environ.items() if name not in unset} | {
        "CARYA_TUNING": os.environ.get("CARYA_TUNING", "off")
    }


def run(program: Path, flags: Sequence[str]) -> list[Line]:
    """The lines that a program prints; none if it gave up. NAME.mpi is NAME on every core."""
    command, environment = [str(program), *flags], peer_environment()
    if "PETSc" in program.name:
        environment |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    if program.suffix == ".mpi":
        ranks = str(len(os.sched_getaffinity(0)))
        launcher = [str(program.with_name("mpiexec").readlink()), "-n", ranks]
        command = [*launcher, str(program.with_suffix("")), *flags]
    done = subprocess.run(command, env=environment, text=True, stdout=subprocess.PIPE, check=False)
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
        figures = [key for key in ("us", "99.9%", "set-up", "total", *PHASES) if key in lines[0]]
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
