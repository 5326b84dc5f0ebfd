"""The PETSc plug-in, loaded by -dll_append into petsc4py, on any number of ranks."""

import os
import re
import sys
import tempfile
import unittest
from pathlib import Path

try:
    import numpy as np
    import petsc4py
    import scipy.sparse as sp
    from mpi4py import MPI
except ImportError as error:
    print(f"skipped: {error}")
    sys.exit(77)

petsc4py.init(["", "-dll_append", os.environ["CAIRN_PETSC_LIBRARY"], "-cairn_replace_pc", "ml,cholesky"])
from petsc4py import PETSc  # noqa: E402

import systems  # noqa: E402

WORLD = MPI.COMM_WORLD


def distribute(whole, block_size=1, comm=WORLD):
    """The ranks get unequal shares, and the first of three or more gets none."""
    shares = np.arange(comm.size) + (comm.size < 3)
    starts = np.append(0, shares.cumsum()) * (whole.shape[0] // block_size) // shares.sum() * block_size
    own = whole.tocsr()[starts[comm.rank] : starts[comm.rank + 1]]
    size = (own.shape[0], whole.shape[0])
    A = PETSc.Mat().createAIJ((size, size), block_size, csr=(own.indptr, own.indices, own.data), comm=comm)
    A.assemble()
    return A


def assign(A, whole):
    own = whole[slice(*A.getOwnershipRange())]
    A.setValuesCSR(own.indptr, own.indices, own.data)
    A.assemble()


def vector(A, whole):
    v = A.createVecLeft()
    v.array[:] = whole[slice(*v.getOwnershipRange())]
    return v


def view_of(ksp):
    with tempfile.TemporaryDirectory() as folder:
        path = ksp.comm.tompi4py().bcast(f"{folder}/view")
        viewer = PETSc.Viewer().createASCII(path, comm=ksp.comm)
        ksp.view(viewer)
        viewer.destroy()
        return ksp.comm.tompi4py().bcast(Path(path).read_text() if ksp.comm.rank == 0 else None)


def setups_and_updates(ksp):
    return tuple(map(int, re.search(r"full setups: (\d+), updates: (\d+)", view_of(ksp)).groups()))


class Case(unittest.TestCase):
    solvers = 0

    def solver(self, A, options="", P=None):
        Case.solvers += 1
        ksp = PETSc.KSP().create(A.comm)
        ksp.setOptionsPrefix(f"s{Case.solvers}_")
        database = PETSc.Options(ksp.getOptionsPrefix())
        for option in f"pc_type=cairn ksp_rtol=1e-9 ksp_max_it=500 {options}".split():
            name, _, value = option.partition("=")
            database[name] = value or None
        self.addCleanup(ksp.destroy)
        ksp.setOperators(A, P)
        ksp.setFromOptions()
        return ksp

    def solves(self, ksp, whole=None, transposed=False, within=1e-6):
        """Returns the iterations."""
        A = ksp.getOperators()[0]
        b = vector(A, systems.noise(A.size[0]) if whole is None else whole)
        x, r = b.duplicate(), b.duplicate()
        (ksp.solveTranspose if transposed else ksp.solve)(b, x)
        (A.multTranspose if transposed else A.mult)(x, r)
        self.residual = (b - r).norm()
        self.assertGreater(ksp.getConvergedReason(), 0)
        self.assertLess(self.residual, within * b.norm())
        return ksp.getIterationNumber()


class Preconditioner(Case):
    def test_every_krylov_method_converges_quickly(self):
        general = "gmres fgmres lgmres dgmres pgmres gcr bcgs bcgsl fbcgs cgs tfqmr bicg richardson"
        symmetric = "cg pipecg groppcg fcg cr minres symmlq chebyshev"
        for whole, methods in (
            (systems.diffusion(), f"{symmetric} {general}"),
            (systems.convection(), general),
        ):
            A = distribute(whole)
            for method in methods.split():
                with self.subTest(method=method):
                    self.assertLess(self.solves(self.solver(A, f"ksp_type={method}")), 80)

    def test_the_cycle_is_linear_and_its_transpose_is_the_transposed_matrixs(self):
        A = distribute(systems.diffusion())
        pc = self.solver(A).getPC()
        u, v = (vector(A, systems.noise(A.size[0], seed)) for seed in (1, 2))
        Mu, Mv, Mw = u.duplicate(), u.duplicate(), u.duplicate()
        pc.apply(u, Mu)
        pc.applyTranspose(v, Mv)
        pc.apply(u + 3 * v, Mw)
        self.assertLess((Mu + 3 * Mv - Mw).norm(), 1e-12 * Mw.norm())
        self.assertLess(abs(Mu.dot(v) - Mv.dot(u)), 1e-5 * Mu.norm() * v.norm())
        self.assertLess(self.solves(self.solver(distribute(systems.convection())), transposed=True), 25)

    def test_other_formats_take_as_many_iterations(self):
        A = distribute(systems.truss()[0], 2)
        A.setOption(PETSc.Mat.Option.SYMMETRIC, True)
        expected = self.solves(self.solver(A, "ksp_type=cg"))
        for kind in ("baij", "sbaij"):
            with self.subTest(kind=kind):
                iterations = self.solves(self.solver(A.convert(kind, PETSc.Mat()), "ksp_type=cg"))
                self.assertAlmostEqual(iterations, expected, delta=0.25 * expected)

    def test_block_size_coordinates_and_near_null_space_are_used(self):
        whole, points = systems.truss(80, 8)
        A = distribute(whole, 2)
        options = "ksp_type=cg pc_cairn_method=aggregation pc_cairn_coarsest_size=30"
        without = self.solves(self.solver(A, options), within=1e-4)

        ksp = self.solver(A, options)
        first, end = A.getOwnershipRange()
        ksp.getPC().setCoordinates(points[first // 2 : end // 2])
        self.assertLess(self.solves(ksp, within=1e-4), 0.75 * without)

        modes = [vector(A, mode) for mode in systems.rigid_body_modes(points).T]
        A.setNearNullSpace(PETSc.NullSpace().create(vectors=modes))
        self.assertLess(self.solves(self.solver(A, options), within=1e-4), 0.75 * without)

    def test_a_singular_system_is_solved_in_the_range(self):
        A = distribute(systems.diffusion(closed=False))
        A.setNullSpace(PETSc.NullSpace().create(constant=True))
        b = systems.noise(A.size[0])
        for method in ("cg", "gmres", "cairn"):
            ksp = self.solver(A, f"ksp_type={method}")
            self.assertLess(self.solves(ksp, b - b.mean()), 25)
            self.assertLess(abs(ksp.getSolution().sum()), 1e-6 * ksp.getSolution().norm())

    def test_a_solver_on_a_device_takes_petscs_arrays_from_wherever_they_are(self):
        A = distribute(systems.diffusion(12))
        for method in ("cg", "cairn"):
            ksp = self.solver(A, f"ksp_type={method} pc_cairn_device=checking pc_cairn_coarsest_size=20")
            self.assertLess(self.solves(ksp), 20)

    def test_inside_fieldsplit(self):
        K = systems.diffusion()
        A = distribute(
            sp.kron(K, np.eye(2), "csr") + 0.01 * sp.kron(sp.identity(K.shape[0]), [[1, -1], [-1, 1]]), 2
        )
        inner = " ".join(
            f"fieldsplit_{k}_pc_type=cairn fieldsplit_{k}_ksp_type={method}"
            for k, method in enumerate(("preonly", "cairn"))
        )
        ksp = self.solver(A, f"ksp_type=fgmres pc_type=fieldsplit {inner}")
        self.assertLess(self.solves(ksp), 30)
        self.assertEqual(view_of(ksp).count("operator complexity"), 2)

    def test_on_parts_of_the_job(self):
        part = WORLD.Split(WORLD.rank % 2)
        self.assertLess(
            self.solves(self.solver(distribute(systems.diffusion(20 + WORLD.rank % 2), comm=part))), 20
        )
        self.assertLess(
            self.solves(self.solver(distribute(systems.diffusion()), "pc_type=bjacobi sub_pc_type=cairn")), 60
        )

    def test_it_can_stand_in_for_a_type_that_a_program_names(self):
        ksp = self.solver(distribute(systems.diffusion()), "pc_type=ml")
        self.solves(ksp)
        self.assertIn("Cairn", view_of(ksp))

    def test_in_place_of_a_direct_solver_it_solves_or_fails_and_takes_options_without_the_prefix(self):
        A, direct = distribute(systems.diffusion()), "ksp_type=preonly pc_type=cholesky"
        self.solves(self.solver(A, direct), within=1e-9)
        PETSc.Options()["pc_cairn_max_iterations"] = 2
        self.addCleanup(PETSc.Options().delValue, "pc_cairn_max_iterations")
        with self.assertRaisesRegex(PETSc.Error, "did not converge"):
            self.solves(self.solver(A, direct))


class ChangingMatrix(Case):
    def setUp(self):
        self.A = distribute(systems.diffusion(48))
        self.ksp = self.solver(self.A, "ksp_type=cg pc_cairn_reusable")
        self.fresh = self.solves(self.ksp)

    def test_new_values_are_an_update_and_a_new_pattern_is_a_setup(self):
        assign(self.A, systems.diffusion(48, (100, 120)))
        self.assertLessEqual(self.solves(self.ksp), self.fresh + 2)
        self.assertEqual(setups_and_updates(self.ksp), (1, 1))
        self.A.setOption(PETSc.Mat.Option.NEW_NONZERO_ALLOCATION_ERR, False)
        assign(
            self.A, (systems.diffusion(48) + 1e-6 * sp.diags([-1.0, -1.0], [-500, 500], self.A.size)).tocsr()
        )
        self.solves(self.ksp)
        self.assertEqual(setups_and_updates(self.ksp), (2, 1))

    def test_new_jumps_bring_a_setup_before_the_solve(self):
        assign(self.A, systems.diffusion(48, rock=10 ** (2 * np.sign(systems.noise(48 * 48)))))
        self.solves(self.ksp, within=1e-4)
        self.assertEqual(setups_and_updates(self.ksp), (2, 0))

    def test_a_slow_solve_brings_a_setup_before_the_next(self):
        assign(self.A, systems.diffusion(48, (2, 0.002)))
        stale = self.solves(self.ksp)
        self.assertEqual(setups_and_updates(self.ksp), (1, 1))
        self.assertLess(self.solves(self.ksp), stale / 2)
        self.assertEqual(setups_and_updates(self.ksp), (2, 1))

    def test_a_lagged_preconditioner_is_left_alone(self):
        self.ksp.getPC().setReusePreconditioner(True)
        assign(self.A, systems.diffusion(48, (2, 0.002)))
        self.assertEqual(self.solves(self.ksp), self.solves(self.ksp))
        self.assertEqual(setups_and_updates(self.ksp), (1, 0))


class WholeSolve(Case):
    def test_it_reports_the_true_residual_and_the_history(self):
        for whole in (systems.diffusion(), systems.convection()):
            for transposed in (False, True):
                ksp = self.solver(distribute(whole), "ksp_type=cairn pc_type=jacobi")
                ksp.setConvergenceHistory(100, reset=True)
                iterations = self.solves(ksp, transposed=transposed, within=1e-9)
                self.assertAlmostEqual(ksp.getResidualNorm() / self.residual, 1, places=3)
                self.assertEqual(len(ksp.getConvergenceHistory()), iterations + 1)
                self.assertLess(iterations, 30)

    def test_it_keeps_petscs_limits_and_guess(self):
        A = distribute(systems.diffusion())
        ksp = self.solver(A, "ksp_type=cairn ksp_max_it=2")
        b, x = vector(A, systems.noise(A.size[0])), A.createVecRight()
        ksp.solve(b, x)
        self.assertEqual(
            (ksp.getConvergedReason(), ksp.getIterationNumber()), (ksp.ConvergedReason.DIVERGED_MAX_IT, 2)
        )
        ksp.setTolerances(atol=1e-3, max_it=100)
        ksp.solve(b, x)
        self.assertEqual(ksp.getConvergedReason(), ksp.ConvergedReason.CONVERGED_ATOL)
        self.assertGreater(ksp.getResidualNorm(), 1e-6)
        ksp.setInitialGuessNonzero(True)
        ksp.solve(b, x)
        self.assertEqual(ksp.getIterationNumber(), 0)

    def test_it_solves_with_todays_matrix_even_if_the_preconditioner_lags(self):
        A = distribute(systems.diffusion())
        ksp = self.solver(A, "ksp_type=cairn ksp_reuse_preconditioner")
        self.solves(ksp)
        A.scale(3)
        self.solves(ksp)
        ksp.setOperators(distribute(systems.convection()))
        self.solves(ksp)


class OptionsAndErrors(Case):
    def test_options_take_either_spelling_and_are_shown(self):
        A = distribute(systems.diffusion())
        for option in ("pc_cairn_max_levels=2", "pc_cairn_max-levels=2"):
            ksp = self.solver(A, f"{option} pc_cairn_reusable=true")
            self.solves(ksp)
            self.assertRegex(view_of(ksp), r"(?s)max-levels: 2.*reusable: on.*\n +0 +1024 +4992 .*\n +1 ")
            self.assertNotRegex(view_of(ksp), r"\n +2 +\d+ +\d+")

    def test_bad_options_are_errors(self):
        A = distribute(systems.diffusion())
        for option, words in (
            ("pc_cairn_smother=jacobi", "unknown option"),
            ("pc_cairn_cycle=z", "one of v"),
        ):
            with self.assertRaisesRegex(PETSc.Error, words):
                self.solver(A, option)

    def test_one_ranks_bad_row_is_an_error_on_all_and_the_solver_goes_on(self):
        whole = systems.diffusion()
        whole.data[-1] = np.nan
        A = distribute(whole)
        ksp = self.solver(A)
        with self.assertRaisesRegex(PETSc.Error, "Cairn: .*finite"):
            self.solves(ksp)
        assign(A, systems.diffusion())
        self.solves(ksp)

    def test_a_matrix_free_operator_needs_an_assembled_pmat(self):
        P = distribute(systems.diffusion())
        A = PETSc.Mat().createTranspose(P)
        self.assertLess(self.solves(self.solver(A, P=P)), 20)
        with self.assertRaisesRegex(PETSc.Error, "no entries"):
            self.solves(self.solver(A))
        with self.assertRaisesRegex(PETSc.Error, "one matrix"):
            self.solves(self.solver(A, "ksp_type=cairn", P))


if __name__ == "__main__":
    # A rank that fails alone would leave the others waiting.
    if not unittest.main(exit=False, failfast=WORLD.size > 1).result.wasSuccessful():
        WORLD.Abort(1)
