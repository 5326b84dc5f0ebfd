"""What became of a run, read from the files that its job left."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .plan import Run

FIGURES = (
    "device",
    "rows",
    "nonzeros",
    "iterations",
    "relative_residual",
    "setup_seconds",
    "solve_seconds",
    "operator_complexity",
    "peak_device_bytes",
    "peak_host_bytes",
)


@dataclass(frozen=True)
class Result:
    run: Run
    state: str  # converged, unconverged, failed, unfinished (running, or killed) or pending.
    note: str = ""
    figures: dict[str, Any] = field(default_factory=dict)

    @property
    def finished(self) -> bool:
        """An unconverged run would only fail to converge again."""
        return self.state in ("converged", "unconverged")


def run_file(folder: Path, run: Run, suffix: str) -> Path:
    return folder / (run.name + suffix)


def read_result(folder: Path, run: Run) -> Result:
    status, log = run_file(folder, run, ".status"), run_file(folder, run, ".log")
    if not status.exists():
        return Result(run, "unfinished", f"see {log.name}") if log.exists() else Result(run, "pending")
    code = status.read_text().strip()
    try:
        # Launchers end with status 1 for faults of their own, so only the JSON tells what happened.
        record = json.loads(run_file(folder, run, ".json").read_bytes())
        ranks, converged, figures = record["ranks"], *_figures(run, record)
    except (OSError, ValueError, LookupError):
        return Result(run, "failed", f"exit status {code}: {_complaint(log)}")
    if ranks != run.ranks:
        return Result(
            run, "failed", f"ran on {ranks} ranks, not {run.ranks}: the launcher does not suit the MPI"
        )
    return Result(run, "converged" if converged else "unconverged", "", figures)


def _figures(run: Run, record: dict[str, Any]) -> tuple[bool, dict[str, Any]]:
    if run.solver == "profile":
        return record["converged"], {"communication_share": record["communication_share"]}
    if run.solver == "hypre":
        (case,) = record["cases"]
        (hypre,) = (solver for solver in case["solvers"] if solver["solver"] == "hypre")
        if "error" in hypre:
            raise ValueError(hypre["error"])
        peak = "peak_device_bytes" if record["device"] == "gpu" else "peak_host_bytes"
        record = {**record, **case, **hypre, peak: hypre["peak_bytes"]}
    return record["converged"], {name: record[name] for name in FIGURES if record.get(name) is not None}


def _complaint(log: Path) -> str:
    """Cairn's last message in the log, which the launcher follows with a page of its own."""
    lines = log.read_text(errors="replace").splitlines() if log.exists() else []
    return next((line for line in reversed(lines) if line.startswith("cairn: ")), f"see {log.name}")
