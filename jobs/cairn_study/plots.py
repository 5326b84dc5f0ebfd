"""One picture for each case: medians over rank counts, with bars from the least repeat to the most."""

from __future__ import annotations

import io
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from .files import write_whole
from .report import Series


@dataclass(frozen=True)
class Panel:
    figure: str
    title: str
    scale: float = 1


PANELS = (
    Panel("setup_seconds", "Setup (s)"),
    Panel("solve_seconds", "Solve (s)"),
    Panel("iterations", "Iterations"),
    Panel("efficiency", "Parallel efficiency of setup + solve (%)", 100),
    Panel("communication_share", "Time spent communicating (%)", 100),
)
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#555555", "#8c510a", "#7b3294", "#999933")
NAMES = {"cairn": "Cairn", "hypre": "hypre", "model": "Cairn, modelled"}
# How a run that gave no figure, or an untrustworthy one, is marked.
TROUBLE = {"unconverged": "^", "failed": "X", "unfinished": "s"}


def plot_case(path: Path, series: list[Series]) -> None:
    figure = Figure(figsize=(12, 7), constrained_layout=True)
    figure.suptitle(series[0].case.title.replace("$", r"\$"), fontsize=14)
    grid = figure.add_gridspec(2, 3)
    panels = (*PANELS, _memory_panel(series))
    for place, panel in enumerate(panels):
        axes = figure.add_subplot(grid[divmod(place, 3)])
        for index, one in enumerate(series):
            _draw(axes, panel, one, _style(index, one))
        _frame(axes, panel, series)
        _mark_trouble(axes, series)
    handles = _legend(series)
    figure.legend(handles=handles, loc="upper center", bbox_to_anchor=(0.5, 0), ncol=5, frameon=False)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=110, bbox_inches="tight")
    write_whole(path, picture.getvalue())


def _memory_panel(series: list[Series]) -> Panel:
    on_device = any(any(values) for one in series for values in one.values("peak_device_bytes").values())
    space = "device" if on_device else "host"
    return Panel(f"peak_{space}_bytes", f"Fullest rank's {space} memory (MiB)", 2**-20)


def _style(index: int, series: Series) -> dict[str, Any]:
    colour = COLOURS[index % len(COLOURS)]
    if series.solver == "model":
        return {"color": colour, "linestyle": "--"}
    return {"color": colour, "marker": "o" if series.solver == "cairn" else "D", "markersize": 4}


def _draw(axes: Axes, panel: Panel, series: Series, style: dict[str, Any]) -> None:
    values = {ranks: [panel.scale * v for v in found] for ranks, found in series.values(panel.figure).items()}
    if not values:
        return
    # A gap in the line stands for a rank count with no result.
    axes.plot(
        series.ranks(), [median(values.get(ranks, [float("nan")])) for ranks in series.ranks()], **style
    )
    for ranks, found in values.items():
        if len(found) > 1:
            axes.plot([ranks] * 2, [min(found), max(found)], color=style["color"], marker="_", linewidth=1)


def _frame(axes: Axes, panel: Panel, series: list[Series]) -> None:
    ranks = sorted({ranks for one in series for ranks in one.ranks()})
    ticks = [ranks[-1]]
    for count in reversed(ranks):  # As many labels as fit.
        if ticks[-1] / count >= (ranks[-1] / ranks[0]) ** (1 / 8) and count != ticks[-1]:
            ticks.append(count)
    axes.set_xscale("log")
    axes.set_xlim(ranks[0] / 1.25, ranks[-1] * 1.25)
    axes.set_xticks(ticks, [f"{count:,}" for count in ticks])
    axes.set_xticks([], minor=True)
    axes.set(title=panel.title, xlabel="Ranks")
    axes.grid(alpha=0.3)
    if not axes.lines:
        axes.set_yticks([])
        axes.text(0.5, 0.5, "no results", transform=axes.transAxes, ha="center", color="grey")
    elif panel.figure.endswith("seconds") and not series[0].case.weak:
        axes.set_yscale("log")
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axes.yaxis.set_minor_formatter(NullFormatter())
        axes.set_ylim(axes.dataLim.ymin / 1.6, axes.dataLim.ymax * 1.6)
    else:
        axes.set_ylim(0, 1.15 * axes.dataLim.ymax or 1)
        axes.yaxis.set_major_locator(
            MaxNLocator(6, steps=[1, 2, 5, 10], integer=panel.figure == "iterations")
        )


def _mark_trouble(axes: Axes, series: list[Series]) -> None:
    """Stacks marks along the foot of the panel, where they cannot pass for values."""
    stacked: Counter[int] = Counter()
    for index, one in enumerate(series):
        for ranks, state in sorted({(r.run.ranks, r.state) for r in one.results if r.state in TROUBLE}):
            height = 0.04 + 0.06 * stacked[ranks]
            stacked[ranks] += 1
            style = _trouble_style(state, _style(index, one)["color"])
            axes.add_artist(Line2D([ranks], [height], transform=axes.get_xaxis_transform(), **style))


def _trouble_style(state: str, fill: str) -> dict[str, Any]:
    return {"marker": TROUBLE[state], "markersize": 9, "linestyle": "", "mec": "#c00000", "mfc": fill}


def _legend(series: list[Series]) -> list[Line2D]:
    several = len({one.topology for one in series}) > 1
    handles = [
        Line2D([], [], label=NAMES[one.solver] + (f" ({one.topology})" if several else ""), **_style(i, one))
        for i, one in enumerate(series)
        if any(result.state != "pending" for result in one.results)
    ]
    states = {result.state for one in series for result in one.results}
    return handles + [Line2D([], [], label=s, **_trouble_style(s, "white")) for s in TROUBLE if s in states]
