"""profile, calibrate, predict, validate and tune, as a user runs them. No time is compared with a limit."""

from __future__ import annotations

import json
import subprocess
import unittest
from typing import Any

from support import BIN, StudyTest, main


class Commands(StudyTest):
    def cairn(self, words: str, ranks: int = 1, status: int = 0) -> Any:
        """The JSON report, or after a refusal the message."""
        launcher = ["mpiexec", "-n", ranks] if ranks > 1 else []
        report = self.home / "report.json"
        text = self.call(*launcher, BIN / "cairn", *words.split(), "--json", report, status=status)
        return text if status == 2 else json.loads(report.read_text())

    def calibrate(self, device: str, ranks: int = 1, seconds: float = 0.1) -> Any:
        machine = self.cairn(f"calibrate --device {device} --seconds {seconds}", ranks)
        (self.home / "m.json").write_text(json.dumps(machine))
        return machine

    def assert_comparison(self, device: str) -> None:
        report = self.cairn(f"profile --problem laplace -n 9 --compare --device {device}", ranks=2)
        stages = {(row["phase"], row["stage"]): row for row in report["comparison"]}
        for key in (("setup", "rap"), ("setup", "coarsening"), ("solve", "relaxation")):
            self.assertGreater(stages[key]["cpu_seconds"], 0)
            self.assertGreater(stages[key]["copied_seconds"], stages[key]["resident_seconds"])
        halo = stages["solve", "halo"]
        self.assertEqual(halo["copied_seconds"], halo["resident_seconds"])


class Host(Commands):
    def test_a_profile_has_every_stage_with_its_spread_and_bytes(self) -> None:
        report = self.cairn("profile --problem laplace -n 16 --device cpu --precision double", ranks=2)
        rows = {(row["phase"], row["level"], row["stage"]): row for row in report["ledger"]}
        wanted = (
            "strength coarsening interpolation rap relaxation matvec restriction prolongation halo reductions"
        )
        self.assertLessEqual(set(wanted.split()), {stage for _, _, stage in rows})
        for row in rows.values():
            self.assertAlmostEqual(row["least_seconds"] + row["most_seconds"], 2 * row["seconds"], places=9)
        self.assertLessEqual(report["booked_seconds"], report["wall_seconds"])
        # Each product reads an fp64 value and a 32-bit column for each entry, and a few vectors.
        product = rows["solve", 1, "matvec"]["kernel_bytes"] / report["iterations"]
        self.assertTrue(12 < product / report["levels"][1]["nonzeros"] < 20, product)
        self.assertEqual(report["limit"], max(report["seconds_by_limit"], key=report["seconds_by_limit"].get))

    def test_comparing_charges_copies_to_kernels_alone(self) -> None:
        self.assert_comparison("checking")
        self.assertIn("no GPU", self.cairn("profile --problem laplace -n 9 --compare --device cpu", status=2))

    def test_a_profile_of_the_machine_serves_predict_validate_and_solve(self) -> None:
        machine = self.calibrate("cpu", ranks=2)
        self.assertTrue(machine["network_measured"])

        for job, ranks in (("--sizes 56 --repeats 1", 8), ("--sizes 22 --ranks 12 --rows-per-rank 200", 1)):
            report = self.cairn(f"validate --machine m.json --problems laplace {job}", ranks)
            self.assertEqual((report["rehearsed"], report["ranks"]), (True, 12) if ranks == 1 else (False, 8))
            (case,) = report["cases"]
            for figure in ("iterations", "messages_per_cycle", "message_bytes_per_cycle", "collectives"):
                self.assertLess(abs(case[figure]["error"]), 0.2, (job, figure))
        self.assertIn("without mpirun", self.cairn("validate --machine m.json --ranks 8", 2, status=2))

        words = "--problem laplace -n 64"
        forecast = self.cairn(f"predict --machine m.json {words} --ranks 1 100000 --latency-us 1e5")
        real = self.cairn(f"solve --machine m.json --device cpu {words}")
        self.assertLessEqual(abs(forecast["iterations"] - real["iterations"]), 2)
        self.assertAlmostEqual(forecast["peak_host_bytes"] / real["peak_host_bytes"], 1, delta=0.1)
        self.assertEqual(
            (forecast["scales"][1]["rows"], forecast["scales"][1]["limit"]), (64**3 * 10**5, "messages")
        )
        self.assertEqual(real["options"]["rows-per-rank"], "auto")

        self.assertIn("prove nothing", self.cairn("validate --machine m.json --sizes 34", status=2))
        self.assertIn("100000", self.cairn(f"predict --machine m.json {words} --ranks 100001", status=2))
        for option, cause in (("--tol 1", "no solve"), ("--preconditioner none", "amg")):
            self.assertIn(cause, self.cairn(f"predict --machine m.json {words} {option}", status=2))
        for cause, text in {
            "parse error": json.dumps(machine)[:500],
            "did not write it": json.dumps(real),
            "calibrate again": json.dumps({**machine, "profile_format": 2}),
            '"samples"': json.dumps({**machine, "samples": []}),
            '"network"': json.dumps({**machine, "network": {"latency_seconds": 0, "bytes_per_second": 0}}),
        }.items():
            (self.home / "bad.json").write_text(text)
            self.assertIn(cause, self.cairn(f"predict --machine bad.json {words}", status=2))
        self.assertIn("directory", self.cairn(f"predict --machine . {words}", status=2))

    def test_tuning_holds_given_options_and_writes_what_solve_reads(self) -> None:
        words = "--problem cloud -n 10 --device cpu"
        report = self.cairn(f"tune {words} --seconds 1 --sweeps 1 --tol 1e-6 --out t.json", ranks=2)
        self.assertLessEqual(report["best_seconds"], report["start_seconds"])
        self.assertFalse([trial for trial in report["tried"] if "sweeps" in trial["changes"]])
        tuned = json.loads((self.home / "t.json").read_text())
        self.assertEqual(tuned["tol"], "1e-6")
        self.assertLessEqual(
            tuned.items(), self.cairn(f"solve {words} --config t.json", 2)["options"].items()
        )
        self.assertIn("t.json", self.cairn(f"tune {words} --config t.json --out t.json", status=2))
        for outputs in ("--out report.json", "--out missing/t.json"):
            self.assertIn(outputs.split()[1], self.cairn(f"tune {words} {outputs}", status=2))

    def test_tuning_writes_nothing_if_nothing_converges(self) -> None:
        self.cairn("tune --problem laplace -n 12 --seconds 0.2 --max-iterations 1 --out t.json", status=1)
        self.assertFalse((self.home / "t.json").exists())


class Gpu(Commands):
    @classmethod
    def setUpClass(cls) -> None:
        probe = [BIN / "cairn", "solve", "--problem", "laplace", "-n", "2", "--device", "gpu"]
        if subprocess.run(probe, capture_output=True).returncode == 2:
            raise unittest.SkipTest("no GPU")

    def test_comparing_charges_copies_to_kernels_alone(self) -> None:
        self.assert_comparison("gpu")

    def test_device_memory_is_predicted_from_samples_on_the_host(self) -> None:
        machine = self.calibrate("gpu", seconds=5)  # Long enough to get past the smallest samples.
        self.assertGreater(machine["gpu"]["copies"]["bytes_per_second"], 0)
        (case,) = self.cairn("validate --machine m.json --problems laplace --sizes 100 --repeats 1")["cases"]
        self.assertLess(abs(case["peak_bytes"]["error"]), 0.1)


if __name__ == "__main__":
    main()
