"""The ranks that share a solver: this process alone, or those of an mpi4py communicator."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from . import _serial
from ._arrays import is_from
from ._errors import BadInput, Error


class OneProcess:
    def open_session(self, options: dict[str, str]) -> _serial.Session:
        return _serial.Session(None, options)

    def agreeing(self) -> contextlib.AbstractContextManager[None]:
        """An exception that one rank raises inside is raised on all."""
        return contextlib.nullcontext()

    def sum(self, value: int) -> int:
        return value

    def max(self, value: int) -> int:
        return value


class Communicator(OneProcess):
    def __init__(self, comm: Any) -> None:
        if not is_from(comm, "mpi4py.MPI", "Intracomm") or not comm:
            raise BadInput("comm must be None or an mpi4py intracommunicator that is not null")
        self.comm = comm

    def open_session(self, options: dict[str, str]) -> _serial.Session:
        from mpi4py import MPI

        try:
            from . import _parallel
        except ImportError as error:
            advice = "install Cairn from source where mpicxx is that of mpi4py's MPI"
            raise Error(f"this build of Cairn cannot use MPI ({error}): {advice}") from error
        theirs = MPI.Get_library_version()
        if _parallel.for_open_mpi != ("Open MPI" in theirs or "Spectrum" in theirs) or not theirs.startswith(
            _parallel.mpi_library
        ):
            raise Error(f"Cairn was built for another MPI than mpi4py's, which is {theirs.splitlines()[0]}")
        return _parallel.Session(self.comm.py2f(), options)

    @contextlib.contextmanager
    def agreeing(self) -> Iterator[None]:
        mine = None
        try:
            yield
        except Exception as error:
            mine = error
        if self.sum(mine is not None):
            errors = self.comm.allgather(mine)
            rank = next(rank for rank, error in enumerate(errors) if error is not None)
            raise mine if mine is not None and rank == self.comm.rank else errors[rank]

    def sum(self, value: int) -> int:
        return int(self.comm.allreduce(int(value)))

    def max(self, value: int) -> int:
        return int(self.comm.allreduce(value, op=max))
