"""Whole studies with mpirun and the real program."""

from __future__ import annotations

import json
import os
import shlex
import shutil
from pathlib import Path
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

    def test_a_later_command_keeps_the_earlier_runs_and_forms_no_new_combinations(self) -> None:
        self.study("run", "--sizes 6 --ranks 1 2 --repeats 1")
        self.study("plan", "--sizes 6 --ranks 5000 --repeats 1")
        self.assertIn("Planned 8 runs", self.study("plan", "--sizes 7 --ranks 1 --repeats 1"))
        self.study("run", "--sizes 6 --ranks 3 --repeats 1")
        self.assertEqual([row["rows"] for row in self.rows()], ["216", "432", "648"])
        self.study("run", "--sizes 5 --grids 1x2x1 --repeats 1")
        self.study("report")
        self.assertEqual([row["rows"] for row in self.rows()], ["216", "432", "648", "250"])
        self.assertIn("Nothing to submit", self.study("resume", "--dry-run"))

    def test_a_changed_input_is_refused_until_it_is_restored(self) -> None:
        files = {"a.mtx": TRIDIAGONAL, "c.json": '{"tol": 1e-8}'}
        for name, text in files.items():
            (self.home / name).write_text(text)
        words = "--strong --matrices a.mtx --repeats 1 --ranks {} -- --config=c.json"
        self.study("run", words.format(1))
        for name, text in files.items():
            (self.home / name).write_text(text.replace("-8", "-2").replace("3 3 2", "3 3 9"))
            self.assertIn(f"{name} has changed", self.study("run", words.format(2), status=2))
            self.assertIn(f"{name} has changed", self.study("resume", status=2))
            (self.home / name).write_text(text)
        self.study("run", words.format(2))
        self.assertEqual([row["state"] for row in self.rows()], ["converged"] * 2)

    def test_an_input_that_changes_while_the_job_waits_fails_its_runs(self) -> None:
        (self.home / "c.json").write_text("{}")
        edit = shlex.quote("""echo '{"tol": 0.01}' >c.json""")
        text = self.study(
            "run", f"--sizes 6 --ranks 1 --repeats 1 --prologue {edit} -- --config c.json", status=1
        )
        self.assertIn("c.json has changed since the study was planned", text)
        self.assertEqual(self.rows()[0]["state"], "failed")

    def test_a_full_disk_leaves_every_file_as_it_was(self) -> None:
        self.study("run", "--sizes 6 --ranks 1 --repeats 1")

        def contents() -> dict[Path, bytes]:
            return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

        before = contents()
        for blocks, command, first in (
            (0, "resume", "study.json"),
            (0, "report", "results.csv"),
            (8, "report", ".png"),
        ):
            limited = ("bash", "-c", f'ulimit -f {blocks}; exec "$@"', "-")
            text = self.call(*limited, BIN / "cairn-study", command, self.folder, status=2)
            self.assertIn(f"{first}: File too large", text)
            self.assertEqual(contents(), before)
        self.call("bash", "-c", '"$@" >/dev/full', "-", BIN / "cairn-study", "report", self.folder, status=2)

    def test_a_study_of_format_1_opens_and_grows(self) -> None:
        stored = Path(os.environ["CAIRN_SHARED_DIR"], "stored/format-1/study")
        if not stored.is_dir():
            self.skipTest(f"there is no {stored}")
        shutil.copytree(stored, self.folder, copy_function=shutil.copyfile)
        before = self.rows() + self.rows("profile")
        self.assertEqual(len(before), 4)
        (self.folder / "results.csv").unlink()
        self.study("report")
        self.assertEqual(self.rows() + self.rows("profile"), before)
        self.study("run", "--sizes 6 --ranks 3 --repeats 1")
        self.assertEqual([row["ranks"] for row in self.rows()], ["1", "2", "3"])

    def test_problems_that_are_not_cubes_get_their_own_shape_and_cuts(self) -> None:
        self.study("run", "--problems beam plane --sizes 3 --ranks 2 --topologies slab --repeats 1")
        found = [(row["problem"], row["grid"], int(row["rows"])) for row in self.rows()]
        self.assertEqual(found, [("beam", "1x1x2", 2 * 3 * 12 * 4 * 4), ("plane", "1x2x1", 2 * 3 * 3)])
        self.assert_picture("beam-3.png")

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
