"""What ./run and ./check install, in a copy with stand-ins for CMake and the package tools."""

from __future__ import annotations

import shutil

from support import ROOT, StudyTest, main


class Bootstrap(StudyTest):
    def prepare(self, cmake: str, apt_get: str) -> None:
        """All packages but fmt and hypre count as installed. Each tool logs its arguments."""
        (self.folder / "cmake").mkdir(parents=True)
        for name in ("run", "check", "cmake/bootstrap.sh"):
            shutil.copy(ROOT / name, self.folder / name)
        self.environment.pop("CAIRN_CMAKE_ARGS", None)
        self.stand_in("dpkg-query", 'case "$*" in *libfmt-dev|*libhypre-dev) exit 1;; esac; printf installed')
        self.stand_in("sudo", '[ "$1" = -n ] || exec "$@"')
        for name, body in {"cmake": cmake, "apt-get": apt_get, "ctest": "true"}.items():
            self.stand_in(name, f'echo "{name} $*" >>calls; {body}')

    def calls(self, tool: str) -> list[str]:
        return [line for line in (self.home / "calls").read_text().splitlines() if line.startswith(tool)]

    def test_nothing_is_installed_where_cmake_finds_everything(self) -> None:
        self.prepare(cmake="true", apt_get="true")
        self.call(self.folder / "check", "-L", "gpu")
        self.assertEqual(self.calls("apt-get"), [])
        self.assertTrue(self.calls("ctest")[0].endswith(" -L gpu"))

    def test_only_missing_packages_are_installed_and_an_optional_one_may_fail(self) -> None:
        self.prepare(cmake="test -e fmt", apt_get='case "$*" in *libfmt-dev) touch fmt;; *) exit 100;; esac')
        self.assertIn("going on without", self.call(self.folder / "check"))
        installed = [line.split("recommends ")[1] for line in self.calls("apt-get install")]
        self.assertEqual(installed, ["libfmt-dev", "libhypre-dev"])

    def test_a_failure_shows_cmakes_reason_and_the_packages(self) -> None:
        self.prepare(cmake="echo 'Could NOT find MPI'; exit 1", apt_get="exit 100")
        text = self.call(self.folder / "run", status=2)
        self.assertIn("Could NOT find MPI", text)
        self.assertIn("libopenmpi-dev", text)


if __name__ == "__main__":
    main()
