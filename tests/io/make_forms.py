"""Writes the files in forms/: one system in each form, by the libraries that define the forms.

A is 6 x 6 with a_ij = 10 + i on the diagonal, -(i + 1) below it and -0.5 two places above it, b_i = 1.5 - i,
and the guess is x_i = i. Indices count from 0. The files also serve as seeds for the fuzzer.
"""

import gzip
import io
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse as sp

FOLDER = Path(__file__).parent / "forms"
ROW = np.arange(6.0)
A = sp.diags([10 + ROW, -ROW[1:] - 1, [-0.5] * 4], [0, -1, 2]).tocsr()
B = 1.5 - ROW


def market(matrix):
    text = io.BytesIO()
    scipy.io.mmwrite(text, matrix, precision=3)
    return text.getvalue()


def petsc(A, integer):
    parts = [np.r_[1211216, 6, 6, A.nnz, np.diff(A.indptr), A.indices].astype(integer), A.data.astype(">f8")]
    for vector in (B, ROW):
        parts += [np.array([1211214, 6], integer), vector.astype(">f8")]
    return b"".join(part.tobytes() for part in parts)


def tar(form):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=form) as archive:
        for name, matrix in (
            ("six/six_b.mtx", B[:, None]),
            ("six/six.mtx", A),
            ("six/six_x.mtx", ROW[:, None]),
        ):
            member = tarfile.TarInfo(name)
            member.size = len(market(matrix))
            member.mtime = 0.5  # A fraction makes the PAX form add a header.
            archive.addfile(member, io.BytesIO(market(matrix)))
    return packed.getvalue()


def main():
    FOLDER.mkdir(exist_ok=True)
    files = {
        "plain.mtx.gz": gzip.compress(market(A), mtime=0),
        "two_streams.mtx.gz": b"".join(
            gzip.compress(half, mtime=0) for half in (market(A)[:99], market(A)[99:])
        ),
        "gnu.tar.gz": gzip.compress(tar(tarfile.GNU_FORMAT), mtime=0),
        "pax.tar.gz": gzip.compress(tar(tarfile.PAX_FORMAT), mtime=0),
        "narrow.petsc": petsc(A.sorted_indices(), ">i4"),
        "wide.petsc": petsc(A, ">i8"),
    }
    for name, content in files.items():
        (FOLDER / name).write_bytes(content)
    for form in ("csr", "csc", "coo", "dia"):
        sp.save_npz(FOLDER / f"{form}.npz", A.asformat(form), compressed=form == "csr")
    sp.save_npz(FOLDER / "bsr.npz", A.astype("f4").tobsr((2, 3)), compressed=False)
    np.save(FOLDER / "b.npy", B)
    np.save(FOLDER / "by_rows.npy", np.column_stack([B, ROW]))
    np.save(FOLDER / "by_columns.npy", np.asfortranarray(np.column_stack([B, ROW]).astype(">f4")))
    zipfile.ZIP64_LIMIT = 0  # As for arrays of 2 GiB.
    np.savez(
        FOLDER / "zip64.npz",
        format="csr",
        shape=A.shape,
        data=A.data,
        indices=A.indices,
        indptr=A.indptr,
        b=B,
    )


if __name__ == "__main__":
    main()
