"""Cairn as its users get it, in folders outside the checkout. CTest sets the environment."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
CMAKE = Path(os.environ["CAIRN_CMAKE"])
BUILD = Path(os.environ["CAIRN_BUILD"])
MPIEXEC = (os.environ["CAIRN_MPIEXEC"], "-n", "2")


def call(*command: str | Path, folder: Path, **environment: str) -> str:
    done = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    if done.returncode != 0:
        raise AssertionError(f"{shlex.join(map(str, command))} gave {done.returncode}:\n{done.stdout}")
    return done.stdout


def build(source: Path, folder: Path, **settings: str | Path) -> None:
    folder.mkdir()
    defined = [f"-D{name}={value}" for name, value in settings.items()]
    call(CMAKE, "-C", os.environ["CAIRN_TOOLS"], *defined, source, folder=folder)
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
    call(CMAKE, "--build", ".", "--parallel", jobs, folder=folder)


class Outside(unittest.TestCase):
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(tempfile.mkdtemp(prefix="cairn-"))
        cls.addClassCleanup(shutil.rmtree, cls.folder)

    def require(self, program: str) -> None:
        if shutil.which(program) is None:
            self.skipTest(f"there is no {program}")

    def assert_solves(self, program: Path, **environment: str) -> None:
        self.assertRegex(call(*MPIEXEC, program, folder=self.folder, **environment), r"\d+ iterations")


class Tarball(Outside):
    prefix: Path
    examples: Path

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        packed = cls.folder / "packed"
        cpack = CMAKE.with_name("cpack")
        call(cpack, "--config", BUILD / "CPackConfig.cmake", "-B", packed, folder=cls.folder)
        (tarball,) = packed.glob("*.tar.gz")
        call(CMAKE, "-E", "tar", "xf", tarball, folder=cls.folder)
        cls.prefix = (cls.folder / tarball.name.removesuffix(".tar.gz")).rename(cls.folder / "moved here")
        cls.examples = cls.prefix / "share/cairn/examples"
        shutil.rmtree(packed)

    def test_the_programs_solve(self) -> None:
        for program, arguments, sign in (
            ("cairn", "solve --problem laplace -n 12", "onverged"),
            ("cairn", "bench --cases small:12 --repeats 1", "total ms"),
            ("amg2006", "-laplace -P 2 1 1 -n 10 10 10", "Final Relative Residual Norm"),
            ("amg2023", "-P 2 1 1 -n 10 10 10", "Final Relative Residual Norm"),
        ):
            with self.subTest(program=program, arguments=arguments):
                path = self.prefix / "bin" / program
                self.assertIn(sign, call(*MPIEXEC, path, *arguments.split(), folder=self.folder))

    def test_the_examples_build_and_pass(self) -> None:
        folder = self.folder / "examples"
        build(self.examples, folder, CMAKE_PREFIX_PATH=self.prefix)
        report = call(CMAKE.with_name("ctest"), "--output-on-failure", folder=folder)
        print(report)
        expected = ["poisson", "heat"] + ["hypre_swap"] * int(os.environ["CAIRN_HYPRE"])
        expected += ["petsc_linked"] * int(os.environ["CAIRN_PETSC"])
        for name in expected:
            self.assertRegex(report, rf"{name} \.+ +Passed")

    def test_a_project_needs_only_c(self) -> None:
        self.check_one_language("C", self.examples / "poisson.c", "cairn")

    def test_a_project_needs_only_fortran(self) -> None:
        self.require("gfortran")
        self.check_one_language("Fortran", self.examples / "fortran_caller.f90", "fortran")

    def test_fortran_can_call_c_through_a_module_of_its_own(self) -> None:
        self.require("gfortran")
        self.check_one_language("Fortran", HERE / "one_language/iso_c_binding.f90", "cairn")

    def check_one_language(self, language: str, source: Path, part: str) -> None:
        folder = self.folder / f"{language}-{part}"
        settings = {"LANGUAGE": language, "SOURCE": source, "PART": part}
        build(HERE / "one_language", folder, CMAKE_PREFIX_PATH=self.prefix, **settings)
        self.assert_solves(folder / "caller")

    def test_pkg_config_gives_the_flags(self) -> None:
        self.require("pkg-config")
        (package,) = self.prefix.rglob("cairn.pc")
        flags = call(
            "pkg-config",
            "--cflags",
            "--libs",
            "cairn",
            folder=self.folder,
            PKG_CONFIG_PATH=str(package.parent),
        )
        source = self.examples / "poisson.c"
        strict = ("-std=c99", "-pedantic-errors", f"-Wl,-rpath,{package.parents[1]}")
        call(
            os.environ["CAIRN_MPICC"],
            source,
            "-o",
            "poisson",
            *strict,
            *shlex.split(flags),
            folder=self.folder,
        )
        self.assert_solves(self.folder / "poisson")

    def test_nothing_leads_back_to_the_checkout(self) -> None:
        texts = [*self.prefix.rglob("*.cmake"), *self.prefix.rglob("*.pc")]
        self.assertGreater(len(texts), 3)
        binaries = [self.prefix / "bin/cairn", *self.prefix.rglob("*.so")]
        needs = {path: call("ldd", path, folder=self.folder) for path in binaries}
        for path, text in (needs | {path: path.read_text() for path in texts}).items():
            for place in (f"{ROOT}/", f"{BUILD}/", "not found\n"):
                self.assertNotIn(place, text, path)

    def test_the_library_does_not_need_hypre(self) -> None:
        (library,) = self.prefix.rglob("libcairn.so")
        self.assertNotIn("HYPRE", call("ldd", library, folder=self.folder))


class FetchContent(Outside):
    def test_a_project_builds_cairn_from_git_and_solves(self) -> None:
        self.require("git")
        # A repository made from the files as they are, committed or not.
        repository = self.folder / "cairn"
        for part in ("amg", "cmake", "coarsen", "interp", "linalg", "relax"):
            shutil.copytree(ROOT / part, repository / part)
        shutil.copy(ROOT / "CMakeLists.txt", repository)
        author = "-c user.name=test -c user.email=test@example.org -c commit.gpgsign=false"
        for arguments in ("init --initial-branch main", "add .", f"{author} commit --message Cairn"):
            call("git", *arguments.split(), folder=repository)

        folder = self.folder / "caller"
        build(
            HERE / "fetch_content",
            folder,
            URL=repository.as_uri(),
            SOURCE=ROOT / "drivers/examples/poisson.c",
            CAIRN_CUDA="OFF",
            CMAKE_BUILD_TYPE="None",
            CMAKE_DISABLE_FIND_PACKAGE_HYPRE="ON",
            CMAKE_DISABLE_FIND_PACKAGE_CairnPETSc="ON",
        )
        self.assert_solves(folder / "caller")


if __name__ == "__main__":
    unittest.main()
