"""Every snippet runs, and every public docstring is complete."""

import doctest
import inspect
import re
import runpy
from pathlib import Path

import pytest

import skembedviz

ROOT = Path(__file__).parents[1]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
PUBLIC = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in (skembedviz, skembedviz.metrics, skembedviz.exceptions)
    for name in module.__all__
    if not inspect.ismodule(getattr(module, name))
}
PAGES = sorted([*ROOT.glob("doc/*.rst"), *ROOT.glob("doc/guide/*.rst")])
# Not asked for: a summary on a line of its own, a longer one, and "See Also".
OPTIONAL = {"GL01", "GL02", "ES01", "SA01"}


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(text, name):
    test = doctest.DocTestParser().get_doctest(text, {}, name, name, 0)
    result = doctest.DocTestRunner(optionflags=FLAGS).run(test)
    assert result.attempted > 0 and result.failed == 0


@pytest.mark.parametrize("name", PUBLIC)
def test_docstring_example(name):
    run(PUBLIC[name].__doc__, name)


def pages_with_code():
    for page in PAGES:
        text = page.read_text("utf-8")
        marks = [pytest.mark.integration] if "import dask" in text else []
        if ">>>" in text:
            yield pytest.param(page, id=page.stem, marks=marks)


@pytest.mark.slow
@pytest.mark.parametrize("page", list(pages_with_code()))
def test_manual_page(page):
    run(page.read_text("utf-8"), page.name)


def test_readme_example():
    (code,) = re.findall(
        r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S
    )
    namespace = {}
    exec(code, namespace)
    assert Path("digits.png").exists() and namespace["check"].passed_


@pytest.mark.slow
def test_quickstart(capsys):
    runpy.run_path(ROOT / "examples" / "quickstart.py")
    output = capsys.readouterr().out
    assert str(Path("quickstart.png").resolve(strict=True)) in output
    assert output.count("trustworthiness") == 3 and "798,216" in output


@pytest.mark.parametrize("name", PUBLIC)
def test_numpydoc(name):
    from numpydoc.validate import validate

    own = vars(PUBLIC[name]) if inspect.isclass(PUBLIC[name]) else {}
    methods = [
        m for m in own if m[0] != "_" and inspect.isroutine(getattr(PUBLIC[name], m))
    ]
    errors = [e for e in validate(name)["errors"] if e[0] not in OPTIONAL]
    for method in methods:  # the example of a class serves its methods
        found = validate(f"{name}.{method}")["errors"]
        errors += [(method, *e) for e in found if e[0] not in {*OPTIONAL, "EX01"}]
    assert errors == []


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("examples/*/*.py")), ids=lambda p: p.stem
)
def test_an_example_suits_a_terminal_and_a_notebook(path):
    code = path.read_text("utf-8")
    assert code.endswith("plt.show()\n")
    assert not re.search(
        r":\w+:`|^(# )?\.\. ", code, re.M
    )  # reST that a notebook shows raw
