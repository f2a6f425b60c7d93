"""Errors, imports and file output, for the other modules."""

from __future__ import annotations

import importlib
import json
import os
import re
import sys
import tempfile
import traceback
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

File = str | os.PathLike[str]


class Refusal(ValueError):
    """Bad input. The message is one line, meant for a person."""


class FailedCheck(Refusal):
    """An environment whose episodes do not follow from the seed and the actions."""


def one_line(error: BaseException) -> str:
    """An error's message, with its place if that is in the user's own code."""
    text = " ".join(str(error).split())
    if isinstance(error, Refusal):
        return text
    if isinstance(error, ModuleNotFoundError):
        return f"{text} in {sys.executable}; install it, or set WHYRL_PYTHON to another Python"
    frames = traceback.extract_tb(error.__traceback__)
    own = [f for f in frames if not re.search(r"[/\\][Ll]ib[/\\]|^<|whyrl\.py$", f.filename)]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {text}{place}"


def imported(name: str) -> Any:  # noqa: ANN401
    """A module, which may be in the current folder."""
    if os.getcwd() not in sys.path:
        sys.path.insert(0, os.getcwd())
    return importlib.import_module(name)


def named(model: str) -> Any:  # noqa: ANN401
    """What MODULE:NAME names, or nothing if it is a file's name."""
    parts = re.fullmatch(r"([\w.]+?)(?:\.py)?:(\w+)", model)
    if not parts:
        return None
    if not hasattr(imported(parts[1]), parts[2]):
        raise Refusal(f"{parts[1]} has no {parts[2]}")
    return getattr(imported(parts[1]), parts[2])


def check_writable(paths: Sequence[Path], force: bool) -> None:
    """Refuses before any work is done, so that nothing is half written."""
    for path in paths:
        if path.is_dir() or not path.parent.is_dir():
            raise Refusal(f"cannot write {path}: it is a folder, or its folder is missing")
        if os.path.lexists(path) and not force:
            raise Refusal(f"{path} exists; --force (force=True) replaces it")


def write(files: dict[Path, bytes]) -> None:
    """Replaces no file until all are written. One that was private stays so."""
    with ExitStack() as stack:
        drafts = {}
        for path, content in files.items():
            folder = stack.enter_context(tempfile.TemporaryDirectory(dir=path.parent))
            draft = drafts[path] = Path(folder, "new")
            draft.write_bytes(content)
            if path.exists():
                draft.chmod(draft.stat().st_mode & path.stat().st_mode)
        for path, draft in drafts.items():
            os.replace(draft, path)


def encoded(value: object) -> str:
    try:
        return json.dumps(value, allow_nan=False, separators=(",", ":"))
    except ValueError:
        raise Refusal("an observation, a reward or an output is not a finite number") from None
