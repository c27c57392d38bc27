#!/usr/bin/env python3
"""Draws the plots and tables of docs/performance.md from psammos-bench's JSON in docs/figures.

The page marks each place with <!-- NAME --> and <!-- end -->. NAME.json is a comparison with
peers; NAME_1.json, NAME_2.json and so on are runs on that many ranks. Needs matplotlib.
"""

import itertools
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

DOCS = Path(__file__).resolve().parent.parent / "docs"
FIGURES = DOCS / "figures"
MARKERS = "osD^v<>ph*XP"

Row = dict[str, Any]


def read(path: Path) -> dict[str, Any]:
    results: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
    return results


def three_digits(number: float) -> str:
    return f"{float(f'{number:.3g}'):g}"


def duration(seconds: float) -> str:
    scale, unit = (1e6, "µs") if seconds < 1e-3 else (1e3, "ms") if seconds < 1 else (1, "s")
    return f"{three_digits(scale * seconds)} {unit}"


def ratio(row: Row) -> float:
    """To the fastest peer."""
    return float(min(peer["seconds"] for peer in row["peers"]) / row["seconds"])


def cell(row: Row) -> str:
    parts = [duration(row["seconds"])]
    for peer in row.get("peers", []):
        name = f" {peer['name']}" if len(row["peers"]) > 1 else ""
        parts.append(f"**{three_digits(peer['seconds'] / row['seconds'])}**{name}")
    if "share_of_bandwidth" in row:
        parts.append(f"{row['share_of_bandwidth']:.0%}")
    return ", ".join(parts + ([row["note"]] if "note" in row else []))


def table(lines: Sequence[Sequence[str]]) -> str:
    lines = [lines[0], ["---"] * len(lines[0]), *lines[1:]]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def comparison_tables(rows: list[Row]) -> str:
    """Inputs that have the same calls share a table. The rest are listed."""
    by_input = [list(same) for _, same in itertools.groupby(rows, lambda row: row["input"])]
    tables = []
    others = [["Input", "Call", ""]]
    for calls, group in itertools.groupby(by_input, lambda same: [row["call"] for row in same]):
        inputs = list(group)
        if len(inputs) == 1:
            others += [[row["input"], row["call"], cell(row)] for row in inputs[0]]
            continue
        lines = [["", *calls], *([same[0]["input"], *map(cell, same)] for same in inputs)]
        tables.append(table(lines if len(inputs) > len(calls) else list(zip(*lines, strict=True))))
    return "\n".join(tables + ([table(others)] if len(others) > 1 else []))


def plot_ratios(axes: Axes, rows: list[Row]) -> None:
    rows = [row for row in rows if "peers" in row]
    inputs = list(dict.fromkeys(row["input"] for row in rows))
    calls = dict.fromkeys(row["call"] for row in rows)
    for call, marker in zip(calls, itertools.cycle(MARKERS)):
        own = [row for row in rows if row["call"] == call]
        places = [inputs.index(row["input"]) for row in own]
        axes.plot([ratio(row) for row in own], places, marker, label=call, alpha=0.8)
    axes.axvline(1, color="black", linewidth=1)
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    ticks = [m * 10.0**e for e in range(-2, 4) for m in (1, 2, 5) if low <= m * 10.0**e <= high]
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.minorticks_off()
    axes.set_yticks(range(len(inputs)), inputs)
    axes.set(xlabel="times faster than the fastest peer", ylim=(len(inputs) - 0.5, -0.5))


def plot_scaling(axes: Axes, runs: list[dict[str, Any]]) -> str:
    """Returns the table."""
    ranks = [run["ranks"] for run in runs]
    lines = [["Ranks", *map(str, ranks)]]
    for i, marker in zip(range(len(runs[0]["rows"])), itertools.cycle(MARKERS)):
        first, *_ = rows = [run["rows"][i] for run in runs]
        name = f"{first['input']}: {first['call']}"
        shares = [first["seconds"] / r["seconds"] / n for r, n in zip(rows, ranks, strict=True)]
        axes.plot(ranks, [100 * share for share in shares], marker=marker, label=name)
        lines.append([name, duration(first["seconds"]), *(f"{share:.0%}" for share in shares[1:])])
    axes.axhline(75, color="black", linewidth=1)
    axes.set_xscale("log")
    axes.set_xticks(ranks, map(str, ranks))
    axes.minorticks_off()
    axes.set(xlabel="ranks", ylabel="efficiency, %", ylim=(0, None))
    return table(lines)


def section(name: str) -> str:
    figure = Figure(figsize=(7, 3.6))
    axes = figure.subplots()
    if (FIGURES / f"{name}.json").exists():
        rows = read(FIGURES / f"{name}.json")["rows"]
        plot_ratios(axes, rows)
        tables = comparison_tables(rows)
    else:
        runs = sorted(map(read, FIGURES.glob(f"{name}_*.json")), key=lambda run: run["ranks"])
        tables = plot_scaling(axes, runs)
    axes.grid(alpha=0.3)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize="small", frameon=False)
    figure.savefig(FIGURES / f"{name}.svg", bbox_inches="tight", metadata={"Date": None})
    return f"<!-- {name} -->\n![](figures/{name}.svg)\n\n{tables}\n<!-- end -->"


def main() -> None:
    # The same results give the same files.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "psammos"})
    page = DOCS / "performance.md"
    text = page.read_text(encoding="utf-8")
    text = re.sub(r"<!-- (\w+) -->.*?<!-- end -->", lambda m: section(m[1]), text, flags=re.S)
    page.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
