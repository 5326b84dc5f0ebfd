"""Algebraic multigrid for sparse linear systems, on CPUs and NVIDIA GPUs.

>>> x, info = cairn.solve(A, b, tol=1e-10)

`solve` handles one system. `Solver` keeps its hierarchy for many, and makes preconditioners.
"""

from . import _serial
from ._errors import BadInput, ConvergenceWarning, DeviceFault, Error, OutOfMemory
from ._records import Info, Level, Option, Statistics
from ._solver import Solver, solve

__all__ = [
    "BadInput",
    "ConvergenceWarning",
    "DeviceFault",
    "Error",
    "Info",
    "Level",
    "Option",
    "OutOfMemory",
    "Solver",
    "Statistics",
    "gpu_available",
    "options",
    "solve",
]
__version__ = _serial.version


def options() -> list[Option]:
    """Every option that `solve` and `Solver` take as a keyword."""
    return _serial.describe_options()


def gpu_available() -> bool:
    """Whether this process sees a GPU that this build can use."""
    return _serial.gpu_available()
