"""A study's runs: every combination of its cases, rank grids, solvers and repeats."""

from __future__ import annotations

import hashlib
import json
import math
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from . import StudyError
from .cluster import Cluster
from .files import write_whole

FORMAT = 2  # Format 1 has neither `kept` nor `inputs`.
MODELLED = ("laplace", "27pt", "jumps", "cloud")  # Those that `cairn predict` takes.
CUBES = (*MODELLED, "stretched", "bubbles", "convection", "shuffled")
FLAT = ("rotated", "plane")
PROBLEMS = (*CUBES, *FLAT, "beam", "reservoir")
TOPOLOGIES = ("cubic", "pencil", "slab")
# Both solvers are timed after a first run, with the same b.
COMMANDS = {
    "cairn": ("solve", "--benchmark"),
    "hypre": ("bench", "--peers", "hypre", "--repeats", "1"),
    "profile": ("profile",),
}
# The options of cairn that name a file to read.
INPUT_OPTIONS = (
    "--config",
    "--machine",
    "--rhs",
    "--guess",
    "--coordinates",
    "--near-null-space",
    "--null-space",
)
Numbers = tuple[int, ...]


def numbers(text: str) -> Numbers:
    """64 or 64x64x32."""
    if not re.fullmatch(r"[1-9]\d*((x[1-9]\d*){2})?", text):
        raise ValueError(text)
    return tuple(int(part) for part in text.split("x"))


def spell(sizes: Numbers) -> str:
    return "x".join(map(str, sizes))


def size_of(problem: str, text: str) -> Numbers:
    """One number is a cube's side, or else Cairn gives the problem its own shape."""
    size = numbers(text)
    return size * 3 if len(size) == 1 and problem in CUBES else size


