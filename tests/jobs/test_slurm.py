"""Studies and scripts under a real Slurm."""

from __future__ import annotations

from contextlib import ExitStack

from one_node_slurm import one_node_slurm
from support import BIN, StudyTest, main, needs_plots


class Slurm(StudyTest):
    @classmethod
    def setUpClass(cls) -> None:
        stack = ExitStack()
        cls.addClassCleanup(stack.close)
        cls.cluster = stack.enter_context(one_node_slurm())

    def setUp(self) -> None:
        super().setUp()
        self.environment = dict(self.cluster)

    @needs_plots
    def test_a_study_yields_its_csv_and_plot(self) -> None:
        self.study("run", "--scheduler slurm --queue all --sizes 10 --ranks 1 2 --repeats 1")
        found = [(row["ranks"], row["rows"], row["state"]) for row in self.rows()]
        self.assertEqual(found, [("1", "1000", "converged"), ("2", "2000", "converged")])
        self.assert_picture("laplace-10x10x10.png")
        self.assertIn("Nothing to submit", self.study("resume", "--dry-run"))

    @needs_plots
    def test_a_job_that_ends_early_leaves_its_log(self) -> None:
        self.folder = self.home / r"back\slash %j"
        text = self.study("run", "--scheduler slurm --ranks 1 --prologue 'echo no module; exit 1'", status=1)
        self.assertIn("4 pending", text)
        self.assertEqual((self.folder / "jobs/001-ranks-1/job.log").read_text(), "no module\n")

    def test_a_held_job_is_left_alone_and_a_cancelled_one_is_submitted_again(self) -> None:
        self.study("run", "--scheduler slurm --ranks 2 --directive=--hold --no-wait")
        self.assertIn("Nothing to submit", self.study("resume", "--no-wait"))
        self.call("scancel", "--name=cairn-2")
        self.assertIn("Submitted job", self.study("resume", "--no-wait"))
        self.call("scancel", "--name=cairn-2")

    def test_every_rank_sees_all_of_its_nodes_gpus(self) -> None:
        options = ["--scheduler", "slurm", "--ranks", "2", "--gpus-per-node", "2", "--threads", "2"]
        probe = ["--cairn", "sh", "--", "-c", "echo $SLURM_LOCALID $CUDA_VISIBLE_DEVICES $OMP_NUM_THREADS"]
        (self.home / "job.sh").write_text(self.call(BIN / "cairn-study", "script", *options, *probe))
        self.call("sbatch", "--wait", "job.sh")
        (log,) = self.home.glob("cairn-*.log")
        self.assertEqual(sorted(log.read_text().splitlines()), ["0 0,1 2", "1 0,1 2"])

    def test_a_job_gets_all_of_its_nodes_memory(self) -> None:
        options = ["--scheduler", "slurm", "--ranks", "1", "--cairn", "scontrol", "--", "show", "node"]
        (self.home / "job.sh").write_text(self.call(BIN / "cairn-study", "script", *options))
        self.call("sbatch", "--wait", "job.sh")
        (log,) = self.home.glob("cairn-*.log")
        self.assertIn("RealMemory=4000 AllocMem=4000", log.read_text())


if __name__ == "__main__":
    main()
