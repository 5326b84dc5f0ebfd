"""Writing a file whole or not at all, and telling whether an input has changed."""

from __future__ import annotations

import glob
import hashlib
import os
import re
from pathlib import Path

from . import StudyError


def write_whole(path: Path, content: str | bytes) -> None:
    """A full disk or a kill leaves the file as it was."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("wb") as file:
            file.write(content.encode(errors="surrogateescape") if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())  # NFS and Lustre may report a full disk only here.
        draft.replace(path)
    except OSError as error:
        raise StudyError(f"cannot write {path}: {error.strerror}") from error
    finally:
        draft.unlink(missing_ok=True)


def digests(directory: str, name: str) -> dict[str, str]:
    """The SHA-256 of each file that cairn, started in `directory`, may read when it is given `name`."""
    stem = re.sub(r"\.\d{5}$", "", name)  # hypre's format has one file per rank: STEM.00000 and so on.
    parts = sorted(
        path[-6:] for path in glob.glob(glob.escape(os.path.join(directory, stem)) + "." + "[0-9]" * 5)
    )
    files = {file: Path(directory, file) for file in (name, *(stem + part for part in parts))}
    return {file: _sha256(path) for file, path in files.items() if path.is_file()}


def _sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()
