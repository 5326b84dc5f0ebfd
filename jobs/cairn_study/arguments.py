"""The command line of cairn-study."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, RawDescriptionHelpFormatter
from pathlib import Path

from .plan import PROBLEMS, TOPOLOGIES, numbers, spell
from .schedulers import SCHEDULERS

EXAMPLES = """examples:
  cairn-study run weak --ranks 1 2 4 --sizes 48
  cairn-study run weak --scheduler slurm --account abc --gpus-per-node 4 --ranks 1 8 64 --sizes 256
  cairn-study run strong --strong --sizes 512 --ranks 4 8 16 --hypre --dry-run -- --tol 1e-10
  cairn-study resume weak
  cairn-study report weak --machine h100.json --model-to 4096

Options after -- go to cairn. Exit status: 0 if every run converged or is queued, 1 if not, 2 for
bad usage."""


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def size(text: str) -> str:
    try:
        return spell(numbers(text))
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a size such as 64 or 64x64x32") from None


def grid(text: str) -> str:
    if "x" not in text:
        raise ArgumentTypeError(f"{text!r} is not a rank grid such as 2x2x1")
    return size(text)


def _add_plan(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("what to run").add_argument
    add("--strong", action="store_true", help="sizes are of the whole problem, not of each rank's part")
    add("--problems", nargs="+", choices=PROBLEMS, help="default: laplace, unless there are --matrices")
    add("--sizes", nargs="+", type=size, default=["64"], metavar="N", help="64 (default) or 64x64x32")
    add("--matrices", nargs="+", type=Path, default=[], metavar="FILE", help="matrix files, with --strong")
    add("--ranks", nargs="+", type=count, default=[], metavar="N", help="rank counts")
    add("--topologies", nargs="+", choices=TOPOLOGIES, default=["cubic"], help="cut 3, 2 or 1 directions")
    add("--grids", nargs="+", type=grid, default=[], metavar="PxQxR", help="rank grids of your own")
    add("--repeats", type=count, default=3, metavar="N", help="default: 3")
    add("--hypre", action="store_true", help="run hypre beside Cairn")


def _add_cluster(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("where to run").add_argument
    add("--scheduler", choices=SCHEDULERS, default="local", help="default: local, which is mpirun here")
    add("--gpus-per-node", type=count, default=0, metavar="N", help="default: ask for no GPUs")
    add(
        "--ranks-per-node",
        type=count,
        default=0,
        metavar="N",
        help="default: one per GPU, or all on one node",
    )
    add("--threads", type=count, default=1, metavar="N", help="cores and OpenMP threads per rank; default: 1")
    add("--minutes", type=count, default=30, metavar="N", help="each job's time limit; default: 30")
    add("--account", help="the project or bank to charge")
    add("--queue", help="the queue or partition")
    add("--share-nodes", action="store_true", help="let other jobs onto the nodes")
    add("--launcher", metavar="COMMAND", help="in place of the usual one, such as 'mpirun -np {ranks}'")
    for flag, name, what in (
        ("--directive", "directives", "one more directive, such as --directive='-C gpu'"),
        ("--prologue", "prologue", "a line of shell to run first, such as 'module load cuda'"),
    ):
        add(flag, dest=name, action="append", default=[], metavar="TEXT", help=f"{what}; may be repeated")
    add("--cairn", metavar="PROGRAM", help="default: the cairn beside this program")


def _add_submit(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("submitting").add_argument
    add("--dry-run", action="store_true", help="print the job scripts; write and submit nothing")
    add("--no-wait", action="store_true", help="return once the jobs are queued, with no report")


def _add_report(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reporting").add_argument
    add("--machine", type=Path, metavar="FILE", help="from `cairn calibrate`: draw the prediction too")
    add("--model-to", type=count, default=0, metavar="N", help="carry the prediction on to N ranks")


def make_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="cairn-study",
        description="Weak and strong scaling studies of Cairn.",
        epilog=EXAMPLES,
        formatter_class=RawDescriptionHelpFormatter,
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for names, summary, groups in (
        (["run"], "plan, submit, wait and report", (_add_plan, _add_cluster, _add_submit, _add_report)),
        (["plan"], "write a study's plan, or add runs to it", (_add_plan, _add_cluster)),
        (
            ["submit", "resume"],
            "submit what is not finished or queued, and report",
            (_add_submit, _add_report),
        ),
        (["report"], "write the CSV file and the plots from the runs so far", (_add_report,)),
    ):
        command = commands.add_parser(names[0], aliases=names[1:], help=summary, description=summary)
        command.add_argument("folder", type=Path, help="the study's folder")
        for add_group in groups:
            add_group(command)
    script = commands.add_parser(
        "script", help="print a batch script that runs cairn with the words after --"
    )
    script.add_argument("--ranks", type=count, required=True, metavar="N")
    _add_cluster(script)
    return parser
