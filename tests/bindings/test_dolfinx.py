"""A DOLFINx script that does not know of Cairn solves through it, beside PETSc's own multigrids."""

import importlib.util
import os
import sys
import unittest
from pathlib import Path
from unittest import mock

if importlib.util.find_spec("dolfinx") is None:
    print("skipped: there is no DOLFINx")
    sys.exit(77)

os.environ["PETSC_OPTIONS"] = '-dll_append "{CAIRN_PETSC_LIBRARY}"'.format_map(os.environ)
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


if __name__ == "__main__":
    unittest.main()
