"""cairn rehearse and cairn transports, as a user runs them."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CAIRN = str(Path(os.environ["CAIRN_BIN"]) / "cairn")


def cairn(*arguments, ranks=0):
    launcher = [os.environ["CAIRN_MPIEXEC"], "-n", str(ranks)] if ranks else []
    return subprocess.run(
        [*launcher, CAIRN, *map(str, arguments)], capture_output=True, text=True, timeout=400
    )


class Commands(unittest.TestCase):
    device = "cpu"

    def report(self, *arguments, ranks=0):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "report.json"
            done = cairn(*arguments, "--device", self.device, "--json", path, ranks=ranks)
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
            return json.loads(path.read_text()), done.stdout

    def test_a_rehearsal_solves_as_the_job_under_mpi_does(self):
        problem = ["--problem", "cloud", "-n", 12, "--rows-per-rank", 100]
        rehearsed, text = self.report("rehearse", "--ranks", 3, *problem)
        real, _ = self.report("solve", "--benchmark", *problem, ranks=3)
        for key in ("iterations", "relative_residual", "ranks"):
            self.assertEqual(rehearsed[key], real[key])
        self.assertIs(rehearsed["rehearsed"], True)
        self.assertIn("lower bound", text)
        self.assertEqual({one["rank"] for one in rehearsed["rehearsed_ranks"]}, {0, 1})
        slowest = max(one["setup_seconds"] + one["solve_seconds"] for one in rehearsed["rehearsed_ranks"])
        self.assertEqual(rehearsed["setup_seconds"] + rehearsed["solve_seconds"], slowest)
        alone = rehearsed["one_rank"]["setup_seconds"] + rehearsed["one_rank"]["solve_seconds"]
        self.assertAlmostEqual(rehearsed["efficiency"], alone / slowest)


class Host(Commands):
    def test_27_ranks_need_few_collectives_and_pay_the_network_for_each(self):
        report, _ = self.report(
            "rehearse", "--ranks", 27, "--problem", "laplace", "-n", 14, "--latency-us", 300
        )
        ranks = {one["rank"]: one for one in report["rehearsed_ranks"]}
        self.assertEqual(set(ranks), {0, 13})
        self.assertLessEqual(ranks[0]["setup_collectives"], 120)
        self.assertGreater(ranks[0]["setup_seconds"], 300e-6 * ranks[0]["setup_collectives"])

    def test_a_fault_in_one_ranks_rows_gives_one_message(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "A.mtx"
            entries = "".join(f"{i} {i} {0 if i == 190 else 2}\n" for i in range(1, 201))
            path.write_text("%%MatrixMarket matrix coordinate real general\n200 200 200\n" + entries)
            done = cairn("rehearse", "--ranks", 3, "--matrix", path, "--device", "cpu")
        self.assertEqual(done.returncode, 2)
        self.assertEqual(done.stderr.count("error:"), 1)
        self.assertIn("diagonal", done.stderr)

    def test_what_cannot_be_rehearsed_is_refused(self):
        problem = ["--problem", "laplace", "-n", 4]
        for arguments, ranks, cause in (
            (["--ranks", 2], 2, "without mpirun"),
            (["--ranks", 0], 0, "--ranks"),
            (["--ranks", 2, "--network-gb-s", 0], 0, "--network-gb-s"),
            (["--ranks", 2, "--transport", "peer"], 0, "peer"),
        ):
            done = cairn("rehearse", *problem, *arguments, ranks=ranks)
            self.assertEqual(done.returncode, 2)
            self.assertIn(cause, done.stderr)

    def test_all_three_transports_are_right_on_the_emulated_device(self):
        done = cairn("transports", "-n", 3, "--device", "checking", "--gpu-aware-mpi", "on", ranks=2)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertEqual(done.stdout.count("converged, same bits"), 3)


class Gpu(Commands):
    device = "gpu"

    def test_every_transport_that_can_be_used_is_right(self):
        done = cairn("transports", "-n", 32, "--device", "gpu", ranks=2)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertIn("converged, same bits", done.stdout)


if __name__ == "__main__":
    if (
        "Gpu" in sys.argv
        and cairn("solve", "--problem", "laplace", "-n", 2, "--device", "gpu").returncode != 0
    ):
        sys.exit(77)
    unittest.main()
