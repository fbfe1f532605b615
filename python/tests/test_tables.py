"""Arrow columns, and scores."""

import jmend
import polars
import pyarrow
import pytest

TEXTS = ["[1]", "{a: 1,}", "[1", '{"a": 1, "a": 2}', "No.", None]
ROWS = [
    {"json": "[1]", "verdict": "accept", "codes": []},
    {"json": '{"a": 1}', "verdict": "accept_after_repair", "codes": ["R001", "R005"]},
    {"json": "[1]", "verdict": "review", "codes": ["R030"]},
    {"json": '{"a": 1, "a": 2}', "verdict": "review", "codes": ["F001"]},
    {"json": None, "verdict": "reject", "codes": []},
    {"json": None, "verdict": None, "codes": None},
]


@pytest.mark.parametrize("kind", ["string", "large_string", "string_view", "binary"])
def test_each_kind_of_column_keeps_its_order(kind):
    column = pyarrow.chunked_array([TEXTS * 1000, [], TEXTS], type=kind)[1:]
    assert pyarrow.table(jmend.repair_column(column)).to_pylist() == (ROWS * 1001)[1:]


def test_polars_and_the_gate():
    gated = polars.DataFrame(jmend.repair_column(polars.Series(TEXTS), for_execution=True))
    assert gated["json"].to_list() == ["[1]", '{"a": 1}', None, None, None, None]
    checked = pyarrow.table(jmend.repair_column(pyarrow.array(["1"]), {"type": "null"}))
    assert checked.to_pylist() == [{"json": None, "verdict": "review", "codes": ["F010"]}]
    assert pyarrow.table(jmend.repair_column(pyarrow.array([], "string"))).shape == (0, 3)
    for column in pyarrow.array([1]), ["[1]"]:
        with pytest.raises(TypeError):
            jmend.repair_column(column)


def test_files_and_rows_are_scored(root, tmp_path):
    folder, page = root / "examples/score", tmp_path / "page.html"
    runs = [folder / "model.jsonl", str(folder / "regex.jsonl")]
    scores = jmend.score(
        folder / "key.csv", runs, ignore="notes", normalise=folder / "normalise.toml", html=page
    )
    assert scores["passing"]["due"] == ["regex.jsonl"] and "regex.jsonl" in page.read_text()
    key, run = [{"id": n, "a": n} for n in range(2)], [{"id": "0", "text": "{a: 0}"}]
    assert [jmend.score(key, {"run": run}, bar=bar)["pass"] for bar in (0.5, 0.95)] == [True, False]
