"""Every public function of `jostle.analysis` has an example, which runs after those of the package itself."""

import doctest
import inspect
from pathlib import Path

import pytest

from jostle import analysis

ROOT = Path(__file__).parents[2]


def run_examples(thing, names):
    test = doctest.DocTestParser().get_doctest(inspect.getdoc(thing), names, thing.__name__, None, None)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(ROOT)
        failed, attempted = doctest.DocTestRunner().run(test, clear_globs=False)
    assert attempted and not failed
    return test.globs


@pytest.fixture(scope="module")
def names():
    return run_examples(analysis, {})


@pytest.mark.parametrize("name", [name for name in analysis.__all__ if name != "Grid"])
def test_the_example_runs(name, names):
    run_examples(getattr(analysis, name), names)
