"""The tables of docs/performance.md that have a row for each timed case."""

from collections.abc import Callable

from layout import number, table
from results import APPROXIMATE, Case

Column = tuple[str, Callable[[Case], str]]

ROUTINES = {
    "svd": {"svd", "svdvals", "svd-top64"},
    "host": {"svd-from-host"},
    "qr": {"gemm", "qr", "thin-q", "streaming-qr", "lstsq", "lstsq-qr", "pinv", "givens-qr"},
    "sparse": {"spmv", "spmv-unsorted", "ell", "sorted-ell"},
    "direct": {"cholesky", "lu", "inv", "qr-pivot"},
    "eigh": {"eigh", "eigvalsh"},
    "krylov": {"cg"},
    "memory": {"map", "column-sums", "rotg", "larfg", "upload", "download"},
}


def ours(backend: str) -> Callable[[Case], str]:
    return lambda case: "failed" if "error" in case.lines.get(backend, {}) else number(case.ms(backend))


def figure(key: str, unit: float = 1) -> Callable[[Case], str]:
    return lambda case: number(case.fastest[key] / unit) if case.fastest.get(key) else ""


def speedup(case: Case) -> str:
    return f"**{number(case.peer_ms / case.fastest['ms'])}**" if case.peer_ms else ""


def worst_ratio(case: Case) -> str:
    ratios = [ratio for line in case.lines.values() for ratio in line.get("ratios", {}).values()]
    return f"{max(ratios):.2g}" if ratios else ""


def columns(name: str, cases: list[Case]) -> list[Column]:
    copies = [case.fastest for case in cases if case.fastest.get("peer") == "copy"]
    copy_rate = max((line["bytes"] / line["peer_ms"] for line in copies), default=None)

    def share_of_copy(case: Case) -> str:
        line = case.fastest
        return f"{line['bytes'] / line['ms'] / copy_rate:.0%}" if line and copy_rate else ""

    def rate(case: Case) -> str:
        return number(case.fastest["bytes"] / case.fastest["ms"] / 1e6) if case.fastest else ""

    peak: Column = ("Peak MiB", figure("peak_bytes", 2**20))
    special: dict[str, list[Column]] = {
        "svd": [("gesvda ms", lambda case: number(case.nvidia_ms.get(APPROXIMATE))), peak],
        "host": [],
        "qr": [peak],
        "direct": [peak],
        "eigh": [peak],
        "krylov": [peak],
        "sparse": [("Bytes moved, of copy", share_of_copy), ("Conversion ms", figure("convert_ms"))],
        "memory": [("GB/s", rate)],
    }
    return [
        ("Case", lambda case: case.name),
        ("Scalar", lambda case: case.dtype),
        ("Peer", lambda case: case.peer or ""),
        ("Peer ms", lambda case: number(case.peer_ms)),
        ("wgpu ms", ours("wgpu")),
        ("CUDA ms", ours("cuda")),
        ("Speed-up", speedup),
        ("faer ms", figure("faer_ms")),
        ("Worst ratio", worst_ratio),
        *special[name],
    ]


def timed(cases: list[Case], routines: set[str]) -> list[Case]:
    """The sweep has a plot instead."""
    return [case for case in cases if case.routine in routines and case.set != "sweep"]


def case_table(name: str, cases: list[Case]) -> str:
    return table(columns(name, cases), timed(cases, ROUTINES[name]), text_columns=3)
