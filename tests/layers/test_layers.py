"""Each layer includes only from itself and from the layers before it."""

from __future__ import annotations

import re
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# Layers of the same height do not know each other.
HEIGHT = {
    "linalg/exec": 0,
    "linalg/sparse": 1,
    "linalg/dist": 2,
    "coarsen": 3,
    "relax": 3,
    "interp": 4,
    "amg/methods": 5,
    "amg/solver": 6,
    "amg/api": 7,
    "amg/bindings": 8,
    "drivers/common": 9,
    "drivers/examples": 9,
    "drivers/io": 10,
    "drivers/peers": 10,
    "drivers/problems": 10,
    "drivers/bench": 11,
    "drivers/cli": 11,
    "drivers/compat": 12,
    "drivers/rehearse": 12,
    "drivers/tune": 12,
    "drivers/amg2006": 13,
    "drivers/amg2023": 13,
    "drivers/model": 13,
    "drivers/cairn": 14,
    "tests": 15,
}
SUFFIXES = {".c", ".h", ".cpp", ".hpp", ".cu", ".cuh"}
INCLUDE = re.compile(r'^\s*#\s*include\s*["<](.+?)[">]', re.MULTILINE)


def includes(root: Path) -> list[tuple[Path, Path]]:
    """Every pair of a project file and a project file that it includes, relative to `root`."""
    public = [root / layer / "include" for layer in HEIGHT]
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
        self.assertIn((Path("linalg/sparse/row_builder.hpp"), Path("linalg/exec/launch.hpp")), includes(ROOT))
        self.assertEqual(violations(ROOT), [])

    def test_only_one_folder_knows_which_target_it_is_compiled_for(self) -> None:
        sources = [path for layer in HEIGHT for path in (ROOT / layer).rglob("*") if path.suffix in SUFFIXES]
        knowing = [path for path in sources if "__CUDA_ARCH__" in path.read_text(encoding="utf-8")]
        self.assertEqual({path.parent.relative_to(ROOT) for path in knowing}, {Path("linalg/exec/cuda")})

    def test_wrong_includes_are_found_however_they_are_spelt(self) -> None:
        files = {
            "linalg/exec/a.hpp": "#include <cairn/api.hpp>\n#include <vector>",
            "amg/api/include/cairn/api.hpp": '#include "linalg/exec/a.hpp"',
            "coarsen/c.hpp": '#include "linalg/exec/a.hpp"',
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
                    "amg/api/include/cairn/api.hpp -> linalg/exec/a.hpp",
                    "linalg/exec/a.hpp -> amg/api/include/cairn/api.hpp",
                    "relax/r.cpp -> coarsen/c.hpp",
                ],
            )


if __name__ == "__main__":
    unittest.main()
