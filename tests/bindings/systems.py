"""Small SciPy matrices for the tests of the bindings."""

import itertools

import numpy as np
import scipy.sparse as sp


def differences(n, closed):
    """From n points to their faces: all n + 1 if u = 0 outside, or only the inner ones."""
    D = sp.diags([1.0, -1.0], [0, -1], shape=(n + 1, n), format="csr")
    return D if closed else D[1:-1]


def diffusion(n=32, weights=(1.0, 1.0), closed=True, rock=None):
    """Five points on an n by n grid. `rock` holds a conductivity per point."""
    D, identity = differences(n, closed), sp.identity(n)
    A = sp.csr_matrix((n * n, n * n))
    for weight, G in zip(weights, (sp.kron(identity, D), sp.kron(D, identity))):
        faces = np.ones(G.shape[0]) if rock is None else 1 / (abs(G) @ (1 / rock))
        A = A + weight * G.T @ sp.diags(faces) @ G
    A = A.tocsr()
    A.eliminate_zeros()
    A.sort_indices()
    return A


def convection(n=32):
    upwind = sp.diags([1.0, -1.0], [0, -1], shape=(n, n))
    return (diffusion(n) + 0.5 * sp.kron(sp.identity(n), upwind)).tocsr()


def truss(nx=40, ny=8):
    """A plane lattice of bars, held at one end by springs. Returns A and the nodes' positions."""
    points = np.array(list(itertools.product(range(nx), range(ny))), dtype=float)
    bars = []
    for (x, y), (dx, dy) in itertools.product(points.astype(int), [(1, 0), (0, 1), (1, 1), (1, -1)]):
        if x + dx < nx and 0 <= y + dy < ny:
            i, j = 2 * (x * ny + y), 2 * ((x + dx) * ny + y + dy)
            bars.append(([i, i + 1, j, j + 1], np.array([-dx, -dy, dx, dy]) / np.hypot(dx, dy)))
    columns, values = (np.ravel(part) for part in zip(*bars))
    B = sp.csr_matrix((values, columns, np.arange(0, len(values) + 1, 4)))
    return (B.T @ B + sp.diags(np.repeat(points[:, 0] == 0, 2) * 10.0)).tocsr(), points


def rigid_body_modes(points):
    modes = [
        np.tile([1.0, 0], len(points)),
        np.tile([0, 1.0], len(points)),
        (points[:, ::-1] * [-1, 1]).ravel(),
    ]
    return np.linalg.qr(np.column_stack(modes))[0]


def noise(n, seed=1):
    return np.random.default_rng(seed).standard_normal(n)
