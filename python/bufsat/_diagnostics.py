"""The command's errors and warnings, as Python's."""

from __future__ import annotations

import json
import sys
import warnings
from dataclasses import dataclass


@dataclass(eq=False)
class Diagnostic(Exception):
    """What is wrong, and where. Lines and columns count from 1, and are None if the fault has no place in a text."""

    message: str
    kind: str = "usage"
    help: str | None = None
    file: str | None = None
    line: int | None = None
    column: int | None = None

    def __post_init__(self) -> None:
        super().__init__(self.message)

    def __str__(self) -> str:
        place = "".join(f"{part}:" for part in (self.file, self.line, self.column) if part is not None)
        return f"{place} {self.message}".lstrip() + (f"\nhelp: {self.help}" if self.help else "")


class Error(Diagnostic):
    """Bad input, or a bad flag."""


class Warning(Diagnostic, UserWarning):
    """The result is right, but may not be what was hoped for."""


def report(stderr: str, *, is_fatal: bool) -> None:
    """Issues the warnings of a command, and raises its first error if it gave no result."""
    errors, plain = [], []
    for line in stderr.split("\n"):
        if not line.startswith("{"):
            plain.append(line)
            continue
        fields = json.loads(line)
        parts = [fields[name] for name in ("message", "kind", "help", "file", "line", "column")]
        if is_fatal and fields["severity"] == "error":
            errors.append(Error(*parts))
        else:
            warnings.warn(Warning(*parts), stacklevel=4)
    text = "\n".join(plain)
    if is_fatal:
        # A command line that does not parse has not yet asked for JSON.
        raise errors[0] if errors else Error(text.removeprefix("error: ").split("\n\nUsage:")[0].strip())
    sys.stderr.write(text)
