import shlex
import warnings

import pytest

from skembedviz import make_table_encoder
from skembedviz._cli.main import main, make_parser
from skembedviz._cli.sources import read_source
from skembedviz._cli.terminal import Script


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys):
    """Run the command, and return what it printed."""

    def command(line, status=0):
        found = main(["map", *shlex.split(line)])
        printed = capsys.readouterr()
        assert found == status, printed.err
        return printed

    return command


@pytest.fixture
def mapped(capsys):
    """Return the numbers that the command would map, and all that it said till then."""

    def read(line):
        arguments = make_parser().parse_args(["map", *shlex.split(line), "-o", "a.csv"])
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            source = read_source(arguments, Script(is_quiet=False))
        told = capsys.readouterr().out
        told += "".join(f"warning: {each.message}\n" for each in caught)
        X = source.X[-1]
        if source.plan.kind == "table":
            X = make_table_encoder(keep=source.plan.forced).fit_transform(X)
        return X, told

    return read
