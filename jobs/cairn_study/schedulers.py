"""What differs between batch systems, other than their directives in templates/."""

from __future__ import annotations

import getpass
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from . import StudyError

JOB_LOG = "job.log"


def _slurm_log(folder: Path) -> tuple[str, ...]:
    """Slurm expands % in the folder of a relative log too. A backslash turns that off, and is dropped."""
    path = str(folder / JOB_LOG)
    special = "\\" if "\\" in path else "%"
    return ("--output=" + path.replace(special, 2 * special),)


@dataclass(frozen=True)
class Scheduler:
    launcher: str
    prefix: str = ""
    submit_command: tuple[str, ...] = ()  # Reads the script from its input. Empty: run it here.
    log_options: Callable[[Path], tuple[str, ...]] | None = None  # For a job in this folder.
    list_command: tuple[str, ...] = ()  # Lists the user's unfinished jobs.
    job_id: str = r"^\s*(\d+)"  # Finds job ids in the output of either.
    empty_list: str | None = None  # An error message that only means that there are no jobs.
    submit_directory: str = ""  # The variable that holds it, where jobs do not start there.
    single_log: str = "cairn.log"  # Of a script that is not part of a study.

    def submit(self, script: Path) -> str:
        """Queues the script from its own folder, so that no path has to go into a directive."""
        options = self.log_options(script.parent) if self.log_options else ()
        output = self._call(self.submit_command + options, script.read_text(), script.parent)
        ids = re.findall(self.job_id, output, re.MULTILINE)
        if not ids:
            raise StudyError(f"{self.submit_command[0]} printed no job id: {output.strip()}")
        return str(ids[-1])

    def unfinished(self) -> set[str]:
        command = tuple(word.replace("USER", getpass.getuser()) for word in self.list_command)
        return set(re.findall(self.job_id, self._call(command), re.MULTILINE))

    def _call(self, command: tuple[str, ...], text: str = "", folder: Path | None = None) -> str:
        try:
            done = subprocess.run(command, input=text, cwd=folder, capture_output=True, text=True)
        except FileNotFoundError as error:
            raise StudyError(f"{command[0]} is not on the path; is --scheduler right?") from error
        said = done.stdout + done.stderr
        if done.returncode != 0 and not (self.empty_list and self.empty_list in said):
            raise StudyError(f"{command[0]} failed: {said.strip()}")
        return done.stdout


SCHEDULERS = {
    "local": Scheduler(launcher="mpirun -np {ranks}"),
    # GPUs are asked for by the node. --gpus-per-task can fence each with cgroups, which breaks CUDA IPC
    # and so GPU-aware MPI; --gpu-bind=none drops CUDA_VISIBLE_DEVICES, and with it other jobs' fence.
    "slurm": Scheduler(
        launcher="srun --cpus-per-task={threads} --kill-on-bad-exit=1",
        prefix="#SBATCH",
        submit_command=("sbatch", "--parsable"),
        log_options=_slurm_log,
        list_command=("squeue", "--all", "--noheader", "--user=USER", "--format=%A"),
        single_log="cairn-%j.log",
    ),
    "pbs": Scheduler(
        launcher="mpiexec -n {ranks}",
        prefix="#PBS",
        submit_command=("qsub",),
        list_command=("qselect", "-u", "USER"),
        job_id=r"(?<!\S)(\d+)\.\S",
        submit_directory="PBS_O_WORKDIR",
    ),
    "lsf": Scheduler(
        launcher="mpirun -np {ranks}",
        prefix="#BSUB",
        submit_command=("bsub",),
        list_command=("bjobs", "-w"),
        job_id=r"^(?:Job <)?(\d+)",
        empty_list="No unfinished job found",
        single_log="cairn-%J.log",
    ),
    # With --exclusive the tasks get all that the batch job holds, its GPUs included.
    "flux": Scheduler(
        launcher="flux run --nodes={nodes} --ntasks={ranks} --cores-per-task={threads} --exclusive"
        " -o cpu-affinity=per-task",
        prefix="#flux:",
        submit_command=("flux", "batch"),
        list_command=("flux", "jobs", "-n", "--format={id.f58}"),
        job_id=r"^[ƒf](\w+)$",
        single_log="cairn-{{id}}.log",
    ),
}
