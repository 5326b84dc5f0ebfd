"""The Python package with an mpi4py communicator."""

import sys
import unittest

try:
    import numpy as np
    from mpi4py import MPI

    import systems
except ImportError as error:
    print(f"skipped: {error}")
    sys.exit(77)

import cairn

WORLD = MPI.COMM_WORLD
A = systems.diffusion()
B = systems.noise(A.shape[0])


def own_rows(comm):
    """Unequal shares. The first of several ranks gets none."""
    starts = np.append(0, np.arange(comm.size).cumsum()) if comm.size > 1 else np.arange(2)
    return slice(*(starts[comm.rank : comm.rank + 2] * len(B) // starts[-1]))


class Ranks(unittest.TestCase):
    def assert_solves(self, solver, comm, A=A):
        x, info = solver.solve(B[own_rows(comm)])
        residual = np.linalg.norm(B - A @ np.concatenate(comm.allgather(x))) / np.linalg.norm(B)
        self.assertLess(residual, 1e-8)
        self.assertAlmostEqual(info.relative_residual / residual, 1, places=2)

    def test_the_job_and_its_parts_solve_and_update(self):
        for comm in (WORLD, WORLD.Split(WORLD.rank % 2), MPI.COMM_SELF):
            with cairn.Solver(A[own_rows(comm)], comm=comm, reusable=True) as solver:
                self.assert_solves(solver, comm)
                solver.update(2 * A[own_rows(comm)])
                self.assert_solves(solver, comm, 2 * A)
                if comm.rank == 0:  # Printing is not collective.
                    self.assertIn(str(A.nnz), str(solver))

    def test_a_rank_can_also_solve_alone(self):
        if WORLD.rank == 0:
            self.assert_solves(cairn.Solver(A), MPI.COMM_SELF)

    def test_one_ranks_mistake_is_raised_on_all(self):
        rows, last = own_rows(WORLD), WORLD.rank == WORLD.size - 1
        solver = cairn.Solver(A[rows], comm=WORLD)
        self.assertRaisesRegex(cairn.BadInput, "shape", solver.solve, B[rows][int(last) :])
        self.assertRaisesRegex(
            cairn.BadInput, "real", cairn.Solver, A[rows] * (1j if last else 1), comm=WORLD
        )
        self.assertRaisesRegex(cairn.BadInput, "square", cairn.Solver, A[rows, int(last) :], comm=WORLD)
        self.assertRaisesRegex(
            cairn.BadInput, "finite", cairn.Solver, A[rows] * (np.nan if last else 1), comm=WORLD
        )
        self.assert_solves(solver, WORLD)


if __name__ == "__main__":
    # A rank that fails alone would leave the others waiting.
    if not unittest.main(exit=False, failfast=True).result.wasSuccessful():
        WORLD.Abort(1)
