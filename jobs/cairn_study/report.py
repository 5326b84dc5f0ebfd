"""A study's results as series over rank counts, as a CSV file and as a table."""

from __future__ import annotations

import csv
import io
import json
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any

from . import StudyError
from .files import write_whole
from .plan import MODELLED, Case, Plan, Run, spell
from .results import FIGURES, Result

COLUMNS = (
    *("problem", "size", "scaling", "topology", "grid", "ranks", "solver", "repeat", "state"),
    *FIGURES,
    *("total_seconds", "efficiency", "communication_share", "note"),
)


@dataclass
class Series:
    """One solver on one case and topology."""

    case: Case
    solver: str  # cairn, hypre or model.
    topology: str
    results: list[Result] = field(default_factory=list)

    def ranks(self) -> list[int]:
        return sorted({result.run.ranks for result in self.results})

    def values(self, figure: str) -> dict[int, list[float]]:
        """By rank count, from the runs that converged."""
        found = defaultdict(list)
        for result in self.results:
            if result.state in ("converged", "modelled") and figure in result.figures:
                found[result.run.ranks].append(result.figures[figure])
        return dict(sorted(found.items()))

    def add_efficiency(self) -> None:
        """Of setup plus solve, against the median speed on the fewest ranks that converged."""
        for result in self.results:
            if "setup_seconds" in result.figures:
                result.figures["total_seconds"] = (
                    result.figures["setup_seconds"] + result.figures["solve_seconds"]
                )
        totals = self.values("total_seconds")
        for result in self.results:
            if result.state in ("converged", "modelled") and "total_seconds" in result.figures:
                base = min(totals)
                ideal = (1 if self.case.weak else base / result.run.ranks) / median(
                    1 / t for t in totals[base]
                )
                result.figures["efficiency"] = ideal / result.figures["total_seconds"]


def into_series(results: list[Result]) -> list[Series]:
    series: dict[tuple[Case, str, str], Series] = {}
    for result in results:
        run = result.run
        key = run.case, "cairn" if run.solver == "profile" else run.solver, run.topology
        series.setdefault(key, Series(*key)).results.append(result)
    for one in series.values():
        one.add_efficiency()
    return list(series.values())


def predictions(plan: Plan, machine: Path, most_ranks: int) -> list[Result]:
    """What `cairn predict` gives at the study's rank counts, and doubling on to `most_ranks`."""
    ranks = sorted({run.ranks for run in plan.runs()})
    while ranks[-1] < most_ranks:
        ranks.append(min(2 * ranks[-1], most_ranks))
    return [
        Result(
            Run(case, "cubic", scale["ranks"], None, "model", 1),
            "modelled",
            f"limited by {scale['limit']}",
            {name: scale[name] for name in (*FIGURES, "communication_share") if scale.get(name) is not None},
        )
        for case in plan.cases()
        if case.problem in MODELLED
        for scale in _predict(plan, case, machine, ranks)
    ]


def _predict(plan: Plan, case: Case, machine: Path, ranks: list[int]) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "prediction.json"
        command = [
            plan.cairn,
            "predict",
            "--machine",
            str(machine.resolve()),
            *case.arguments(),
            *plan.options,
        ]
        command += ["--json", str(output), "--ranks", *map(str, ranks)]
        done = subprocess.run(command, cwd=plan.directory, capture_output=True, text=True)
        if done.returncode != 0:
            raise StudyError(f"no prediction for {case.name}: {done.stderr.strip()}")
        return json.loads(output.read_bytes())["scales"]


def _as_text(value: object) -> object:
    """Keeps a spreadsheet from taking text for a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@")) else value


def write_csv(path: Path, series: list[Series]) -> None:
    with io.StringIO(newline="") as file:
        writer = csv.DictWriter(file, COLUMNS)
        writer.writeheader()
        for one in series:
            for result in sorted(one.results, key=lambda r: (r.run.ranks, r.run.solver, r.run.repeat)):
                run, case = result.run, one.case
                row = {
                    "problem": Path(case.problem).name,
                    "size": spell(case.size) if case.size else "",
                    "scaling": "weak" if case.weak else "strong",
                    "topology": run.topology,
                    "grid": spell(run.grid) if run.grid else "",
                    "ranks": run.ranks,
                    "solver": run.solver,
                    "repeat": run.repeat,
                    "state": result.state,
                    "note": result.note,
                    **result.figures,
                }
                writer.writerow({name: _as_text(value) for name, value in row.items()})
        write_whole(path, file.getvalue())


def table(series: list[Series]) -> str:
    """The medians, and a line for each run that did not converge."""
    shown = {
        "iterations": ("iterations", "g"),
        "setup_seconds": ("setup s", ".4g"),
        "solve_seconds": ("solve s", ".4g"),
        "efficiency": ("efficiency", ".0%"),
        "communication_share": ("comm. share", ".0%"),
    }
    lines = []
    for one in series:
        lines += ["", f"{one.case.title}; {one.solver}, {one.topology}"]
        lines.append(f"{'ranks':>8}" + "".join(f"{heading:>12}" for heading, _ in shown.values()))
        for ranks in one.ranks():
            found = {figure: one.values(figure).get(ranks) for figure in shown}
            cells = (format(median(v), shown[figure][1]) if v else "-" for figure, v in found.items())
            lines.append(f"{ranks:>8}" + "".join(f"{cell:>12}" for cell in cells))
        bad = (r for r in one.results if r.state not in ("converged", "modelled", "pending"))
        lines += [f"  {r.state}: {r.run.name}" + (f": {r.note}" if r.note else "") for r in bad]
    return "\n".join(lines)
