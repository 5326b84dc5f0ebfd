"""A real Slurm of one node on loopback, with its own munge key, ports and folders."""

from __future__ import annotations

import getpass
import ipaddress
import os
import shutil
import socket
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

SEARCH_PATH = os.environ["PATH"] + ":/usr/sbin"
CONFIGURATION = """ClusterName=test
SlurmctldHost={node}({address})
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={home}/munge.socket
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=pmix
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=100
SchedulerParameters=batch_sched_delay=0,sched_interval=1
GresTypes=gpu
NodeName={node} NodeAddr={address} CPUs=4 RealMemory=4000 Gres=gpu:2
PartitionName=all Nodes={node} Default=YES State=UP
"""


def wait_until(condition: Callable[[], bool], home: Path) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("\n".join(log.read_text() for log in home.glob("*.log")))
        time.sleep(0.2)


def _configure(home: Path) -> None:
    # The daemons listen on the address of the host's name.
    address = socket.gethostbyname(socket.gethostname())
    if not ipaddress.ip_address(address).is_loopback:
        raise unittest.SkipTest("this host's name is not a loopback address")
    with socket.create_server((address, 0)) as first, socket.create_server((address, 0)) as second:
        ports = first.getsockname()[1], second.getsockname()[1]
    node = socket.gethostname().split(".")[0]
    text = CONFIGURATION.format(node=node, address=address, ports=ports, user=getpass.getuser(), home=home)
    (home / "slurm.conf").write_text(text)
    # Slurm hands out whatever devices it is told are GPUs.
    (home / "gres.conf").write_text(f"Name=gpu File={home}/gpu[0-1]\n")
    (home / "gpu0").symlink_to("/dev/null")
    (home / "gpu1").symlink_to("/dev/zero")
    (home / "munge.key").touch(0o600)
    (home / "munge.key").write_bytes(os.urandom(128))
    for name in ("state", "spool"):
        (home / name).mkdir()


@contextmanager
def _daemon(home: Path, environment: dict[str, str], *command: str) -> Iterator[None]:
    with (home / f"{command[0]}.log").open("w") as log:
        process = subprocess.Popen(command, cwd=home, env=environment, stdout=log, stderr=log)
    try:
        yield
    finally:
        process.terminate()
        try:
            process.wait(30)
        finally:
            process.kill()


@contextmanager
def one_node_slurm() -> Iterator[dict[str, str]]:
    """Yields the environment in which Slurm's commands reach this cluster and no other."""
    if not all(shutil.which(name, path=SEARCH_PATH) for name in ("munged", "slurmctld", "slurmd", "sbatch")):
        raise unittest.SkipTest("slurm-wlm and munge are not installed")
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        home.chmod(0o755)
        _configure(home)
        theirs = ("SLURM", "SBATCH", "SRUN", "SQUEUE", "SINFO", "SCANCEL")
        environment = {name: value for name, value in os.environ.items() if not name.startswith(theirs)}
        environment.update(PATH=SEARCH_PATH, SLURM_CONF=str(home / "slurm.conf"))

        def ask(*command: str) -> str:
            return subprocess.run(command, env=environment, capture_output=True, text=True).stdout.strip()

        files = [f"--{name}-file={home}/munge.{name}" for name in ("key", "pid", "seed")]
        munge = ("munged", "--foreground", f"--socket={home}/munge.socket", *files)
        stack.enter_context(_daemon(home, environment, *munge))
        wait_until((home / "munge.socket").exists, home)
        stack.enter_context(_daemon(home, environment, "slurmctld", "-D"))
        stack.enter_context(_daemon(home, environment, "slurmd", "-D"))
        wait_until(lambda: ask("sinfo", "--noheader", "--format=%T") == "idle", home)
        try:
            yield environment
        finally:
            ask("scancel", "--partition=all")
            wait_until(lambda: not ask("squeue", "--noheader"), home)
