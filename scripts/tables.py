#!/usr/bin/env python3
"""Turns the benchmark's results into Markdown tables.

Given a page, replaces what stands between `<!-- table NAME -->` and `<!-- end -->` there; else prints all tables.
"""

import argparse
import re
from collections.abc import Callable
from math import floor, log10
from pathlib import Path

from results import Case, read_cases

Column = tuple[str, Callable[[Case], str]]

TABLES = {
    "svd": {"svd", "svdvals", "svd-top64"},
    "host": {"svd-from-host"},
    "qr": {"gemm", "qr", "thin-q", "streaming-qr", "lstsq", "lstsq-qr", "pinv", "givens-qr"},
    "sparse": {"spmv", "spmv-unsorted", "ell", "sorted-ell"},
    "memory": {"rotg", "larfg", "upload", "download"},
}


def number(value: float | None) -> str:
    """Three significant digits, and no exponent."""
    if value is None:
        return ""
    return f"{value:,.{max(0, 2 - floor(log10(value))) if value > 0 else 0}f}"


def ours(backend: str) -> Callable[[Case], str]:
    return lambda case: "failed" if "error" in case.lines.get(backend, {}) else number(case.ms(backend))


def figure(key: str, unit: float = 1) -> Callable[[Case], str]:
    return lambda case: number(case.fastest[key] / unit) if case.fastest.get(key) else ""


def speedup(case: Case) -> str:
    line = case.fastest
    return f"**{number(line['peer_ms'] / line['ms'])}**" if line.get("peer_ms") else ""


def worst_ratio(case: Case) -> str:
    ratios = [ratio for line in case.lines.values() for ratio in line.get("ratios", {}).values()]
    return f"{max(ratios):.2g}" if ratios else ""


def columns(table: str, cases: list[Case]) -> list[Column]:
    copies = [case.fastest for case in cases if case.fastest.get("peer") == "copy"]
    copy_rate = max((line["bytes"] / line["peer_ms"] for line in copies), default=None)

    def share_of_copy(case: Case) -> str:
        line = case.fastest
        return f"{line['bytes'] / line['ms'] / copy_rate:.0%}" if line and copy_rate else ""

    def rate(case: Case) -> str:
        return number(case.fastest["bytes"] / case.fastest["ms"] / 1e6) if case.fastest else ""

    peak: Column = ("Peak MiB", figure("peak_bytes", 2**20))
    special: dict[str, list[Column]] = {
        "svd": [("gesvda ms", lambda case: number(case.fastest.get("nvidia_ms", {}).get("gesvda"))), peak],
        "host": [],
        "qr": [peak],
        "sparse": [("Bytes moved, of copy", share_of_copy), ("Conversion ms", figure("convert_ms"))],
        "memory": [("GB/s", rate)],
    }
    return [
        ("Case", lambda case: case.name),
        ("Scalar", lambda case: case.dtype),
        ("Peer", lambda case: case.fastest.get("peer") or ""),
        ("Peer ms", figure("peer_ms")),
        ("wgpu ms", ours("wgpu")),
        ("CUDA ms", ours("cuda")),
        ("Speed-up", speedup),
        ("faer ms", figure("faer_ms")),
        ("Worst ratio", worst_ratio),
        *special[table],
    ]


def markdown(table: str, cases: list[Case]) -> str:
    """Leaves out the columns that would be empty."""
    if table not in TABLES:
        raise SystemExit(f"there is no table {table!r}; the tables are {', '.join(TABLES)}")
    own = [case for case in cases if case.routine in TABLES[table]]
    filled = [
        [title, "---" if index < 3 else "--:", *map(cell, own)]
        for index, (title, cell) in enumerate(columns(table, cases))
        if any(map(cell, own))
    ]
    return "".join(f"| {' | '.join(row)} |\n" for row in zip(*filled, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the benchmark's standard output")
    parser.add_argument("page", type=Path, nargs="?", help="a Markdown file to update")
    arguments = parser.parse_args()
    cases = read_cases(arguments.results)
    if arguments.page is None:
        for table in TABLES:
            print(f"<!-- table {table} -->\n{markdown(table, cases)}<!-- end -->\n")
        return

    def refreshed(match: re.Match[str]) -> str:
        """A table that the results have no case for stays as it is."""
        return f"<!-- table {match[1]} -->\n{markdown(match[1], cases) or match[2]}<!-- end -->"

    try:
        page = arguments.page.read_text(encoding="utf-8")
        page, count = re.subn(r"<!-- table (\S+) -->\n(.*?)<!-- end -->", refreshed, page, flags=re.DOTALL)
        if count == 0:
            raise SystemExit(f"{arguments.page}: has no `<!-- table NAME -->` with its `<!-- end -->`")
        arguments.page.write_text(page, encoding="utf-8")
    except OSError as error:
        raise SystemExit(str(error)) from error


if __name__ == "__main__":
    main()
