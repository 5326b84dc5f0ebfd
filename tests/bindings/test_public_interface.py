"""The shared library exports what the installed headers declare, and the bindings need nothing else."""

import os
import re
import subprocess
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HEADERS = ROOT / "amg/api/include/cairn"


def exported():
    command = [
        os.environ["CAIRN_NM"],
        "--dynamic",
        "--defined-only",
        "--demangle",
        os.environ["CAIRN_LIBRARY"],
    ]
    symbols = [line.split(maxsplit=2)[2] for line in subprocess.check_output(command, text=True).splitlines()]
    return {re.split(r"[(\[]", symbol)[0] for symbol in symbols if not symbol.endswith(" for cairn::Error")}


def declared():
    """The functions that the headers declare and do not define. Members are indented, and others are not."""
    names = set()
    for header in HEADERS.iterdir():
        text = re.sub(r"/\*.*?\*/|//[^\n]*", "", header.read_text(), flags=re.DOTALL)
        namespace = "cairn::" if header.suffix == ".hpp" else ""
        scope = ""
        for match in re.finditer(
            r"^(?:class|struct) (\w+) \{|^( *)\w[^\n;{(]*?\([^;{}]*(?:\{\}[^;{}]*)*;|^ *~", text, re.MULTILINE
        ):
            function = re.search(r"(operator=|\w+)\(", match[0])
            if match[1]:
                scope = match[1]
            elif match[0].endswith("~"):
                names.add(f"cairn::{scope}::~{scope}")
            elif function and not re.search(r"= default|\) :|return |typedef ", match[0]):
                names.add(namespace + (f"{scope}::" if match[2] else "") + function[1])
    return names


class PublicInterface(unittest.TestCase):
    def test_the_library_exports_exactly_what_the_headers_declare(self):
        self.assertLessEqual({"cairn_solve", "cairn::Solver::solve", "cairn::build_info"}, declared())
        # An unoptimised build also exports the members that the compiler writes.
        implicit = {f"cairn::Options::{name}" for name in ("Options", "~Options", "operator=")}
        self.assertEqual(exported() - implicit, declared())

    def test_the_bindings_include_no_internal_header(self):
        sources = [
            path for path in (ROOT / "amg/bindings").rglob("*") if path.suffix in {".cpp", ".hpp", ".h"}
        ]
        self.assertTrue(sources)
        for source in sources:
            for name in re.findall(r'#include ["<](.+?)[">]', source.read_text()):
                self.assertFalse((ROOT / name).is_file() or ".." in name, f"{source} includes {name}")

    def test_the_stand_in_for_mpi_has_every_name_that_the_library_uses(self):
        def names(paths):
            code = re.sub(r'"[^"\n]*"|//[^\n]*', "", "".join(path.read_text() for path in paths))
            return set(re.findall(r"\bMPI_\w+", code))

        layers = ("linalg", "coarsen", "relax", "interp", "amg/methods", "amg/solver", "amg/api")
        used = names(path for layer in layers for path in (ROOT / layer).rglob("*.[ch]pp"))
        self.assertIn("MPI_Isend", used)
        self.assertEqual(used - names((ROOT / "amg/bindings/python/one_process/include").iterdir()), set())


if __name__ == "__main__":
    unittest.main()
