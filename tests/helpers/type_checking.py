"""Run mypy on a user's program."""

import re

from tests.helpers.subprocesses import PROJECT_ROOT, run_python


def get_rejected_lines(source, directory):
    """Write `source` to `directory` and return the set of its lines on which strict mypy reports an error."""
    path = directory / "game.py"
    path.write_text(source)
    # As for an installed package, mypy then reads the library's signatures but skips its function bodies.
    options = "--strict", "--follow-imports=silent"
    result = run_python("-m", "mypy", *options, path, cwd=PROJECT_ROOT, check=False)
    assert not result.stderr
    lines = source.splitlines()
    line_numbers = re.findall(r"game\.py:(\d+): error", result.stdout)
    return {lines[int(line_number) - 1] for line_number in line_numbers}