def rank_grid(problem: str, topology: str, ranks: int) -> Numbers | None:
    """None leaves the choice to Cairn, which takes the most cubic grid."""
    if topology == "cubic":
        return None
    few = 1 if topology == "slab" else max(d for d in range(1, math.isqrt(ranks) + 1) if ranks % d == 0)
    return (few, ranks // few, 1) if problem in FLAT else (1, few, ranks // few)


@dataclass(frozen=True)
class Case:
    problem: str  # A built-in problem's name, or without a size a matrix file's path.
    size: Numbers | None
    weak: bool

    @property
    def name(self) -> str:
        """Safe in a file name, and different for different cases."""
        if self.size:
            return f"{self.problem}-{spell(self.size)}"
        stem = re.sub(r"[^A-Za-z0-9]+", "_", Path(self.problem).stem)[:40]
        return f"{stem}-{hashlib.sha256(self.problem.encode()).hexdigest()[:8]}"

    @property
    def title(self) -> str:
        if not self.size:
            return f"Strong scaling: {Path(self.problem).name}"
        kind, scope = ("Weak", "per rank") if self.weak else ("Strong", "in all")
        size = f"{' × '.join(map(str, self.size))} points" if len(self.size) > 1 else f"size {self.size[0]}"
        return f"{kind} scaling: {self.problem}, {size} {scope}"

    def arguments(self) -> list[str]:
        if not self.size:
            return ["--matrix", self.problem]
        return ["--problem", self.problem, "-n" if self.weak else "--size", *map(str, self.size)]


@dataclass(frozen=True)
class Run:
    case: Case
    topology: str
    ranks: int
    grid: Numbers | None
    # "profile" is Cairn with timers on. They slow it, so it gives only the share spent communicating.
    solver: str
    repeat: int

    @property
    def name(self) -> str:
        shape = spell(self.grid) if self.grid else self.ranks
        return f"{self.case.name}-{self.topology}-{shape}-{self.solver}-{self.repeat}"

    @staticmethod
    def from_json(fields: dict[str, Any]) -> Run:
        def with_tuples(values: dict[str, Any]) -> dict[str, Any]:
            return {
                name: tuple(value) if isinstance(value, list) else value for name, value in values.items()
            }

        return Run(**{**with_tuples(fields), "case": Case(**with_tuples(fields["case"]))})


@dataclass(frozen=True)
class Plan:
    cairn: str
    directory: str  # Runs start here, so that relative paths in `options` hold.
    mode: str
    problems: list[str]
    sizes: list[str]
    matrices: list[str]
    ranks: list[int]
    topologies: list[str]
    grids: list[str]
    repeats: int
    hypre: bool
    options: list[str]
    cluster: Cluster
    kept: list[Run] = field(default_factory=list)  # From earlier commands, beside those that the above give.
    inputs: dict[str, dict[str, str]] = field(default_factory=dict)  # The digests of each input's files.

    def __post_init__(self) -> None:
        if not self.ranks and not self.grids:
            raise StudyError("give the rank counts with --ranks, or rank grids with --grids")
        if self.matrices and (self.mode == "weak" or not self.ranks):
            raise StudyError("a matrix file has one size and no grid: it needs --strong and --ranks")
        deep = [text for text in (*self.sizes, *self.grids) if numbers(text)[2:] not in ((), (1,))]
        for problem, text in product(set(FLAT).intersection(self.problems), deep):
            raise StudyError(f"{problem} has two dimensions, so the last number of {text} must be 1")
        own = {"--problem", "--matrix", "--size", "--json", "-n", "-P"}
        for option in own.intersection(word.split("=")[0] for word in self.options):
            raise StudyError(f"the study sets {option} itself; see --help for its own options")

    def cases(self) -> list[Case]:
        return list(dict.fromkeys(run.case for run in self.runs()))

    def runs(self) -> list[Run]:
        return [*self.kept, *self.named_runs()]

    def named_runs(self) -> list[Run]:
        """Repeats come last, so that a slow spell of the machine does not fall on one case alone."""
        built_in = [
            Case(p, size_of(p, s), self.mode == "weak") for p, s in product(self.problems, self.sizes)
        ]
        cases = built_in + [Case(path, None, False) for path in self.matrices]
        solvers = ["cairn", "hypre"] if self.hypre else ["cairn"]
        rounds = [(solver, repeat + 1) for repeat in range(self.repeats) for solver in solvers]
        runs = (
            Run(case, *shape, solver, repeat)
            for solver, repeat in [*rounds, ("profile", 1)]
            for case in cases
            for shape in self._shapes(case)
        )
        return list(dict.fromkeys(runs))

    def _shapes(self, case: Case) -> Iterator[tuple[str, int, Numbers | None]]:
        if not case.size:
            yield from (("rows", ranks, None) for ranks in self.ranks)
            return
        for topology, ranks in product(self.topologies, self.ranks):
            yield topology, ranks, rank_grid(case.problem, topology, ranks)
        for grid in map(numbers, self.grids):
            yield "given", math.prod(grid), grid

    def command(self, run: Run) -> list[str]:
        grid = ["-P", *map(str, run.grid)] if run.grid else []
        # A job that was given GPUs and cannot use them should fail, and not time the CPU.
        chosen = any(word.split("=")[0] == "--device" for word in self.options)
        device = ["--device", "gpu"] if self.cluster.gpus_per_node and not chosen else []
        return [self.cairn, *COMMANDS[run.solver], *run.case.arguments(), *grid, *device, *self.options]

    def inputs_of(self, case: Case) -> list[str]:
        """The names that its runs are given to read."""
        words = [
            part for word in self.options for part in (word.split("=", 1) if word[:2] == "--" else [word])
        ]
        named = [value for option, value in zip(words, words[1:]) if option in INPUT_OPTIONS]
        return named if case.size else [case.problem, *named]

    def conditions(self) -> dict[str, object]:
        """What must be the same for all runs if their results are to be compared."""
        return {
            "weak or strong scaling": self.mode,
            "solver options": self.options,
            "--gpus-per-node": self.cluster.gpus_per_node,
            "--ranks-per-node": self.cluster.ranks_per_node,
            "--threads": self.cluster.threads,
        }

    def save(self, path: Path) -> None:
        write_whole(path, json.dumps({"format": FORMAT, **asdict(self)}, indent=2) + "\n")

    @staticmethod
    def load(path: Path) -> Plan:
        if not path.is_file():
            raise StudyError(f"{path.parent} holds no study; start one with `cairn-study run` or `plan`")
        try:
            fields = json.loads(path.read_bytes())
            if fields.pop("format") not in range(1, FORMAT + 1):
                raise ValueError(f"this version reads formats up to {FORMAT}")
            kept = [Run.from_json(run) for run in fields.get("kept", [])]
            return Plan(**{**fields, "cluster": Cluster(**fields["cluster"]), "kept": kept})
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise StudyError(f"{path} is not a study's plan: {error}") from error
