"""What Cairn reports. The extension module fills these fields in their order."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Info:
    """How a solve went."""

    converged: bool
    iterations: int
    relative_residual: float
    """|b - A x| / |b|, recomputed in double precision from the x returned."""
    history: list[float] = field(repr=False)
    """The method's own relative residual after each iteration."""
    notes: list[str]
    """What the solver changed unasked, and why."""
    reason: str
    """Why it stopped without converging, and empty otherwise."""
    krylov: str
    precision: str
    seconds: float
    transfer_seconds: float
    """Spent copying b and x to where the solver runs, and back."""
    null_space_share: float
    """The part of |b| that a declared null space took out of b."""


@dataclass(frozen=True)
class Level:
    """One level of a hierarchy, summed over all ranks."""

    rows: int
    nonzeros: int
    ranks: int
    place: str
    method: str
    """That made the next level, and empty on the last."""
    smoother: str
    """Empty on a level that is solved directly."""


@dataclass(frozen=True)
class Statistics:
    """A solver's hierarchy. Printing it gives a table of the levels."""

    device: str
    card: str
    ranks: int
    threads: int
    symmetric: bool
    levels: list[Level]
    grid_complexity: float
    operator_complexity: float
    setup_seconds: float
    transfer_seconds: float
    reused: bool
    """Whether the last update kept the interpolation."""
    peak_device_bytes: int
    peak_host_bytes: int
    notes: list[str]
    """What setup chose, and why."""

    def __str__(self) -> str:
        row = "{:>5} {:>12} {:>14} {:>6}  {:<7} {:<12} {}".format
        lines = [
            f"Cairn on {self.card or self.device}: setup took {self.setup_seconds:.3g} s",
            f"grid complexity {self.grid_complexity:.2f}, operator complexity {self.operator_complexity:.2f}",
            row("level", "rows", "nonzeros", "ranks", "place", "method", "smoother"),
            *(row(depth, *vars(level).values()).rstrip() for depth, level in enumerate(self.levels)),
            *(f"note: {note}" for note in self.notes),
        ]
        return "\n".join(lines)


@dataclass(frozen=True)
class Option:
    """One of the solver's options."""

    name: str
    group: str
    help: str
    default: str
    choices: list[str]
    """Empty for numbers and free text."""
