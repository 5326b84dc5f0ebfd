"""A study's folder: its plan, its jobs and its runs."""

from __future__ import annotations

import fcntl
import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from . import StudyError
from .cluster import command_line, fill
from .files import digests, write_whole
from .plan import Plan, Run
from .results import Result, read_result, run_file
from .schedulers import JOB_LOG, SCHEDULERS


@dataclass(frozen=True)
class Job:
    ranks: int
    runs: list[Run]
    script: str


class Study:
    def __init__(self, folder: Path, plan: Plan | None = None) -> None:
        """Opens the study in `folder`. A `plan` adds its runs to those there, once saved."""
        self.folder = folder.resolve()
        self.runs_folder = self.folder / "runs"
        self._plan_file = self.folder / "study.json"
        self.plan = plan or Plan.load(self._plan_file)
        if plan and self._plan_file.exists():
            self._extend(Study(folder))
        # A new plan submits only the runs that it names.
        self._wanted = set(self.plan.named_runs() if plan else self.plan.runs())

    def _extend(self, earlier: Study) -> None:
        before = earlier.plan.conditions()
        changed = [name for name, value in self.plan.conditions().items() if value != before[name]]
        if not changed:
            named = set(self.plan.named_runs())
            kept = [run for run in earlier.plan.runs() if run not in named]
            self.plan = replace(self.plan, kept=kept, inputs=earlier.plan.inputs)
        elif earlier.has_results() or earlier.queued():
            raise StudyError(
                f"{self.folder} holds runs with other {', '.join(changed)}; use a new folder for this study"
            )

    def drop_unstarted(self) -> None:
        """Forgets earlier commands' runs that have not begun and are not queued, such as mistyped ones."""
        queued = self.queued()
        begun = {result.run for result in self.results() if result.state != "pending"}
        self.plan = replace(
            self.plan, kept=[run for run in self.plan.kept if run in begun or run.name in queued]
        )

    def record_inputs(self) -> None:
        """Refuses a file that has changed since runs that are finished or queued were given it."""
        names = dict.fromkeys(name for case in self.plan.cases() for name in self.plan.inputs_of(case))
        now = {name: digests(self.plan.directory, name) for name in names}
        queued = self.queued()
        settled = {r.run.case for r in self.results() if r.finished or r.run.name in queued}
        for name in {
            name for case in settled for name in self.plan.inputs_of(case)
        } & self.plan.inputs.keys():
            if now[name] and now[name] != self.plan.inputs[name]:
                raise StudyError(
                    f"{name} has changed since runs in {self.folder} were given it;"
                    " restore it, or use a new folder for this study"
                )
            now[name] = self.plan.inputs[name]  # A file that is gone must come back as it was.
        self.plan = replace(self.plan, inputs=now)

    def save(self) -> None:
        self.runs_folder.mkdir(parents=True, exist_ok=True)
        self.plan.save(self._plan_file)

    def has_results(self) -> bool:
        return any(self.runs_folder.glob("*.json"))

    def results(self) -> list[Result]:
        return [read_result(self.runs_folder, run) for run in self.plan.runs()]

    def queued(self) -> set[str]:
        """The names of the runs in jobs that are waiting or running."""
        receipts = [json.loads(path.read_bytes()) for path in self.folder.glob("jobs/*/job.json")]
        alive = {name: SCHEDULERS[name].unfinished() for name in {job["scheduler"] for job in receipts}}
        return {name for job in receipts if job["id"] in alive[job["scheduler"]] for name in job["runs"]}

    def jobs_left(self) -> list[Job]:
        """One job for each rank count, with the runs that are neither finished nor queued."""
        queued = self.queued()  # First, so that a job that ends meanwhile is not taken for lost.
        unfinished = (result.run for result in self.results() if not result.finished)
        left = [run for run in unfinished if run in self._wanted and run.name not in queued]
        counts = sorted({run.ranks for run in left})
        return [self._job(ranks, [run for run in left if run.ranks == ranks]) for ranks in counts]

    def _job(self, ranks: int, runs: list[Run]) -> Job:
        attempts = (words for run in runs for words in self._attempt(run))
        body = fill(
            "study.sh",
            {
                "directory": command_line([self.plan.directory]),
                "attempts": "\n".join(map(command_line, attempts)),
            },
        )
        return Job(ranks, runs, self.plan.cluster.script(ranks, body, JOB_LOG))

    def _attempt(self, run: Run) -> Iterator[list[object]]:
        stem = self.runs_folder / run.name
        for name in self.plan.inputs_of(run.case):
            for file, digest in self.plan.inputs[name].items():
                yield ["require_unchanged", stem, file, digest]
        yield ["attempt", stem, *self.plan.command(run)]

    def submit(self) -> None:
        """Queues what is left, or without a scheduler runs it."""
        with self._lock():
            jobs = self.jobs_left()
            if not jobs:
                print("Nothing to submit: every run is finished or queued.")
            for job in jobs:
                self._start(job)

    def _start(self, job: Job) -> None:
        script = self._new_job_folder(job.ranks) / "job.sh"
        write_whole(script, job.script)
        for run in job.runs:  # What a failed attempt left, but for its log.
            run_file(self.runs_folder, run, ".status").unlink(missing_ok=True)
            run_file(self.runs_folder, run, ".json").unlink(missing_ok=True)

        name = self.plan.cluster.scheduler
        what = f"{len(job.runs)} runs on {job.ranks} ranks"
        if name == "local":
            print(f"Starting {what}", flush=True)
            subprocess.run(["bash", script], check=False)
            return
        receipt = {
            "scheduler": name,
            "id": SCHEDULERS[name].submit(script),
            "runs": [r.name for r in job.runs],
        }
        print(f"Submitted job {receipt['id']}: {what}", flush=True)  # First, in case its record fails.
        write_whole(script.with_name("job.json"), json.dumps(receipt, indent=2) + "\n")

    def _new_job_folder(self, ranks: int) -> Path:
        numbers = [int(path.name.split("-")[0]) for path in self.folder.glob("jobs/[0-9]*-ranks-*")]
        folder = self.folder / "jobs" / f"{max(numbers, default=0) + 1:03}-ranks-{ranks}"
        folder.mkdir(parents=True)
        return folder

    @contextmanager
    def _lock(self) -> Iterator[None]:
        with (self.folder / ".lock").open("w") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError as error:
                raise StudyError(f"another cairn-study is at work in {self.folder}") from error
            except OSError:
                pass  # Lustre and NFS are often mounted without locks.
            yield

    def wait(self) -> None:
        """Until the scheduler holds none of the study's jobs. Asks less often as time passes."""
        pause, shown = 1.0, ""
        while self.queued():
            results = self.results()
            ended = sum(result.finished or result.state == "failed" for result in results)
            line = f"Waiting: {ended} of {len(results)} runs have ended. Ctrl-C leaves the jobs queued."
            if line != shown:
                print(shown := line, flush=True)
            time.sleep(pause)
            pause = min(1.3 * pause, 60)
