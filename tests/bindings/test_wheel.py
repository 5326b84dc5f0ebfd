"""pip builds one wheel from a git URL, and the package's tests pass in a new virtual environment."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def call(*command, folder):
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode not in (0, 77):
        raise AssertionError(f"{command} gave {done.returncode}:\n{done.stdout}")
    return done


class Wheel(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp(prefix="cairn-"))
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        cls.python = cls.folder / "venv/bin/python"
        pip = (cls.python, "-m", "pip")
        try:
            call("git", "--version", folder=cls.folder)
            call(sys.executable, "-m", "venv", "venv", folder=cls.folder)
            call(*pip, "install", "--retries=1", "mpi4py", folder=cls.folder)
        except (AssertionError, OSError) as error:
            print(f"skipped: this needs git, venv and a package index: {error}")
            sys.exit(77)

        # A repository made from the files as they are, committed or not.
        repository = cls.folder / "source"
        shutil.copytree(
            ROOT,
            repository,
            ignore=lambda at, names: [
                name for name in names if Path(at) == ROOT and name.startswith(("build", "."))
            ],
        )
        author = "-c user.name=test -c user.email=test@example.org -c commit.gpgsign=false"
        for arguments in ("init", "add .", f"{author} commit --message Cairn"):
            call("git", *arguments.split(), folder=repository)

        # Without CUDA or optimisation, the build takes a fraction of the time.
        settings = [
            "cmake.define.CAIRN_CUDA=OFF",
            "cmake.build-type=None",
            f"cmake.args=-C{os.environ['CAIRN_TOOLS']}",
        ]
        settings = [f"--config-settings={setting}" for setting in settings]
        call(*pip, "wheel", "--no-deps", *settings, f"git+{repository.as_uri()}", folder=cls.folder)
        shutil.rmtree(repository)
        (wheel,) = cls.folder.glob("cairn_amg-*.whl")
        call(*pip, "install", wheel, folder=cls.folder)

    def test_one_process(self):
        self.assertEqual(call(self.python, "-B", HERE / "test_python.py", folder=self.folder).returncode, 0)

    def test_three_ranks(self):
        launch = (os.environ["CAIRN_MPIEXEC"], "-n", "3")
        self.assertEqual(
            call(*launch, self.python, "-B", HERE / "test_python_ranks.py", folder=self.folder).returncode, 0
        )

    def test_the_example(self):
        self.assertIn(
            "iterations",
            call(self.python, ROOT / "drivers/examples/scipy_solve.py", folder=self.folder).stdout,
        )

    def test_it_brings_its_types_and_needs_only_the_compilers_libraries(self):
        (package,) = self.folder.glob("venv/lib/*/site-packages/cairn")
        self.assertTrue((package / "py.typed").exists() and (package / "_serial.pyi").exists())
        (module,) = package.glob("_serial.*.so")
        for line in call("ldd", module, folder=self.folder).stdout.splitlines():
            if "=>" in line and "site-packages/cairn/" not in line:
                self.assertRegex(line, r"^\slib(c|m|dl|rt|pthread|gcc_s|g?omp|stdc\+\+)\.so")


if __name__ == "__main__":
    unittest.main()
