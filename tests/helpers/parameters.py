"""Build pytest parameters."""

import pytest


def parametrize_named(argument_names, cases):
    """Return `pytest.mark.parametrize` over the values of the dict `cases`, with its keys as the test ids."""
    return pytest.mark.parametrize(argument_names, list(cases.values()), ids=list(cases))
