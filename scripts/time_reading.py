#!/usr/bin/env python3
"""Times the reading of Matrix Market files beside SciPy's mmread, and prints a table of medians. Linux only."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

RUNS = 7

# SciPy runs in processes of its own, so that it too starts cold and its memory can be measured.
GENERATE = """
import sys, numpy, scipy.io, scipy.sparse
count, random = int(sys.argv[2]), numpy.random.default_rng(0)
indices = tuple(random.integers(0, count // 10, (2, count)))
scipy.io.mmwrite(sys.argv[1], scipy.sparse.coo_array((random.standard_normal(count), indices)))
"""
MMREAD = """
import json, sys, time, scipy.io, scipy.sparse
start = time.perf_counter()
scipy.io.mmread(sys.argv[1])
print(json.dumps({"seconds": {"read": time.perf_counter() - start}}))
"""


def measure(command: list[str]) -> tuple[float, float]:
    """The milliseconds that the command says it read for, and its peak memory in MiB."""
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        report = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed")
    return 1000 * json.loads(report)["seconds"]["read"], usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("givens", help="a release build of the command")
    givens = parser.parse_args().givens
    print("| Entries | givens, ms | givens, MiB | SciPy, ms | SciPy with Python, MiB |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        source, copy = (str(Path(folder, name)) for name in ("a.mtx", "b.mtx"))
        commands = [[givens, "convert", source, copy, "--json"], [sys.executable, "-c", MMREAD, source]]
        for count in (1_000_000, 10_000_000):
            subprocess.run([sys.executable, "-c", GENERATE, source, str(count)], check=True)
            runs = [[figure for command in commands for figure in measure(command)] for _ in range(RUNS)]
            print(f"| {count:,} |", *(f"{statistics.median(column):.0f} |" for column in zip(*runs, strict=True)))


if __name__ == "__main__":
    main()
