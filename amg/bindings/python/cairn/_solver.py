"""The solver."""

from __future__ import annotations

import contextlib
import functools
import threading
import warnings
from collections.abc import Callable, Iterator
from typing import Any, Literal

import numpy as np

from . import _arrays, _serial
from ._arrays import View
from ._errors import BadInput, ConvergenceWarning, Error
from ._matrices import Csr, as_csr
from ._ranks import Communicator, OneProcess
from ._records import Info, Statistics

Progress = Callable[[str], object]


def _option_texts(options: dict[str, Any]) -> dict[str, str]:
    """The library's names and values, checked."""
    texts = {}
    for keyword, value in options.items():
        if isinstance(value, bool | np.bool_):
            value = "on" if value else "off"
        elif isinstance(value, list | tuple):
            value = ",".join(map(str, value))
        name = keyword.replace("_", "-")
        texts[name] = str(value)
        _serial.check_option(name, texts[name])
    return texts


@functools.cache
def _solve_defaults() -> dict[str, str]:
    """Of the options that can differ from solve to solve."""
    options = _serial.describe_options()
    return {option.name.replace("_", "-"): option.default for option in options if option.group == "Solve"}


def _warn_unless_converged(info: Info) -> None:
    if not info.converged:
        how_far = f"{info.iterations} iterations left a relative residual of {info.relative_residual:.2e}"
        warnings.warn(f"not converged: {how_far}; {info.reason}", ConvergenceWarning, stacklevel=3)


