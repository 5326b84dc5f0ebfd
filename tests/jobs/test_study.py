"""Whole studies with mpirun and the real program."""

from __future__ import annotations

import json
import shlex
from statistics import harmonic_mean

from support import AWKWARD, BIN, StudyTest, main, needs_plots

TRIDIAGONAL = "%%MatrixMarket matrix coordinate real symmetric\n3 3 5\n1 1 2\n2 1 -1\n2 2 2\n3 2 -1\n3 3 2\n"


@needs_plots
class LocalStudy(StudyTest):
    def finished_files(self) -> dict[str, tuple[int, bytes]]:
        return {
            path.name: (path.stat().st_mtime_ns, path.read_bytes()) for path in self.folder.glob("runs/*")
        }

    def assert_efficiency(self, speedup_wanted: int) -> None:
        total = {n: [float(r["total_seconds"]) for r in self.rows() if r["ranks"] == n] for n in "12"}
        found = [float(r["efficiency"]) for r in self.rows() if r["ranks"] == "2"]
        self.assertEqual(len(found), len(total["2"]))
        for efficiency, seconds in zip(found, total["2"]):
            self.assertAlmostEqual(efficiency, harmonic_mean(total["1"]) / seconds / speedup_wanted)

    def test_a_weak_study_grows_without_touching_finished_runs(self) -> None:
        self.study("run", "--sizes 10 --ranks 1 --repeats 2")
        before = self.finished_files()
        self.study("run", "--sizes 10 --ranks 1 2 --repeats 2")
        self.assertLess(before.items(), self.finished_files().items())
        self.assertEqual([row["rows"] for row in self.rows()], ["1000", "1000", "2000", "2000"])
        self.assert_efficiency(1)
        self.assertTrue(0 < float(self.rows("profile")[1]["communication_share"]) < 1)
        self.assert_picture("laplace-10x10x10.png")
        self.assertIn("other solver options", self.study("run", "--ranks 1 -- --tol 1e-3", status=2))

    def test_a_strong_study_of_a_file_with_an_awkward_name(self) -> None:
        name = f"=1+1 $x^$ {AWKWARD}.mtx"
        (self.home / name).write_text(TRIDIAGONAL)
        self.study("run", f"--strong --ranks 1 2 --repeats 1 --matrices {shlex.quote(name)}")
        self.assertEqual([(row["problem"], row["rows"]) for row in self.rows()], [(f"'{name}", "3")] * 2)
        self.assert_efficiency(2)
        self.assertEqual(len(list(self.folder.glob("*.png"))), 1)

    def test_failed_runs_are_tried_again_and_unconverged_ones_are_not(self) -> None:
        self.study("run", "--sizes 12 --ranks 1 --repeats 1 -- --config options.json", status=1)
        self.assertEqual(self.rows()[0]["state"], "failed")
        self.assertIn("options.json", self.rows()[0]["note"])

        (self.home / "options.json").write_text(json.dumps({"max-iterations": 1}))
        self.study("resume", status=1)
        row = self.rows()[0]
        self.assertEqual((row["state"], row["iterations"], row["efficiency"]), ("unconverged", "1", ""))
        self.assertIn("Nothing to submit", self.study("resume", "--dry-run"))

        next(self.folder.glob("runs/*-cairn-1.status")).unlink()  # As when a job meets its time limit.
        self.assertIn("1 unfinished", self.study("report", status=1))
        self.assertEqual(self.study("resume", "--dry-run").count("\nattempt '"), 1)

    def test_a_launcher_that_starts_the_wrong_number_of_ranks_is_found_out(self) -> None:
        text = self.study("run", "--sizes 6 --ranks 2 --repeats 1 --launcher 'mpirun -np 1'", status=1)
        self.assertIn("ran on 1 ranks, not 2", text)

    def test_hypre_runs_beside_cairn(self) -> None:
        if "hypre" not in self.call(BIN / "cairn", "--version"):
            self.skipTest("built without hypre")
        self.study("run", "--sizes 10 --ranks 2 --repeats 1 --hypre")
        (row,) = self.rows("hypre")
        self.assertEqual((row["state"], row["rows"]), ("converged", "2000"))
        self.assertLessEqual(float(row["relative_residual"]), 1e-8)

    def test_a_prediction_is_reported_as_modelled(self) -> None:
        self.call(BIN / "cairn", "calibrate", "--seconds", "0.1", "--json", "m.json")
        self.study("plan", "--sizes 40 --ranks 1 3")
        self.study("report", "--machine m.json --model-to 16", status=1)
        found = [(int(row["ranks"]), int(row["rows"]), row["state"]) for row in self.rows("model")]
        self.assertEqual(found, [(ranks, ranks * 40**3, "modelled") for ranks in (1, 3, 6, 12, 16)])
        self.assert_picture("laplace-40x40x40.png")


if __name__ == "__main__":
    main()
