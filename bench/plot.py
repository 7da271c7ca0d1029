#!/usr/bin/env python3
"""Draws docs/speed.svg from the tables of direct solvers in docs/performance.md."""

import re
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).parent.parent / "docs"
TITLES = {
    "GPU": "H100, against cuDSS",
    "16 cores": "16 cores, against PARDISO or CHOLMOD",
    "CPU": "2 cores, against PARDISO or CHOLMOD",
}
TIMES = re.compile(r"([\d.]+) / [\d.]+ / [\d.]+ / ([\d.]+)")


def speed_ups(text: str, device: str) -> dict[str, tuple[float, float]]:
    """For each workload, over the faster peer: the first solution, and refactor + solve."""
    table = text[text.index(f"| {device} | Carya |") :].split("\n\n")[0]
    ratios = {}
    for line in table.splitlines():
        times = [(float(a), float(b)) for a, b in TIMES.findall(line)]
        if times:
            (first, again), *peers = times
            best = min(peer[0] for peer in peers), min(peer[1] for peer in peers)
            ratios[line.split("`")[1]] = best[0] / first, best[1] / again
    return ratios


def main() -> None:
    text = (DOCS / "performance.md").read_text()
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "carya"})
    figure, panels = plt.subplots(1, 3, figsize=(14, 4), sharex=True, layout="constrained")
    for panel, (device, title) in zip(panels, TITLES.items(), strict=True):
        ratios = speed_ups(text, device)
        for k, label in enumerate(["first solution", "refactor + solve"]):
            places = [row + 0.4 * k - 0.2 for row in range(len(ratios))]
            panel.barh(places, [pair[k] for pair in ratios.values()], 0.4, label=label)
        panel.set_yticks(range(len(ratios)), ratios)
        panel.invert_yaxis()
        panel.axvline(1, color="black", linewidth=0.8)
        panel.set(title=title, xlabel="the peer's time over Carya's")
    panels[0].legend()
    figure.savefig(DOCS / "speed.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
