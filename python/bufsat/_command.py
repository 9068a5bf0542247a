"""From Python's arguments to a command line."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Union

from . import _native
from ._diagnostics import report

Word = Union[str, int, "os.PathLike[str]"]
Flag = Union[None, bool, Word, Sequence[Word], Mapping[str, Word]]


class Command:
    """A subcommand with its inputs and flags. Objects are printed at once, so a later change to one has no effect."""

    def __init__(self, name: str, modules: Sequence[object], flags: Mapping[str, Flag], words: Iterable[str] = ()):
        self.texts: list[tuple[str, str]] = []
        files = [
            self._file(module, "<text>" if len(modules) == 1 else f"<text {n}>") for n, module in enumerate(modules)
        ]
        spelled = [word for flag, value in flags.items() for word in _spell(flag, value)]
        self.arguments = ["bufsat", name, *files, "--diagnostics-format=json", *words, *spelled]

    def _file(self, module: object, name: str) -> str:
        if isinstance(module, os.PathLike) or (isinstance(module, str) and _is_path(module)):
            path = os.fsdecode(module)
            return os.path.join(os.curdir, path) if path.startswith("-") else path
        self.texts.append((name, module.decode() if isinstance(module, bytes) else str(module)))
        return name

    def output(self, *words: str, may_fail_in_part: bool = False) -> str:
        status, stdout, stderr = _native.call([*self.arguments, *words], self.texts)
        report(stderr, is_fatal=status != 0 and not (may_fail_in_part and stdout))
        return stdout

    def rendered(self, format: str) -> str:
        """The report again, without its warnings."""
        status, stdout, stderr = _native.call([*self.arguments, f"--format={format}"], self.texts)
        if not stdout:
            report(stderr, is_fatal=status != 0)
        return stdout


def _is_path(text: str) -> bool:
    return "\n" not in text and (text.endswith(".mlir") or os.path.exists(text))


def _spell(name: str, value: Flag) -> Iterator[str]:
    flag = "--" + name.replace("_", "-")
    if value is None or isinstance(value, bool):
        yield from [flag] if value else []
    elif isinstance(value, Mapping):
        yield from (f"{flag}={key}={_word(item)}" for key, item in value.items())
    elif isinstance(value, Sequence) and not isinstance(value, str):
        yield from (f"{flag}={_word(item)}" for item in value)
    else:
        yield f"{flag}={_word(value)}"


def _word(value: Word) -> str:
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)
