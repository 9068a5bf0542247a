"""Bufferizes MLIR and chooses every function's buffer calling convention.

A module is MLIR text, a path, or any object that prints as MLIR. A keyword is a flag of the command of the same name:
`workspace=True` is `--workspace`, `cost="memory"` is `--cost=memory`, and a list repeats its flag.
"""

from __future__ import annotations

import html
import json
from typing import Any

from ._command import Command, Flag
from ._diagnostics import Diagnostic, Error, Warning
from ._native import __version__

__all__ = ["Diagnostic", "Error", "Flag", "Report", "Warning", "__version__", "compare", "explore", "opt", "run"]


class Report(dict[str, Any]):
    """The fields of a JSON report. A notebook shows it as its page."""

    def __init__(self, fields: str, command: Command):
        super().__init__(json.loads(fields))
        self._command = command

    def render(self, format: str = "table") -> str:
        """Runs the command again for a `table`, `csv`, `json` or `html`."""
        return self._command.rendered(format)

    def _repr_html_(self) -> str:
        # A frame keeps the page's style and script apart from the notebook's.
        page = html.escape(self.render("html"))
        return f'<iframe sandbox="allow-scripts" style="width:100%;height:40em;border:0" srcdoc="{page}"></iframe>'


def opt(module: object, /, *words: str, **flags: Flag) -> str:
    """The rewritten text. `words` are flags as on the command line, such as the passes of mlir-opt."""
    return Command("opt", [module], flags, words).output()


def explore(module: object, /, **flags: Flag) -> Report:
    """Each function's legal signatures with their costs, or with `pareto=True` the trade-offs of the module."""
    command = Command("explore", [module], flags)
    return Report(command.output("--format=json"), command)


def compare(*modules: object, **flags: Flag) -> Report:
    """What each of `set={"name": "PATH or FLAGS"}` is worth. A module that fails has an `error` in its trials."""
    listed = [item for module in modules for item in (module if isinstance(module, (list, tuple)) else [module])]
    command = Command("compare", listed, flags)
    return Report(command.output("--format=json", may_fail_in_part=True), command)


def run(module: object, /, *arguments: object, **flags: Flag) -> dict[str, Any]:
    """Interprets `entry="main"` on numbers, nested lists or arrays, and gives its `results` and its counts."""
    words = [f"--arg={_argument(argument)}" for argument in arguments]
    return dict(json.loads(Command("run", [module], flags, words).output("--format=json")))


def _argument(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, default=lambda array: array.tolist())