class Solver:
    """A multigrid hierarchy for A, which solves any number of systems.

    Parameters
    ----------
    A
        A square real matrix: sparse or dense, from SciPy, NumPy, CuPy or PyTorch. One on the host is copied.
        The arrays of one on a GPU are used where they are, so call `update` after changing them.
    coordinates
        For elasticity: the position of each node, in 2 or 3 columns.
    near_null_space
        Vectors that A maps to nearly zero, one per column.
    null_space
        Vectors that A maps to zero, one per column, or "auto", "none" or "constant".
    comm
        An mpi4py communicator. Each rank then gives its own consecutive rows of A, with all the columns, and
        of every vector, and every method is collective.
    progress
        Called with a line of text at each level of setup and each iteration.
    **options
        Any that `cairn.options()` lists, such as ``tol=1e-10`` or ``device="cpu"``.
    """

    __module__ = "cairn"
    _short_lived = False
    _lent: Csr | None = None  # Keeps alive the arrays that the library uses in place.

    statistics: Statistics
    """The hierarchy as it is now."""

    def __init__(
        self,
        A: Any,
        *,
        coordinates: Any = None,
        near_null_space: Any = None,
        null_space: Any = None,
        comm: Any = None,
        progress: Progress | None = None,
        **options: Any,
    ) -> None:
        self._ranks = OneProcess() if comm is None else Communicator(comm)
        self._progress = progress
        self._lock = threading.RLock()
        self._busy = False
        if isinstance(null_space, str):
            options["null_space"], null_space = null_space, None
        dense = {"coordinates": coordinates, "near_null_space": near_null_space, "null_space": null_space}
        with self._ranks.agreeing():
            self._options = _option_texts(options)
            views = {name: _arrays.columns(given, name) for name, given in dense.items() if given is not None}
        matrix = self._square(A)
        self._gpu = matrix.values.gpu
        if block_size := self._ranks.max(matrix.block_size or 0):
            self._options.setdefault("block-size", str(block_size))

        with matrix.values.on_its_gpu():
            self._session: _serial.Session | None = self._ranks.open_session(self._options)
        for name, view in views.items():
            with self._using(view) as session:
                getattr(session, f"set_{name}")(view)
        self._give("setup", matrix)

    @property
    def shape(self) -> tuple[int, int]:
        """This rank's rows, and all the columns."""
        return self._shape

    def solve(self, b: Any, x0: Any = None, **options: Any) -> tuple[Any, Info]:
        """Solves A x = b, from x0 or else from zero, and returns x and an `Info`.

        x holds doubles, and is of the same kind and shape as b. A solve that does not converge issues a
        `ConvergenceWarning`. The options `tol`, `max_iterations`, `krylov` and `restart` can be given for
        this solve alone.
        """
        x, (info,) = self._solve(b, x0, options, _arrays.vector)
        _warn_unless_converged(info)
        return x, info

    def solve_many(self, b: Any, x0: Any = None, **options: Any) -> tuple[Any, list[Info]]:
        """As `solve`, for each column of the matrix b. Returns a matrix like b, and an `Info` per column.

        Where the method allows it, the columns share their passes over the matrices.
        """
        x, infos = self._solve(b, x0, options, _arrays.transposed)
        for info in infos:
            _warn_unless_converged(info)
        return x.T, infos

    def update(self, A: Any) -> None:
        """Takes a matrix with new values, and keeps the interpolation.

        The first update is a full setup unless the solver was made with ``reusable=True``.
        """
        self._give("update", self._square(A))

    def apply(self, r: Any) -> Any:
        """Returns M r: one cycle from a zero guess."""
        with self._lock:
            with self._ranks.agreeing():
                given = _arrays.vector(r, self.shape[0], "r")
                z = given.new_like()
            with self._using(given) as session:
                session.apply(given, z)
        return z.array

    def aspreconditioner(self, library: Literal["scipy", "cupy"] | None = None) -> Any:
        """`apply` as a LinearOperator, for the M of SciPy's or CuPy's Krylov methods.

        It is CuPy's if A was, unless `library` says otherwise.
        """
        if library not in (None, "scipy", "cupy"):
            raise BadInput(f'library must be "scipy" or "cupy", not {library!r}')
        if self.shape[0] != self.shape[1]:
            raise BadInput("a LinearOperator cannot span ranks: call apply from a parallel Krylov method")
        if library == "cupy" or (library is None and self._from_cupy):
            from cupyx.scipy.sparse.linalg import LinearOperator
        else:
            from scipy.sparse.linalg import LinearOperator
        transposed = self.apply if self.statistics.symmetric else None
        return LinearOperator(self.shape, matvec=self.apply, rmatvec=transposed, dtype=np.float64)

    def close(self) -> None:
        """Frees the hierarchy now. Leaving a `with` block does the same."""
        with self._lock:
            self._session = None
            self._lent = None

    def __enter__(self) -> Solver:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return str(self.statistics)

    def _square(self, A: Any) -> Csr:
        with self._ranks.agreeing():
            matrix = as_csr(A, short_lived=self._short_lived)
        rows = self._ranks.sum(matrix.rows)
        with self._ranks.agreeing():
            if rows != matrix.width:
                raise BadInput(f"A must be square, and has {rows} rows and {matrix.width} columns")
        return matrix

    @contextlib.contextmanager
    def _using(self, array: View) -> Iterator[_serial.Session]:
        """The session, for one thread at a time, once `array` is ready for it."""
        with self._lock:
            with self._ranks.agreeing():
                if self._session is None or self._busy:
                    raise Error(
                        "the solver is in use by this thread" if self._busy else "the solver is closed"
                    )
                if None not in (array.gpu, self._gpu) and array.gpu != self._gpu:
                    raise BadInput(f"an array is on GPU {array.gpu}, and the solver on GPU {self._gpu}")
                array.settle()
            self._busy = True
            try:
                yield self._session
            finally:
                self._busy = False

    def _give(self, call: Literal["setup", "update"], matrix: Csr) -> None:
        with self._using(matrix.values) as session:
            try:
                getattr(session, call)(matrix, self._progress)
            finally:
                self._shape = (matrix.rows, matrix.width)
                self._from_cupy = isinstance(matrix.values, _arrays.CuPyView)
                self._lent = matrix if matrix.lent else None
            self._look_at(session)

    def _look_at(self, session: _serial.Session) -> None:
        self.statistics = session.statistics()

    def _solve(
        self, b: Any, x0: Any, options: dict[str, Any], view: Callable[[Any, int, str], View]
    ) -> tuple[Any, list[Info]]:
        with self._lock:
            with self._ranks.agreeing():
                passing = _option_texts(options)
                if fixed := sorted(passing.keys() - _solve_defaults().keys()):
                    raise BadInput(f"{fixed[0]} shapes the hierarchy, so give it to Solver and not to solve")
                given = view(b, self.shape[0], "b")
                guess = None if x0 is None else view(x0, self.shape[0], "x0")
                x = given.new_like() if guess is None else _arrays.start_from(guess, given)
            count = given.shape[0] if view is _arrays.transposed else 1
            with self._using(given) as session:
                try:
                    for name, value in passing.items():
                        session.set(name, value)
                    infos = session.solve(count, given, x, x0 is not None, self._progress)
                finally:
                    for name in passing:
                        session.set(name, self._options.get(name, _solve_defaults()[name]))
                if any(info.notes for info in infos):  # The solver may have built its hierarchy anew.
                    self._look_at(session)
        return x.array, infos


class _SingleUse(Solver):
    _short_lived = True
    notes: list[str]

    def _look_at(self, session: _serial.Session) -> None:
        """No caller sees the rest of its statistics."""
        self.notes = session.notes()


def solve(A: Any, b: Any, x0: Any = None, **options: Any) -> tuple[Any, Info]:
    """Solves A x = b, from x0 or else from zero, and returns x and an `Info`.

    It takes the keywords of `Solver`, and is otherwise as `Solver.solve`. The notes include the setup's.
    """
    solver = _SingleUse(A, **options)
    with solver:
        notes = solver.notes
        x, (info,) = solver._solve(b, x0, {}, _arrays.vector)
    info.notes[:0] = notes
    _warn_unless_converged(info)
    return x, info
