"""The tables and ratios of the dense kernels."""

from collections import defaultdict

from harness import Results, contenders, print_speed_ups, print_table


def print_shortfalls(results: Results, peer: str, floor: float) -> None:
    """A point also counts at 96% of a bare read, or within a microsecond of the peer."""
    short = []
    for case, lines in results.items():
        if peer in lines:
            own, other = lines["Carya"]["us"], lines[peer]["us"]
            read = lines["bare read"]["us"] if "bare read" in lines else 0
            if other / own < floor and read / own < 0.96 and own - other > 1:
                short.append(f"{' '.join(case)} ({other / own:.3f}x)")
    print(f"- short of {floor}x {peer}: {', '.join(short) or 'none'}")


def print_read_shares(results: Results) -> None:
    """For the large matrices."""
    shares = defaultdict(list)
    for (kernel, scalar, size), lines in results.items():
        if kernel.startswith("symv") and int(size.split("/")[0]) >= 16384 and "bare read" in lines:
            shares[scalar].append(lines["bare read"]["us"] / lines["Carya"]["us"])
    for scalar, found in shares.items():
        print(f"- {scalar} from n = 16384: {min(found):.1%} to {max(found):.1%} of a bare read")


def report(results: Results) -> None:
    names = contenders(results)
    figures = [f for f in ("us", "99.9%") if f in next(iter(results.values()))["Carya"]]
    columns = [(name, figure) for name in names for figure in figures]
    print_table(
        ["kernel", "type", "size", *(f"{name}, {figure}" for name, figure in columns)],
        (
            [*case, *(lines[name][figure] if name in lines else "" for name, figure in columns)]
            for case, lines in results.items()
        ),
    )
    for name in names[1:]:
        print_speed_ups(results, "us", [name])
    if "OpenBLAS" in names and "MKL" in names:
        print_speed_ups(results, "us", ["OpenBLAS", "MKL"])
    if "cuBLAS atomics" in names:
        print_shortfalls(results, "cuBLAS atomics", 0.98)
    elif "cuBLAS" in names:
        print_shortfalls(results, "cuBLAS", 0.95)
    print_read_shares(results)
