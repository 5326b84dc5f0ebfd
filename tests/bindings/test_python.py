"""The Python package in one process, with NumPy's and SciPy's arrays."""

import os
import signal
import subprocess
import sys
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor

try:
    import numpy as np
    import scipy.sparse as sp
    import scipy.sparse.linalg
except ImportError as error:
    print(f"skipped: {error}")
    sys.exit(77)

import cairn

import systems

A = systems.diffusion()
B = systems.noise(A.shape[0])


class Case(unittest.TestCase):
    def assert_solves(self, solved, A=A, b=B, tol=1e-8):
        x, info = solved
        residual = np.linalg.norm(np.ravel(b) - A @ x.ravel()) / np.linalg.norm(b)
        self.assertTrue(info.converged)
        self.assertLessEqual(residual, tol)
        self.assertAlmostEqual(info.relative_residual, residual, delta=0.01 * residual + 1e-14)
        return info


class Solving(Case):
    def test_a_solve_reports_on_itself(self):
        info = self.assert_solves(cairn.solve(A, B, tol=1e-10), tol=1e-10)
        self.assertEqual((len(info.history), info.krylov, info.reason), (info.iterations, "pcg", ""))
        self.assertIn(info.iterations, range(5, 25))

    def test_every_form_of_matrix_gives_the_same_answer(self):
        expected, _ = cairn.solve(A, B)
        wide = A.copy()
        wide.indices, wide.indptr = A.indices.astype(np.int64), A.indptr.astype(np.int64)
        rows, columns, values = (np.tile(part[::-1], 2) for part in sp.find(A))
        forms = [A.asformat(name) for name in ("csc", "coo", "lil", "dok", "dia")]
        forms += [sp.csr_array(A), A.astype(np.float32), A.astype(int), A.toarray(), A.todense(), wide]
        forms += [sp.coo_matrix((values / 2, (rows, columns)))]
        for form in forms:
            with self.subTest(form=type(form).__name__, dtype=form.dtype):
                np.testing.assert_allclose(cairn.solve(form, B)[0], expected, atol=1e-7)

    def test_x_has_the_shape_of_b_and_the_inputs_do_not_change(self):
        solver = cairn.Solver(A)
        frozen = B.copy()
        frozen.flags.writeable = False
        forms = (
            list(B),
            B[:, None],
            np.repeat(B, 2)[::2],
            B.astype(">f8"),
            frozen,
            np.arange(len(B)),
            B.astype("f4"),
        )
        for b in forms:
            guess = np.ones(len(B))
            x, info = solver.solve(b, guess)
            self.assert_solves((x, info), b=np.asarray(b, float))
            self.assertEqual((x.shape, x.dtype), (np.shape(b), np.float64))
            self.assertTrue((guess == 1).all())

    def test_the_solver_does_not_depend_on_the_callers_matrix(self):
        given = A.copy()
        solver = cairn.Solver(given)
        given.data[:] = np.nan
        given.indices[:] = 0
        self.assert_solves(solver.solve(B))

    def test_a_guess_is_used_and_options_hold_for_one_solve(self):
        solver = cairn.Solver(A, tol=1e-6)
        x, tight = solver.solve(B, tol=1e-12)
        self.assertLess(self.assert_solves(solver.solve(B), tol=1e-6).iterations, tight.iterations)
        self.assertEqual(solver.solve(B, x0=x)[1].iterations, 0)

    def test_each_column_of_a_matrix_is_solved_for(self):
        solver = cairn.Solver(A)
        for columns in (1, 5):
            many = np.random.default_rng(1).random((A.shape[0], columns))
            x, infos = solver.solve_many(many)
            self.assertEqual((x.shape, len(infos)), (many.shape, columns))
            for k in range(columns):
                self.assert_solves((x[:, k], infos[k]), b=many[:, k])
            self.assertEqual([info.iterations for info in solver.solve_many(many, x0=x)[1]], [0] * columns)
        self.assertRaisesRegex(cairn.BadInput, "two dimensions", solver.solve_many, B)
        self.assertRaisesRegex(cairn.BadInput, "number of columns", solver.solve_many, many, many[:, :2])

    def test_an_update_keeps_the_interpolation(self):
        solver = cairn.Solver(A, reusable=True)
        changed = systems.diffusion(weights=(2, 3))
        solver.update(changed)
        self.assertTrue(solver.statistics.reused)
        self.assert_solves(solver.solve(B), changed)

    def test_printing_shows_the_levels(self):
        self.assertRegex(
            str(cairn.Solver(A, max_levels=2)), rf"(?s)complexity.*\n +0 +{A.shape[0]} +{A.nnz} .*\n +1 "
        )

    def test_it_preconditions_scipys_methods(self):
        for method in ("cg", "gmres", "bicgstab", "minres", "bicg"):
            steps = []
            extra = {"callback_type": "pr_norm"} if method == "gmres" else {}
            M = cairn.Solver(A).aspreconditioner()
            x, failed = getattr(scipy.sparse.linalg, method)(A, B, M=M, callback=steps.append, **extra)
            self.assertEqual(failed, 0)
            self.assertLess(len(steps), 15)
            self.assertLess(np.linalg.norm(B - A @ x), 1e-2 * np.linalg.norm(B))

    def test_coordinates_and_near_null_vectors_speed_elasticity_up(self):
        K, points = systems.truss(80, 8)
        b = systems.noise(K.shape[0])
        options = {"method": "aggregation", "coarsest_size": 30, "tol": 1e-6}
        without = cairn.solve(K.tobsr((2, 2)), b, **options)[1].iterations
        for hint in ({"coordinates": points}, {"near_null_space": systems.rigid_body_modes(points)}):
            info = self.assert_solves(cairn.solve(K.tobsr((2, 2)), b, **options, **hint), K, b, 1e-6)
            self.assertLess(info.iterations, 0.75 * without)

    def test_a_declared_null_space_is_projected_out(self):
        singular = systems.diffusion(closed=False)
        for space in ("constant", np.ones(len(B))):
            x, info = cairn.solve(singular, B + 1, null_space=space)
            self.assert_solves((x, info), singular, B - B.mean())
            self.assertAlmostEqual(x.mean(), 0)
            self.assertGreater(info.null_space_share, 0.5)

    def test_every_option_takes_its_own_default(self):
        defaults = {option.name: option.default for option in cairn.options()}
        self.assertIn("max_iterations", defaults)
        np.testing.assert_array_equal(cairn.solve(A, B, **defaults)[0], cairn.solve(A, B)[0])


