"""A DOLFINx script that does not know of Cairn solves through it, beside PETSc's own multigrids."""

import importlib.util
import inspect
import os
import sys
import unittest
from pathlib import Path
from unittest import mock

if importlib.util.find_spec("dolfinx") is None:
    print("skipped: there is no DOLFINx")
    sys.exit(77)

os.environ["PETSC_OPTIONS"] = '-dll_append "{CAIRN_PETSC_LIBRARY}" -cairn_replace_pc cholesky'.format_map(
    os.environ
)
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "drivers/examples"))
import dolfinx_solve  # noqa: E402
from petsc4py import PETSc  # noqa: E402


class Dolfinx(unittest.TestCase):
    def iterations(self, problem, cells, **options):
        with (
            mock.patch.object(sys, "argv", ["", problem, str(cells)]),
            mock.patch.object(dolfinx_solve, "report") as report,
        ):
            for name, value in ({"ksp_type": "cg"} | options).items():
                PETSc.Options()[name] = value
            self.assertEqual(dolfinx_solve.main(), 0)
        ksp, _, residual, reported = report.call_args.args
        self.assertEqual(ksp.getPC().getType(), options["pc_type"])
        self.assertAlmostEqual(reported / residual, 1, delta=0.01)
        return ksp.getIterationNumber()

    def test_it_converges_about_as_the_others_do(self):
        for problem, cells in (("poisson", 14), ("elasticity", 8)):
            peers = ["gamg"] + ["hypre"] * PETSc.Sys.hasExternalPackage("hypre")
            bound = 2 * max(self.iterations(problem, cells, pc_type=peer) for peer in peers)
            for method in ("cg", "cairn"):
                with self.subTest(problem=problem, method=method):
                    self.assertLess(self.iterations(problem, cells, pc_type="cairn", ksp_type=method), bound)

    def test_it_reaches_a_linear_problem_that_names_a_direct_solver(self):
        domain = dolfinx_solve.mesh.create_unit_cube(dolfinx_solve.MPI.COMM_WORLD, 8, 8, 8)
        V, a, L, zero = dolfinx_solve.poisson(domain)
        keywords = {"petsc_options": {"ksp_type": "preonly", "pc_type": "cholesky"}}
        if "petsc_options_prefix" in inspect.signature(dolfinx_solve.petsc.LinearProblem).parameters:
            keywords["petsc_options_prefix"] = "test_"
        problem = dolfinx_solve.petsc.LinearProblem(a, L, bcs=dolfinx_solve.fixed_wall(V, zero), **keywords)
        problem.solve()
        residual = (problem.b - problem.A * problem.solver.getSolution()).norm() / problem.b.norm()
        self.assertLess(residual, 1e-9)
        self.assertGreater(residual, 1e-13)  # Which a factorisation would have reached.


if __name__ == "__main__":
    unittest.main()
