"""Runs cairn-study as a user does, in a folder whose name a shell would choke on."""

from __future__ import annotations

import csv
import os
import shlex
import subprocess
import sys
import tempfile
import unittest
from importlib.util import find_spec
from pathlib import Path

if "CAIRN_LAUNCHER_DIR" in os.environ:
    os.environ["PATH"] = os.environ["CAIRN_LAUNCHER_DIR"] + os.pathsep + os.environ["PATH"]

BIN = Path(os.environ["CAIRN_BIN"])
ROOT = Path(__file__).resolve().parents[2]
AWKWARD = "my study; $(touch injected) `touch injected` 'é\" 100%j #*"
needs_plots = unittest.skipUnless(find_spec("matplotlib"), "matplotlib is not installed")


class StudyTest(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.home = Path(scratch.name).resolve()
        self.folder = self.home / AWKWARD
        self.environment = dict(os.environ)

    def tearDown(self) -> None:
        self.assertEqual(list(self.home.rglob("injected")), [])

    def call(self, *words: object, status: int = 0) -> str:
        done = subprocess.run(
            [str(word) for word in words], cwd=self.home, env=self.environment, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        self.assertNotIn("Traceback", done.stderr)
        return done.stdout + done.stderr

    def stand_in(self, name: str, body: str) -> None:
        folder = self.home / "bin"
        folder.mkdir(exist_ok=True)
        (folder / name).write_text(f"#!/bin/sh\n{body}\n", encoding="utf-8")
        (folder / name).chmod(0o755)
        self.environment["PATH"] = f"{folder}:{os.environ['PATH']}"

    def study(self, command: str, words: str = "", status: int = 0) -> str:
        return self.call(BIN / "cairn-study", command, self.folder, *shlex.split(words), status=status)

    def rows(self, solver: str = "cairn") -> list[dict[str, str]]:
        with (self.folder / "results.csv").open(encoding="utf-8", newline="") as file:
            return [row for row in csv.DictReader(file) if row["solver"] == solver]

    def assert_picture(self, name: str) -> None:
        self.assertEqual((self.folder / name).read_bytes()[:4], b"\x89PNG")


def main() -> None:
    """Ends with CTest's status for a skip if nothing ran."""
    result = unittest.main(exit=False).result
    sys.exit(1 if not result.wasSuccessful() else 77 if len(result.skipped) >= result.testsRun else 0)
