"""The command prints its findings, and a scheduled job can fail on them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest


def export(seed, start="2024-01-01"):
    table = pd.DataFrame(np.random.default_rng(seed).normal(size=(300, 3)))
    times = pd.date_range(start, periods=300, freq="h")
    return table.set_axis(["a", "b", "income"], axis=1).assign(logged_at=times)


def summary():
    return json.loads(Path("out.json").read_text("utf-8"))


@pytest.fixture(autouse=True)
def files(scratch_folder):
    export(0).to_csv("old.csv", index=False)
    export(1, "2024-02-01").to_csv("new.csv", index=False)


def test_findings_are_printed_and_written_with_the_columns_to_mend_them(run):
    table = export(0).drop(columns="logged_at")
    table.loc[5, "b"] = 99999
    pd.concat([table, table[10:13]]).to_csv("rows.csv", index=False)
    printed = run("rows.csv -o out.json -o out.csv").out
    assert (
        "3 rows repeat an earlier one" in printed and "`b`, which is 99999" in printed
    )
    found = {each["kind"]: each for each in summary()["findings"]}
    assert found["outliers"]["rows"] == [5] and found["copies"]["n_rows"] == 6
    rows = pd.read_csv("out.csv")
    assert rows["copy_of"].dropna().to_dict() == {300: 10, 301: 11, 302: 12}
    assert rows["novelty"].idxmax() == 5
    assert run("rows.csv --quiet --fail-on copies -o out.csv", status=3).out == ""


def test_a_night_without_drift(run):
    printed = run("new.csv --against old.csv --fail-on drift,flood -o out.json").out
    assert "when each file was made: logged_at." in printed
    assert "Mapped as dates" not in printed
    drift = summary()["drift"]
    assert (drift["differ"], drift["left_out"]) == (False, ["logged_at"])
    assert "drift" in summary()["nothing_found"]
    line = "new.csv --against old.csv --columns a logged_at --fail-on drift -o out.json"
    run(line, status=3)


def test_a_night_with_drift_fails_after_all_outputs_are_written(run):
    new = export(1, "2024-02-01")
    new.loc[:59, "income"] = None
    new.to_csv("new.csv", index=False)
    printed = run("new.csv --against old.csv --fail-on drift -o out.json -o out.png", 3)
    assert "`income` is missing in 20.0% of the new rows" in printed.out
    assert "--fail-on found drift" in printed.err and Path("out.png").exists()
    drift = summary()["drift"]
    assert drift["differ"] and 0.1 < drift["effect_size"] <= 0.2
    first = drift["columns"][0]
    assert (first["column"], first["change"]) == ("income", "missing")
    assert {"n_old", "n_new", "change", "q_value"} <= summary()["regions"][0].keys()


@pytest.mark.slow
def test_groups(run):
    for seed, name in enumerate(("old.csv", "new.csv")):
        table = export(seed)[["a", "b", "income"]]
        table = table[:60].loc[np.arange(300) // 5].reset_index(names="user") + (
            table / 20
        ).assign(user=100 * seed)
        table.to_csv(name, index=False)
    run("new.csv --against old.csv --drop user --fail-on drift -o out.json", status=3)
    printed = run("new.csv --against old.csv --group user --fail-on drift -o out.json")
    assert "in 120 groups" in printed.out and summary()["drift"]["n_groups"] == 120


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--fail-on drfit", "'drfit' is none of drift"),
        ("--fail-on drift", "pass --against"),
        ("--group a", "without --against"),
        ("--fail-on errors", "errors could not be checked"),
    ],
)
def test_a_check_that_cannot_run_does_not_pass(run, flags, words):
    assert words in run(f"new.csv {flags} -o out.csv", status=1).err
