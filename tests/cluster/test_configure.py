"""Configuring with the real CMake, among the tools that clusters have."""

from __future__ import annotations

import os
import shlex
import shutil
import unittest
from pathlib import Path

from support import ROOT, StudyTest, main

CMAKE = os.environ["CAIRN_CMAKE"]
MPICXX = os.environ["CAIRN_MPICXX"]
needs_nvcc = unittest.skipUnless(shutil.which("nvcc"), "there is no nvcc")


class Configure(StudyTest):
    def setUp(self) -> None:
        super().setUp()
        for name in ("CAIRN_CMAKE_ARGS", "CUDACXX", "HYPRE_ROOT"):
            self.environment.pop(name, None)

    def configure(self, *settings: str, status: int = 0) -> str:
        """The library alone, for the CPU. Returns CMake's output, without the line breaks that it adds."""
        alone = ("CAIRN_CUDA=OFF", "CAIRN_TESTS=OFF", "CAIRN_PROGRAMS=OFF", f"MPI_CXX_COMPILER={MPICXX}")
        defined = (f"-D{setting}" for setting in (*alone, *settings))
        return " ".join(self.call(CMAKE, "-S", ROOT, "-B", "build", *defined, status=status).split())

    @needs_nvcc
    def test_run_stops_at_an_nvcc_that_fails(self) -> None:
        clone = self.home / "clone"
        shutil.copytree(ROOT / "cmake", clone / "cmake")
        for name in ("run", "CMakeLists.txt"):
            shutil.copy(ROOT / name, clone)
        self.stand_in("new-g++", 'exec g++ -U__GNUC__ -D__GNUC__=99 "$@"')
        self.stand_in("apt-get", "touch installed")
        for setting, cause in (
            ("CUDAARCHS=20", "Unsupported gpu architecture"),
            ("CUDAHOSTCXX=new-g++", "unsupported GNU version"),
        ):
            text = self.call("env", setting, clone / "run", status=2)
            self.assertIn(cause, " ".join(text.split()))
            self.assertIn("CAIRN_CMAKE_ARGS=-DCAIRN_CUDA=OFF", text)
        self.assertFalse((self.home / "installed").exists())

    def test_all_missing_packages_are_named_with_ways_that_need_no_root(self) -> None:
        absent = (f"CMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("fmt", "nlohmann_json"))
        text = self.configure(*absent, status=1)
        self.assertIn("spack load fmt nlohmann-json With", text)
        self.assertIn("-c conda-forge fmt nlohmann_json &&", text)

    @unittest.skipUnless(shutil.which("g++"), "there is no g++")
    def test_an_old_compiler_is_refused_by_name(self) -> None:
        self.stand_in("old-g++", 'exec g++ -U__GNUC__ -D__GNUC__=8 "$@"')
        self.assertRegex(self.configure("CMAKE_CXX_COMPILER=old-g++", status=1), "needs GCC 11 .* is GNU 8")

    def test_a_hypre_for_another_mpi_is_left_out_or_refused(self) -> None:
        prefix = self.home / "hypre"
        for part in ("include", "lib"):
            (prefix / part).mkdir(parents=True)
        (prefix / "include/HYPRE_config.h").write_text('\n#define HYPRE_RELEASE_VERSION "3.1.0"\n')
        empty = ("cc", "-shared", "-x", "c", os.devnull, "-x", "none", "-Wl,--no-as-needed")
        self.call(*empty, "-o", "libmpi.so.99")
        self.call(*empty, "libmpi.so.99", "-o", prefix / "lib/libHYPRE.so")
        self.assertRegex(
            self.configure(f"CMAKE_PREFIX_PATH={prefix}"), "hypre is left out, .* loads libmpi.so.99"
        )
        self.assertIn("built for another MPI", self.configure(f"HYPRE_ROOT={prefix}", status=1))

    @needs_nvcc
    def test_nvcc_works_with_a_wrapper_that_adds_link_time_optimisation(self) -> None:
        real, flags = shlex.quote(MPICXX), "-flto=auto -ffat-lto-objects"
        asked = f'-show*|-*-info) shown=$({real} "$1") && echo "$shown {flags}"'
        self.stand_in("CC", f'case $1 in {asked};; *) exec {real} {flags} "$@";; esac')
        for role in ("CMAKE_CXX_COMPILER", "MPI_CXX_COMPILER"):
            with self.subTest(role):
                settings = (f"-D{role}={self.home}/bin/CC", "-DCMAKE_CUDA_ARCHITECTURES=80-real")
                self.call(CMAKE, "-S", Path(__file__).with_name("wrapped"), "-B", role, *settings)
                self.call(CMAKE, "--build", role)


if __name__ == "__main__":
    main()
