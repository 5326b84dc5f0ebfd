"""The matrices of SciPy, CuPy and PyTorch, as CSR."""

from __future__ import annotations

import sys
from typing import Any, NamedTuple

import scipy.sparse

from ._arrays import View, doubles, indices, is_from
from ._errors import BadInput


class Csr(NamedTuple):
    rows: int
    width: int
    offsets: View
    columns: View
    values: View
    capacity: int
    """The entries that both `columns` and `values` have room for."""
    block_size: int | None
    """Of a matrix that came in square blocks."""
    lent: bool
    """The solver may use the arrays in place of a copy."""


def _torch_csr(A: Any) -> tuple[Any, Any, Any]:
    torch = sys.modules["torch"]
    A = A.detach()
    if A.layout in (torch.sparse_bsr, torch.sparse_bsc):
        A = A.to_sparse_coo()
    A = A.to_sparse_csr()
    return A.crow_indices(), A.col_indices(), A.values()


def _scipy_csr(A: Any) -> tuple[Any, Any, Any]:
    """CuPy's matrices have the same interface."""
    A = A.tocsr()
    return A.indptr, A.indices, A.data


def _sparse(A: Any) -> Any:
    if hasattr(A, "tocsr") or is_from(A, "torch", "Tensor"):
        return A
    dense = doubles(A, "A, if it is not sparse,")
    if len(dense.shape) != 2:
        return dense.array
    if dense.gpu is None:
        return scipy.sparse.csr_matrix(dense.array)
    import cupyx.scipy.sparse

    return cupyx.scipy.sparse.csr_matrix(dense.array)


def as_csr(given: Any, *, short_lived: bool) -> Csr:
    """`short_lived` says that the caller has no chance to change the matrix while the solver lives."""
    A = _sparse(given)
    if len(A.shape) != 2:
        raise BadInput(f"A must have two dimensions, not the shape {tuple(A.shape)}")
    rows, width = map(int, A.shape)
    parts = _torch_csr(A) if is_from(A, "torch", "Tensor") else _scipy_csr(A)
    offsets, columns, values = indices(parts[0]), indices(parts[1]), doubles(parts[2], "A's values")
    if offsets.shape != (rows + 1,) or len(values.shape) != 1:
        raise BadInput("A's arrays do not fit its shape")
    capacity = min(columns.shape[0], values.shape[0])
    height, breadth = getattr(A, "blocksize", (1, 1))
    # SciPy rearranges a matrix's arrays in place in many calls that seem only to read it.
    lent = short_lived or values.gpu is not None
    block_size = height if height == breadth > 1 else None
    return Csr(rows, width, offsets, columns, values, capacity, block_size, lent)
