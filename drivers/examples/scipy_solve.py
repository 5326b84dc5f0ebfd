"""Solves Poisson's equation on a cube, alone and as the preconditioner of SciPy's CG."""

import cairn
import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import cg

line = sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(20, 20))
A = sp.kronsum(sp.kronsum(line, line), line)
b = np.ones(A.shape[0])

solver = cairn.Solver(A, tol=1e-10)
print(solver)
x, info = solver.solve(b)
print(f"{info.iterations} iterations, residual {info.relative_residual:.1e}")

y, failed = cg(A, b, M=solver.aspreconditioner())
assert info.converged and not failed and np.allclose(x, y, rtol=1e-3)