class Failing(Case):
    def test_not_converging_is_a_warning_at_the_callers_line(self):
        with self.assertWarnsRegex(cairn.ConvergenceWarning, "2 iterations") as caught:
            _, info = cairn.solve(A, B, max_iterations=2)
        self.assertEqual((info.converged, caught.filename), (False, __file__))

    def test_bad_input_is_a_value_error_that_names_the_cause(self):
        solver = cairn.Solver(A)
        broken, short = A.copy(), A.copy()
        broken.data[7] = np.inf
        short.data = short.data[:-1]
        for call, words in (
            (lambda: cairn.Solver(A[:-1]), "square"),
            (lambda: cairn.Solver(A * 1j), "real"),
            (lambda: cairn.Solver(B), "two dimensions"),
            (lambda: cairn.Solver(scipy.sparse.linalg.aslinearoperator(A)), "Operator"),
            (lambda: cairn.Solver(broken), "finite"),
            (lambda: cairn.Solver(short), "beyond"),
            (lambda: cairn.Solver(A, smother="jacobi"), "smother"),
            (lambda: cairn.Solver(A, comm=0), "mpi4py"),
            (lambda: solver.solve(B[:-1]), "shape"),
            (lambda: solver.solve(B * 1j), "real"),
            (lambda: solver.solve(B, B[:5]), "x0"),
            (lambda: solver.solve(B, tol=-1), "tol"),
            (lambda: solver.solve(B, cycle="w"), "Solver"),
            (lambda: solver.apply(np.ones((len(B), 2))), "shape"),
        ):
            with self.subTest(words), self.assertRaisesRegex(ValueError, words) as caught:
                call()
            self.assertIsInstance(caught.exception, cairn.BadInput)
        self.assert_solves(solver.solve(B))

    def test_running_out_of_memory_is_a_memory_error(self):
        with self.assertRaises(MemoryError):
            cairn.Solver(A, device="checking", placement=["device", "device"], device_memory="16KiB")

    def test_a_closed_solver_says_so(self):
        with cairn.Solver(A) as solver:
            pass
        self.assertRaisesRegex(cairn.Error, "closed", solver.solve, B)


class LivingInPython(Case):
    def test_ctrl_c_from_another_thread_ends_a_solve_and_the_solver_goes_on(self):
        """The other thread can run only if the solve, which would take minutes, has released the GIL."""
        line = sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(300_000, 300_000))
        b = np.ones(line.shape[0])
        solver = cairn.Solver(line, preconditioner="none", krylov="pcg", max_iterations=10**6, device="cpu")
        # A job in a shell's background starts with this signal ignored.
        self.addCleanup(
            signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler)
        )
        timer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
        self.addCleanup(timer.cancel)
        with self.assertRaises(KeyboardInterrupt):
            timer.start()
            solver.solve(b)
        with self.assertWarns(cairn.ConvergenceWarning):
            self.assertEqual(solver.solve(b, max_iterations=3)[1].iterations, 3)

    def test_progress_is_heard_and_what_it_raises_comes_back(self):
        lines = []

        def hear(line):
            lines.append(line)
            if len(lines) == stop_at:
                solver.solve(B)

        stop_at = 0
        solver = cairn.Solver(A, progress=hear)
        stop_at = len(lines) + 2
        self.assertRaisesRegex(cairn.Error, "in use", solver.solve, B)
        self.assertEqual(len(lines), stop_at)
        self.assertIn("iteration", lines[-1])
        self.assert_solves(solver.solve(B))

    def test_threads_can_share_a_solver_or_have_their_own(self):
        shared = cairn.Solver(A)
        expected, _ = shared.solve(B)
        with ThreadPoolExecutor(4) as pool:
            for x, _ in pool.map(lambda k: (shared if k % 2 else cairn.Solver(A)).solve(B), range(12)):
                np.testing.assert_array_equal(x, expected)

    def test_no_mpi_is_loaded(self):
        script = (
            "import cairn; cairn.solve([[2, -1], [-1, 2]], [1, 1]); print(open('/proc/self/maps').read())"
        )
        maps = subprocess.check_output([sys.executable, "-c", script], text=True)
        self.assertIn("_serial", maps)
        self.assertNotIn("libmpi", maps)


if __name__ == "__main__":
    unittest.main()
