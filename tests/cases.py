"""Test cases with names."""

import pytest


def cases(arguments, by_name, **options):
    """`pytest.mark.parametrize` from a dict, whose keys say what each case is there for."""
    return pytest.mark.parametrize(arguments, [*by_name.values()], ids=[*by_name], **options)
