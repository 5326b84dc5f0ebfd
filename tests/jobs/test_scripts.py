"""Batch scripts and submission, with stand-ins for the schedulers' commands."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import unittest

from support import AWKWARD, BIN, ROOT, StudyTest, main

# The command that submits and what it prints; the one that lists jobs, with that job and with none.
DIALOGUES = {
    "slurm": ("sbatch", "echo '4711;alpha'", "squeue", "echo 4711", "echo 47110"),
    "pbs": ("qsub", "echo 4711.pbs-1", "qselect", "echo 12.pbs-1 4711.pbs-1.example", "true"),
    "lsf": (
        "bsub",
        "echo 'Job <4711> is submitted to default queue <normal>.'",
        "bjobs",
        r"printf 'JOBID USER STAT\n4711 me PEND\n'",
        "echo 'No unfinished job found' >&2; exit 255",
    ),
    "flux": ("flux-batch", "echo ƒM7Zq9AKHno", "flux-jobs", "echo fM7Zq9AKHno", "true"),
}


class Scripts(StudyTest):
    def script(self, words: str, status: int = 0) -> list[str]:
        return self.call(BIN / "cairn-study", "script", *shlex.split(words), status=status).splitlines()

    def test_the_ready_scripts_are_what_the_templates_give(self) -> None:
        self.call(ROOT / "jobs/ready/regenerate.sh", BIN / "cairn-study", self.home)
        fresh = {path.name: path.read_text() for path in self.home.glob("*.sh")}
        self.assertEqual(len(fresh), 5)
        self.assertEqual(fresh, {name: (ROOT / "jobs/ready" / name).read_text() for name in fresh})

    def test_nodes_hold_the_ranks_and_no_more_gpus_than_ranks(self) -> None:
        for ranks, chunks in (
            (1, "1:ncpus=2:mpiprocs=1"),
            (6, "2:ncpus=6:mpiprocs=3"),
            (27, "7:ncpus=8:mpiprocs=4"),
        ):
            lines = self.script(f"--scheduler pbs --gpus-per-node 4 --threads 2 --ranks {ranks} -- solve")
            self.assertIn(f"#PBS -l select={chunks}:ompthreads=2:ngpus={chunks[-1]}", lines)

    def test_ranks_may_share_gpus(self) -> None:
        lines = self.script("--scheduler slurm --gpus-per-node 2 --ranks-per-node 8 --ranks 16 -- solve")
        self.assertLessEqual({"#SBATCH --nodes=2", "#SBATCH --gpus-per-node=2"}, set(lines))

    def test_only_what_is_asked_for_becomes_a_directive(self) -> None:
        lines = self.script(
            "--scheduler lsf --ranks 2 --minutes 90 --queue big --share-nodes --directive='-m rack1' -- solve"
        )
        self.assertEqual(
            [line.removeprefix("#BSUB ") for line in lines if line.startswith("#BSUB")][2:],
            ["-n 2", '-R "span[ptile=2] affinity[core(1)]"', "-W 01:30", "-q big", "-m rack1"],
        )

    def test_a_slurm_job_asks_for_its_nodes_memory_unless_it_shares_them_or_names_an_amount(self) -> None:
        for words, wanted in {
            "": ["--mem=0"],
            "--share-nodes": [],
            "--directive=--mem-per-cpu=2G": ["--mem-per-cpu=2G"],
        }.items():
            lines = self.script(f"--scheduler slurm --ranks 2 {words} -- solve")
            self.assertEqual([line.removeprefix("#SBATCH ") for line in lines if "--mem" in line], wanted)

    @unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "there is only one core")
    def test_a_rank_with_threads_is_not_bound_to_one_core(self) -> None:
        self.environment = {name: value for name, value in self.environment.items() if "_MCA_" not in name}
        lines = self.script("--scheduler lsf --ranks 1 --threads 2 --cairn env -- -u OMP_NUM_THREADS nproc")
        self.assertEqual(int(self.call("bash", "-c", "\n".join(lines))), len(os.sched_getaffinity(0)))

    def test_words_reach_the_program_unchanged(self) -> None:
        words = [AWKWARD, "@ranks", "{ranks}", "", "\\"]
        lines = self.script(
            f"--ranks 3 --launcher \"printf '%s\\n' {{ranks}}\" --cairn c -- {shlex.join(words)}"
        )
        self.assertEqual(self.call("bash", "-c", "\n".join(lines)).splitlines(), ["3", "c", *words])

    @unittest.skipUnless(shutil.which("shellcheck"), "shellcheck is not installed")
    def test_a_studys_scripts_pass_shellcheck(self) -> None:
        self.folder = self.home / "a study"
        for scheduler in (*DIALOGUES, "local"):
            text = self.study("run", f"--scheduler {scheduler} --ranks 6 --gpus-per-node 4 --dry-run")
            self.assertIn("-n 64 64 64 --device gpu", text)
            (self.home / "job.sh").write_text(text)
            self.call("shellcheck", "job.sh")
        self.assertFalse(self.folder.exists(), "a dry run writes nothing")

    def test_a_study_offers_every_problem_that_cairn_has(self) -> None:
        def offered(*command: object) -> set[str]:
            choices = re.search(r"--problems? +\{?([\w,|]*laplace[\w,|]*)", self.call(*command, "--help"))
            return set(re.findall(r"\w+", choices[1]))

        self.assertEqual(offered(BIN / "cairn-study", "run"), offered(BIN / "cairn", "solve"))

    def test_topologies_become_rank_grids(self) -> None:
        text = self.study(
            "run", "--strong --sizes 8x9x10 --ranks 12 --topologies pencil slab --grids 6x2x1 --dry-run"
        )
        for grid in ("1 3 4", "1 1 12", "6 2 1"):
            self.assertEqual(text.count(f"solve --benchmark --problem laplace --size 8 9 10 -P {grid}\n"), 3)

    def test_queued_runs_are_not_submitted_again_but_lost_ones_are(self) -> None:
        self.stand_in("flux", 'exec "flux-$1"')
        for scheduler, (submit, receipt, lister, with_job, without) in DIALOGUES.items():
            with self.subTest(scheduler):
                self.folder = self.home / scheduler
                self.stand_in(submit, f"cat >received; {receipt}")
                self.stand_in(lister, with_job)
                self.study("run", f"--scheduler {scheduler} --ranks 2 --no-wait")
                job = self.folder / "jobs/001-ranks-2"
                self.assertEqual((job / "received").read_text(), (job / "job.sh").read_text())
                self.assertIn("Nothing to submit", self.study("resume", "--no-wait"))
                self.stand_in(lister, without)
                self.assertEqual(self.study("resume", "--dry-run").count("\nattempt /"), 4)
                self.stand_in(lister, "echo 'cannot reach the server' >&2; exit 1")
                self.assertIn("cannot reach the server", self.study("resume", status=2))

    def test_a_refused_job_shows_the_schedulers_reason(self) -> None:
        self.stand_in("qsub", "echo 'Unknown queue' >&2; exit 1")
        self.assertIn("qsub failed: Unknown queue", self.study("run", "--scheduler pbs --ranks 1", status=2))

    def test_bad_input_is_refused_before_anything_is_written(self) -> None:
        for words, cause in {
            "": "--ranks",
            "--ranks 0": "above 0",
            "--ranks 1 --sizes 8x8": "64x64x32",
            "--problems plane --grids 1x1x2": "two dimensions",
            "--grids 4": "2x2x1",
            "--ranks 1 --account 'a b'": "only letters",
            "--ranks 1 --launcher 'mpirun {np}'": "{ranks}",
            "--ranks 1 --strong --matrices absent.mtx": "absent.mtx",
            "--ranks 1 --cairn absent": "no program absent",
            "--ranks 1 --model-to 8": "--machine",
            "--ranks 1 -- --json x": "sets --json itself",
            "--ranks 1 -- --config 'a\n#BSUB -q other'": "line break",
        }.items():
            with self.subTest(words):
                self.assertIn(cause, self.study("run", words, status=2))
                self.assertFalse(self.folder.exists())
        self.assertIn("holds no study", self.study("resume", status=2))


if __name__ == "__main__":
    main()
