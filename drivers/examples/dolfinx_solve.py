"""Poisson's equation or elasticity in DOLFINx. It does not name Cairn: PETSc's options choose the solver.

PETSC_OPTIONS="-dll_append PREFIX/lib/libcairn_petsc.so -pc_type cairn" python3 dolfinx_solve.py poisson 32
"""

import argparse
import sys
import time

import numpy as np
import ufl
from dolfinx import fem, mesh
from dolfinx.fem import petsc
from mpi4py import MPI
from petsc4py import PETSc


def function_space(domain, shape):
    if hasattr(fem, "functionspace"):  # From DOLFINx 0.7.
        return fem.functionspace(domain, ("Lagrange", 1, shape))
    return (fem.VectorFunctionSpace if shape else fem.FunctionSpace)(domain, ("Lagrange", 1))


def poisson(domain):
    V = function_space(domain, ())
    u, v = ufl.TrialFunction(V), ufl.TestFunction(V)
    return V, ufl.inner(ufl.grad(u), ufl.grad(v)) * ufl.dx, v * ufl.dx, PETSc.ScalarType(0)


def elasticity(domain):
    V = function_space(domain, (3,))
    u, v = ufl.TrialFunction(V), ufl.TestFunction(V)
    stress = 2 * ufl.sym(ufl.grad(u)) + 1.5 * ufl.div(u) * ufl.Identity(3)
    return V, ufl.inner(stress, ufl.grad(v)) * ufl.dx, -v[2] * ufl.dx, np.zeros(3)


def fixed_wall(V, zero):
    wall = mesh.locate_entities_boundary(V.mesh, 2, lambda x: np.isclose(x[0], 0))
    return [fem.dirichletbc(zero, fem.locate_dofs_topological(V, 2, wall), V)]


def rigid_body_modes(V, A):
    points = V.tabulate_dof_coordinates()[: V.dofmap.index_map.size_local]
    motions = [np.broadcast_to(axis, points.shape) for axis in np.eye(3)]
    motions += [np.cross(axis, points) for axis in np.eye(3)]
    modes = []
    for motion in motions:
        mode = A.createVecRight()
        mode.array[:] = motion.ravel()
        for earlier in modes:
            mode.axpy(-mode.dot(earlier), earlier)
        mode.normalize()
        modes.append(mode)
    return PETSc.NullSpace().create(vectors=modes, comm=A.comm)


def report(ksp, seconds, residual, reported):
    PETSc.Sys.Print(
        f"{ksp.getType()} with {ksp.getPC().getType()}: {ksp.getIterationNumber()} iterations, "
        f"{seconds:.3f} s, residual {residual:.3e} (reported {reported:.3e})"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problem", choices=["poisson", "elasticity"])
    parser.add_argument("cells", type=int, help="along each edge of the cube")
    arguments = parser.parse_args()

    domain = mesh.create_unit_cube(MPI.COMM_WORLD, *[arguments.cells] * 3)
    V, a, L, zero = {"poisson": poisson, "elasticity": elasticity}[arguments.problem](domain)
    fixed = fixed_wall(V, zero)
    A = petsc.assemble_matrix(fem.form(a), bcs=fixed)
    A.assemble()
    b = petsc.assemble_vector(fem.form(L))
    b.ghostUpdate(PETSc.InsertMode.ADD, PETSc.ScatterMode.REVERSE)
    petsc.set_bc(b, fixed)
    if arguments.problem == "elasticity":
        A.setNearNullSpace(rigid_body_modes(V, A))

    ksp = PETSc.KSP().create(domain.comm)
    ksp.setOperators(A)
    ksp.setType("cg")
    ksp.setNormType(PETSc.KSP.NormType.UNPRECONDITIONED)
    ksp.setTolerances(rtol=1e-8)
    ksp.setFromOptions()
    x = A.createVecRight()
    start = time.perf_counter()
    ksp.solve(b, x)
    seconds = time.perf_counter() - start

    residual = (b - A * x).norm() / b.norm()
    report(ksp, seconds, residual, ksp.getResidualNorm() / b.norm())
    return 0 if ksp.getConvergedReason() > 0 and residual < 1.1e-8 else 1


if __name__ == "__main__":
    sys.exit(main())
