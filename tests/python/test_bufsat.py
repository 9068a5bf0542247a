"""Tests of the installed wheel."""

import array
import html
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import bufsat
import pytest

DECAY = Path(__file__).parents[2] / "examples" / "decay.mlir"
BROKEN = "func.func @f() {\n  return %missing : f32\n}"
SCALE = """
func.func @scale(%t: tensor<?xf32>, %x: f32, %negate: i1) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %minus = arith.negf %x : f32
  %y = arith.select %negate, %minus, %x : f32
  %r = tensor.insert %y into %t[%c0] : tensor<?xf32>
  return %r : tensor<?xf32>
}"""


class Printable:
    def __str__(self):
        return DECAY.read_text()


def command(*words):
    return subprocess.run([sys.executable, "-m", "bufsat", *words], capture_output=True, text=True, check=False)


@pytest.mark.parametrize("module", [DECAY, str(DECAY), DECAY.read_text(), DECAY.read_bytes(), Printable()], ids=type)
def test_every_kind_of_input_gives_what_the_command_gives(module):
    assert bufsat.opt(module) == command("opt", DECAY).stdout != ""


def test_keywords_are_flags():
    flags = ["--workspace", "--cost=memory", "--disable-rule=out-param"]
    expected = command("opt", DECAY, *flags).stdout
    assert expected not in ("", bufsat.opt(DECAY))
    assert bufsat.opt(DECAY, workspace=True, cost="memory", disable_rule=["out-param"], verify=False) == expected
    assert bufsat.opt(DECAY, *flags) == expected


def test_an_error_has_its_place(tmp_path):
    path = tmp_path / "broken.mlir"
    path.write_text(BROKEN)
    for module, name in [(BROKEN, "<text>"), (path, str(path))]:
        for function in (bufsat.opt, bufsat.explore, bufsat.run):
            with pytest.raises(bufsat.Error) as raised:
                function(module)
            error = pickle.loads(pickle.dumps(raised.value))
            assert (error.file, error.line, error.column) == (name, 2, 10)
            assert str(error).startswith(f"{name}:2:10: ")


@pytest.mark.parametrize("function", [bufsat.opt, bufsat.explore])
def test_a_bad_flag_is_an_error_and_not_an_exit(function):
    with pytest.raises(bufsat.Error, match="--workspace"):
        function(DECAY, workspce=True)


def test_a_missing_file_is_named():
    with pytest.raises(bufsat.Error, match="cannot read missing.mlir"):
        bufsat.opt("missing.mlir")


def test_warnings_are_python_warnings():
    unknown = 'func.func @f(%t: tensor<4xf32>) {\n  "other.op"(%t) : (tensor<4xf32>) -> ()\n  return\n}'
    with pytest.warns(bufsat.Warning) as issued:
        bufsat.opt(unknown)
    assert (issued[0].message.line, issued[0].filename) == (2, __file__)


def test_a_pin_of_explore_gives_its_signature():
    report = bufsat.explore(DECAY, function="squares")
    texts = {bufsat.opt(DECAY, pin=row["pin"]) for row in report["functions"][0]["alternatives"]}
    assert len(texts) == len(report["functions"][0]["alternatives"]) > 1
    assert "squares:result0=out-param" in report.render()


def test_a_notebook_gets_the_page_in_a_frame():
    frame = bufsat.explore(DECAY)._repr_html_()
    assert frame.count("<") == 2
    assert "<svg" in html.unescape(frame)


def test_compare_goes_on_after_a_module_that_fails():
    with pytest.warns(bufsat.Warning, match="2 of 4 rewrites failed"):
        report = bufsat.compare([DECAY.read_text(), BROKEN], set={"plain": "none"})
    default, plain = (total["figures"]["measured"]["allocations"] for total in report["totals"])
    assert (default, plain) == (2, 201)


def test_run_takes_numbers_lists_and_arrays():
    for values in ([1, 2], array.array("f", [1, 2])):
        assert bufsat.run(bufsat.opt(SCALE), values, 5.0, True, entry="scale")["results"] == [[-5, 2]]


def test_threads_keep_their_outputs_apart():
    modules = [DECAY, SCALE] * 4
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(bufsat.opt, modules)) == [bufsat.opt(module) for module in modules]


def test_the_command_has_its_exit_statuses():
    assert [command(*words).returncode for words in (["--version"], ["opt", "missing.mlir"], ["opt", "--no"])] == [
        0,
        1,
        2,
    ]
