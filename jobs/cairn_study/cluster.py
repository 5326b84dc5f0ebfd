"""Where and how jobs run, and their batch scripts."""

from __future__ import annotations

import math
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

from . import StudyError
from .schedulers import SCHEDULERS

TEMPLATES = Path(__file__).resolve().parents[1] / "templates"
Values = Mapping[str, object]


class _Template(Template):
    delimiter = "@"  # The shell has the dollar.


def fill(template: str, values: Values) -> str:
    """The named template, less each line that holds a value of None."""
    absent = "\0"
    text = _Template((TEMPLATES / f"{template}.in").read_text()).substitute(
        {name: absent if value is None else value for name, value in values.items()}
    )
    return "\n".join(line for line in text.rstrip().split("\n") if absent not in line)


def one_line(text: str) -> str:
    """Schedulers read directives line by line, and know nothing of the shell's quotes."""
    if re.search(r"[\x00-\x1f\x7f]", text):
        raise StudyError(f"{text!r} holds a line break or control character, which a batch script cannot")
    return text


def command_line(words: Sequence[object]) -> str:
    return shlex.join(one_line(str(word)) for word in words)


@dataclass(frozen=True)
class Cluster:
    scheduler: str = "local"
    gpus_per_node: int = 0
    ranks_per_node: int = 0  # 0: one for each GPU, or all on one node without GPUs.
    threads: int = 1
    minutes: int = 30
    account: str | None = None
    queue: str | None = None
    share_nodes: bool = False
    launcher: str | None = None
    directives: list[str] = field(default_factory=list)
    prologue: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        # Each scheduler quotes directives in its own way, so these must need no quoting.
        for option, value in (("account", self.account), ("queue", self.queue)):
            if value is not None and not re.fullmatch(r"\w[\w.,:@/+-]*", value):
                raise StudyError(f"--{option} {value!r} may hold only letters, digits and _ . , : @ / + -")
        if self.directives and self.scheduler == "local":
            raise StudyError("--directive needs a --scheduler")

    def layout(self, ranks: int) -> dict[str, int]:
        """Spreads the ranks evenly over the fewest nodes."""
        most = ranks if self.scheduler == "local" else self.ranks_per_node or self.gpus_per_node or ranks
        nodes = math.ceil(ranks / most)
        per_node = math.ceil(ranks / nodes)
        return {
            "ranks": ranks,
            "nodes": nodes,
            "ranks_per_node": per_node,
            "gpus_per_node": min(self.gpus_per_node, per_node),
            "threads": self.threads,
            "cores_per_node": per_node * self.threads,
        }

    def script(self, ranks: int, body: str, log: str) -> str:
        """A batch script for `ranks` ranks, in whose `body` the function `launch` starts them."""
        layout = self.layout(ranks)
        return (
            fill(
                "job.sh",
                {
                    "directives": self._directives(layout, log),
                    "prologue": "\n".join(self.prologue) or None,
                    "threads": self.threads,
                    "launcher": self._launcher(layout),
                    "body": body,
                },
            )
            + "\n"
        )

    def _directives(self, layout: Mapping[str, int], log: str) -> str:
        gpus = layout["gpus_per_node"]
        asks_for_memory = any(re.search(r"(^|\s)--mem(-per-[cg]pu)?[= ]", text) for text in self.directives)
        values = {
            **layout,
            "name": f"cairn-{layout['ranks']}",
            "log": log,
            "gpus_per_node": gpus or None,
            "minutes": self.minutes,
            "clock": f"{self.minutes // 60:02}:{self.minutes % 60:02}",
            "account": self.account,
            "queue": self.queue,
            "exclusive": None if self.share_nodes else "",
            # --exclusive gives a job a node's cores but not its memory. Slurm takes only one way of asking.
            "all_memory": None if self.share_nodes or asks_for_memory else "",
            "pbs_gpus": f":ngpus={gpus}" if gpus else "",
            "pbs_sharing": "" if self.share_nodes else ":exclhost",
        }
        prefix = SCHEDULERS[self.scheduler].prefix
        return "\n".join(
            [fill(self.scheduler, values), *(f"{prefix} {one_line(d)}" for d in self.directives)]
        )

    def _launcher(self, layout: Mapping[str, int]) -> str:
        pattern = self.launcher or SCHEDULERS[self.scheduler].launcher
        try:
            return command_line([word.format_map(layout) for word in shlex.split(pattern)])
        except (KeyError, ValueError) as error:
            names = ", ".join(f"{{{name}}}" for name in layout)
            raise StudyError(f"cannot read --launcher {pattern!r} ({error}); it may use {names}") from error
