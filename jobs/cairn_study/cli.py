"""The commands of cairn-study."""

from __future__ import annotations

import os
import shutil
import sys
from argparse import Namespace
from collections import Counter
from contextlib import suppress
from dataclasses import fields
from importlib.util import find_spec
from pathlib import Path

from . import StudyError
from .arguments import make_parser
from .cluster import Cluster, command_line
from .plan import Plan
from .report import into_series, predictions, table, write_csv
from .schedulers import JOB_LOG, SCHEDULERS
from .study import Study


def main(words: list[str], cairn: Path) -> int:
    split = words.index("--") if "--" in words else len(words)
    arguments, options = make_parser().parse_args(words[:split]), words[split + 1 :]
    try:
        status = _dispatch(arguments, options, cairn)
        sys.stdout.flush()  # So that output that cannot be written is an error like any other.
        return status
    except (StudyError, OSError) as error:
        print(f"cairn-study: {error}", file=sys.stderr)
        with suppress(OSError):
            sys.stdout.close()  # Or Python would try it again at exit, and change the status.
        return 2
    except KeyboardInterrupt:
        print("\ncairn-study: stopped; `cairn-study resume` goes on from here", file=sys.stderr)
        return 130


def _dispatch(arguments: Namespace, options: list[str], cairn: Path) -> int:
    if arguments.command == "script":
        return _script(arguments, options, cairn)
    plans = arguments.command in ("run", "plan")
    if options and not plans:
        raise StudyError("options for cairn belong to the plan: give them to `run` or `plan`")
    study = Study(arguments.folder, _plan(arguments, options, cairn) if plans else None)
    if arguments.command == "run":
        study.drop_unstarted()
    if arguments.command != "report" or arguments.machine:  # A prediction reads the options' files too.
        study.record_inputs()
    if arguments.command == "plan":
        study.jobs_left()  # Refuses what no script can hold before anything is written.
        study.save()
        jobs = Study(study.folder).jobs_left()
        print(f"Planned {len(study.plan.runs())} runs in {study.folder}; {len(jobs)} jobs to submit.")
        return 0

    if arguments.machine and not arguments.machine.is_file():
        raise StudyError(f"there is no machine profile {arguments.machine}")
    if arguments.model_to and not arguments.machine:
        raise StudyError("--model-to needs --machine")
    if arguments.command != "report":
        jobs = study.jobs_left()  # Refuses what no script can hold before anything is written.
        if arguments.dry_run:
            print("\n".join(job.script for job in jobs) or "Nothing to submit.")
            return 0
        study.save()
        study.submit()
        if arguments.no_wait and study.queued():
            return 0
        study.wait()
    return _report(study, arguments)


def _cluster(arguments: Namespace) -> Cluster:
    return Cluster(**{field.name: getattr(arguments, field.name) for field in fields(Cluster)})


def _plan(arguments: Namespace, options: list[str], cairn: Path) -> Plan:
    program = shutil.which(arguments.cairn or cairn)
    if not program:
        raise StudyError(f"there is no program {arguments.cairn or cairn}; name it with --cairn")
    for matrix in arguments.matrices:
        if not matrix.is_file():
            raise StudyError(f"there is no matrix file {matrix}")
    return Plan(
        cairn=os.path.abspath(program),
        directory=os.getcwd(),
        mode="strong" if arguments.strong else "weak",
        problems=arguments.problems or ([] if arguments.matrices else ["laplace"]),
        sizes=arguments.sizes,
        matrices=[os.path.abspath(matrix) for matrix in arguments.matrices],
        ranks=arguments.ranks,
        topologies=arguments.topologies,
        grids=arguments.grids,
        repeats=arguments.repeats,
        hypre=arguments.hypre,
        options=options,
        cluster=_cluster(arguments),
    )


def _script(arguments: Namespace, options: list[str], cairn: Path) -> int:
    if not options:
        raise StudyError("give cairn's arguments after --, such as: -- solve --problem laplace -n 256")
    scheduler = SCHEDULERS[arguments.scheduler]
    body = [f'cd "${scheduler.submit_directory}" || exit 2'] if scheduler.submit_directory else []
    body.append(command_line(["launch", arguments.cairn or cairn, *options]))
    print(_cluster(arguments).script(arguments.ranks, "\n".join(body), scheduler.single_log), end="")
    return 0


def _report(study: Study, arguments: Namespace) -> int:
    results = study.results()
    modelled = predictions(study.plan, arguments.machine, arguments.model_to) if arguments.machine else []
    series = into_series(results + modelled)
    states = Counter(result.state for result in results)
    print(table(series))
    print("\nRuns: " + ", ".join(f"{count} {state}" for state, count in sorted(states.items())))
    if states["pending"] and (study.folder / "jobs").is_dir():
        print(f"If a pending run's job has ended, its {JOB_LOG} under {study.folder / 'jobs'} says why.")

    write_csv(study.folder / "results.csv", series)
    print(f"Wrote {study.folder / 'results.csv'}")
    if not find_spec("matplotlib"):
        raise StudyError(
            f"plots need matplotlib for {sys.executable}; install it and run `cairn-study report`"
        )
    from .plots import plot_case

    for case in study.plan.cases():
        path = study.folder / f"{case.name}.png"
        plot_case(path, [one for one in series if one.case == case])
        print(f"Wrote {path}")
    return 0 if states["converged"] == len(results) else 1
