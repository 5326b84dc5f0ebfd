"""Each layer includes only from itself and from the layers before it."""

from __future__ import annotations

import re
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# Layers of the same height do not know each other.
HEIGHT = {
    "amg/core": 0,
    "amg/sparse": 1,
    "amg/dist": 2,
    "coarsen": 3,
    "relax": 3,
    "interp": 4,
    "amg/solver": 5,
    "amg/api": 6,
    "drivers": 7,
    "tests": 8,
}
SUFFIXES = {".c", ".h", ".cpp", ".hpp", ".cu", ".cuh"}
INCLUDE = re.compile(r'^\s*#\s*include\s*["<](.+?)[">]', re.MULTILINE)


def includes(root: Path) -> list[tuple[Path, Path]]:
    """Every pair of a project file and a project file that it includes, relative to `root`."""
    public = list(root.glob("amg/*/include"))
    pairs = []
    for source in (path for layer in HEIGHT for path in (root / layer).rglob("*") if path.suffix in SUFFIXES):
        for name in INCLUDE.findall(source.read_text(encoding="utf-8")):
            found = [folder / name for folder in (source.parent, root, *public) if (folder / name).is_file()]
            pairs += [(source.relative_to(root), path.resolve().relative_to(root)) for path in found[:1]]
    return pairs


def layer_of(path: Path) -> str:
    return next(layer for layer in HEIGHT if path.is_relative_to(layer))


def allowed(source: Path, header: Path) -> bool:
    if "include" in source.parts and "include" not in header.parts:
        return False  # An installed header would need one that is not installed.
    return layer_of(source) == layer_of(header) or HEIGHT[layer_of(header)] < HEIGHT[layer_of(source)]


def violations(root: Path) -> list[str]:
    return sorted(f"{source} -> {header}" for source, header in includes(root) if not allowed(source, header))


class Layers(unittest.TestCase):
    def test_no_layer_includes_from_a_later_one(self) -> None:
        self.assertIn((Path("amg/dist/comm.hpp"), Path("amg/core/ledger.hpp")), includes(ROOT))
        self.assertEqual(violations(ROOT), [])

    def test_wrong_includes_are_found_however_they_are_spelt(self) -> None:
        files = {
            "amg/core/a.hpp": "#include <cairn/api.hpp>\n#include <vector>",
            "amg/api/include/cairn/api.hpp": '#include "amg/core/a.hpp"',
            "coarsen/c.hpp": '#include "amg/core/a.hpp"',
            "relax/r.cpp": '#  include "../coarsen/c.hpp"',
        }
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder).resolve()
            for name, text in files.items():
                (root / name).parent.mkdir(parents=True)
                (root / name).write_text(text)
            self.assertEqual(
                violations(root),
                [
                    "amg/api/include/cairn/api.hpp -> amg/core/a.hpp",
                    "amg/core/a.hpp -> amg/api/include/cairn/api.hpp",
                    "relax/r.cpp -> coarsen/c.hpp",
                ],
            )


if __name__ == "__main__":
    unittest.main()
