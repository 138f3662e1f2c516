"""The README's figures, the first calls and the worst accuracy ratios."""

import textwrap
from collections.abc import Callable

from case_tables import ROUTINES, Column, ours, speedup, timed
from layout import number, table
from results import APPROXIMATE, Case

BACKENDS = {"cuda": "CUDA", "wgpu": "Vulkan"}

HEADLINES = {
    "svd 3x3 x1000000": "SVD, a million 3 × 3",
    "svd 32x32 x10000": "SVD, 10,000 of 32 × 32",
    "svd 1024x1024": "SVD, 1024 × 1024",
    "svd 4096x4096": "SVD, 4096 × 4096",
    "qr 1000000x32": "QR, 1,000,000 × 32",
    "qr 8192x8192": "QR, 8192 × 8192",
    "eigh 3 x1000000": "eigh, a million 3 × 3",
    "eigh 4096": "eigh, 4096 × 4096",
    "cholesky 32 x10000": "Cholesky, 10,000 of 32 × 32",
    "lu 4096": "LU, 4096 × 4096",
    "spmv 27pt-160": "SpMV, 109 million entries of a stencil",
    "cg 7pt-256": "A step of CG, 17 million unknowns",
}

FIRST_CALLS = {
    "first-svd": "SVD of {}",
    "first-qr": "QR of {}",
    "first-cholesky": "Cholesky of {}",
    "first-lu": "LU of {}",
    "first-eigh": "eigh of {}",
    "first-svds": "SVD in 25 shapes up to {}",
    "cached-svd": "SVD of {} in a second process",
}

# The titles of a routine and a ratio, and their names in the results.
Ratio = tuple[str, str, str, str]

ACCURACY: list[Ratio] = [
    ("SVD", "Residual", "hard-svd", "residual"),
    ("", "Orthogonality", "hard-svd", "orthogonality"),
    ("", "Singular value", "hard-svd", "values"),
    ("Householder QR", "Residual", "hard-qr", "residual"),
    ("", "Orthogonality", "hard-qr", "orthogonality"),
    ("Givens QR", "Residual", "hard-givens-qr", "residual"),
    ("", "Orthogonality", "hard-givens-qr", "orthogonality"),
    ("Least squares", "Solution", "hard-lstsq", "solution"),
    ("SpMV", "Product", "hard-spmv", "rows"),
    ("`rotg`", "Entry", "hard-rotg", "entries"),
    ("`larfg`", "Entry", "hard-larfg", "entries"),
]


def headline(cases: list[Case]) -> str:
    rows = [case for name in HEADLINES for case in cases if (case.name, case.dtype) == (name, "f32")]
    columns: list[Column] = [
        ("Job", lambda case: HEADLINES[case.name]),
        ("NVIDIA, ms", lambda case: number(case.peer_ms)),
        *((f"givens on {title}, ms", ours(backend)) for backend, title in BACKENDS.items()),
        ("Speed-up", speedup),
    ]
    return table(columns, rows, text_columns=1)


def slower(cases: list[Case]) -> str:
    """A paragraph that names every case in which a routine of NVIDIA's beats ours. A plain copy is no rival."""
    rivalled = [case for case in timed(cases, set().union(*ROUTINES.values())) if case.peer not in (None, "copy")]
    approximated = [case for case in timed(cases, ROUTINES["svd"]) if APPROXIMATE in case.nvidia_ms]

    def beats_both(case: Case) -> bool:
        return bool(case.peer_ms and case.peer_ms < case.fastest["ms"])

    def listed(lead: str, losses: list[tuple[Case, float | None, float | None]]) -> str:
        named = [
            f"`{case.name}` {case.dtype} ({us / them:.2f})" for case, us, them in losses if us and them and us > them
        ]
        return f"{lead}: {', '.join(named)}. " if named else ""

    text = (
        listed("Than both our backends", [(case, case.fastest["ms"], case.peer_ms) for case in rivalled])
        + listed(
            "Than Vulkan alone", [(case, case.ms("wgpu"), case.peer_ms) for case in rivalled if not beats_both(case)]
        )
        + listed(
            f"With `{APPROXIMATE}`, which needs well-conditioned input",
            [(case, case.fastest["ms"], case.nvidia_ms[APPROXIMATE]) for case in approximated],
        )
    )
    paragraph = "**Where NVIDIA is faster**, and by what factor. " + (text or "In none of the cases.")
    return textwrap.fill(paragraph, 140, break_on_hyphens=False) + "\n" if rivalled else ""


def start(cases: list[Case]) -> str:
    rows = [case for case in cases if case.routine in FIRST_CALLS]

    def job(case: Case) -> str:
        _, size, *count = case.name.split()
        batch = f", {count[0].removeprefix('x')} matrices each" if count else ""
        return f"{FIRST_CALLS[case.routine].format(size.replace('x', ' × '))}{batch}, {case.dtype}"

    def seconds(backend: str, key: str) -> Callable[[Case], str]:
        def cell(case: Case) -> str:
            line = case.lines.get(backend, {})
            return "failed" if "error" in line else f"{line[key] / 1e3:.2f}" if key in line else ""

        return cell

    columns: list[Column] = [
        ("First call", job),
        ("Disk caches", lambda case: "Filled" if case.routine == "cached-svd" else "Off"),
        *((f"{title}, s", seconds(backend, "ms")) for backend, title in BACKENDS.items()),
        *((f"Opening {title}, s", seconds(backend, "open_ms")) for backend, title in BACKENDS.items()),
    ]
    return table(columns, rows, text_columns=2)


def accuracy(cases: list[Case]) -> str:
    """A column for each backend and device, with the worst over all shapes and scalars."""
    hard = [(case.routine, line) for case in cases if case.routine.startswith("hard-") for line in case.lines.values()]

    def worst(backend: str, device: str) -> Callable[[Ratio], str]:
        def cell(row: Ratio) -> str:
            *_, routine, ratio = row
            own = [line for name, line in hard if (name, line["backend"], line["device"]) == (routine, backend, device)]
            if any("error" in line for line in own):
                return "failed"
            return f"{max(line['ratios'][ratio] for line in own):.2g}" if own else ""

        return cell

    devices = sorted({(line["backend"], line["device"]) for _, line in hard})
    columns: list[tuple[str, Callable[[Ratio], str]]] = [
        ("Routine", lambda row: row[0]),
        ("Ratio", lambda row: row[1]),
        *((f"{device}, {BACKENDS[backend]}", worst(backend, device)) for backend, device in devices),
    ]
    return table(columns, ACCURACY if hard else [], text_columns=2)
