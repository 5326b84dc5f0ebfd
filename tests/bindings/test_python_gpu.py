"""The Python package with the arrays of CuPy and PyTorch."""

import importlib.util
import sys
import unittest

import cairn

if not cairn.gpu_available():
    print("skipped: there is no GPU")
    sys.exit(77)

import numpy as np

import systems

A = systems.diffusion(200)
B = systems.noise(A.shape[0])


def needs(module):
    return unittest.skipIf(importlib.util.find_spec(module) is None, f"there is no {module}")


class Case(unittest.TestCase):
    def assert_solves(self, x, tol=1e-8):
        self.assertLess(np.linalg.norm(B - A @ x), tol * np.linalg.norm(B))


@needs("cupy")
class CuPy(Case):
    def setUp(self):
        import cupy
        import cupyx.scipy.sparse.linalg

        self.cupy, self.sparse = cupy, cupyx.scipy.sparse
        self.A, self.b = self.sparse.csr_matrix(A), cupy.asarray(B)

    def test_x_is_of_bs_kind_wherever_a_is(self):
        for matrix in (self.A, self.A.tocoo(), self.A.tocsc(), A):
            solver = cairn.Solver(matrix)
            self.assertEqual(solver.statistics.device, "gpu")
            self.assert_solves(solver.solve(self.b, self.b)[0].get())
            self.assert_solves(solver.solve(B)[0])

    def test_the_arrays_are_not_copied(self):
        solver = cairn.Solver(self.A)
        self.assertEqual(solver._lent.values.address, self.A.data.data.ptr)
        self.assertEqual(solver._lent.columns.address, self.A.indices.data.ptr)

    def test_work_queued_in_another_stream_comes_first(self):
        code = "long long end = clock64() + 200000000; while (clock64() < end); to = given"
        late_copy = self.cupy.ElementwiseKernel("T given", "T to", code)
        solver, b = cairn.Solver(self.A), self.b.copy()
        for _ in range(2):  # The first round compiles and allocates, which may wait.
            b.fill(0)
            self.cupy.cuda.Device().synchronize()
            with self.cupy.cuda.Stream(non_blocking=True):
                late_copy(self.b, b)
                self.assert_solves(solver.solve(b)[0].get())

    def test_it_preconditions_cupys_cg(self):
        x, failed = self.sparse.linalg.cg(
            self.A, self.b, M=cairn.Solver(self.A).aspreconditioner(), maxiter=25
        )
        self.assertEqual(failed, 0)
        self.assert_solves(x.get(), 2e-5)


@needs("torch")
class PyTorch(Case):
    def setUp(self):
        import torch

        self.torch = torch
        self.A = torch.sparse_csr_tensor(*map(torch.from_numpy, (A.indptr, A.indices, A.data)), size=A.shape)
        self.b = torch.from_numpy(B)

    def test_x_is_a_tensor_where_b_is(self):
        for device in ("cpu", "cuda"):
            matrix = self.A.to(device)
            for form in (matrix, matrix.to_sparse_coo(), matrix.to_sparse_csc()):
                x, _ = cairn.solve(form, self.b.to(device, copy=True).requires_grad_())
                self.assertEqual(x.device.type, device)
                self.assert_solves(x.cpu().numpy())

    def test_work_queued_in_another_stream_comes_first(self):
        solver, given = cairn.Solver(self.A.cuda()), self.b.cuda()
        stream, b = self.torch.cuda.Stream(), given.clone()
        for _ in range(2):
            b.zero_()
            self.torch.cuda.synchronize()
            with self.torch.cuda.stream(stream):
                self.torch.cuda._sleep(200_000_000)
                b.copy_(given)
                self.assert_solves(solver.solve(b)[0].cpu().numpy())


if __name__ == "__main__":
    unittest.main()
