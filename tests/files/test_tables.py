import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from um2l.columns.items import read_items
from um2l.files import tables
from um2l.files.answers import write_csv
from um2l.files.tables import find_column, read_table

CLEAN = 'id,size,place\n007,1.5,Café\nNA,2,"Rome, Italy"\n1e3,,O\'Hare\n'
CELLS = {
    "id": ["007", "NA", "1e3"],
    "size": ["1.5", "2", ""],
    "place": ["Café", "Rome, Italy", "O'Hare"],
}


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name).cells

    return read


def separated(separator):
    return pd.DataFrame(CELLS).to_csv(sep=separator, index=False)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        *map(separated, ";\t|"),
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("id,size,", "id , size, "),
        CLEAN + "id,size,place\n",
        "Our places, as of March\n\n" + CLEAN,
        "Places,,\nExported:,2024-01-01,\n" + CLEAN,
        "# Made by an export, in March\n" + CLEAN,
        CLEAN + "\x1a",
        "sep=;\n" + separated(";"),
        "Places, by size, in 2024\n" + separated(";"),
    ],
)
def test_every_way_of_saving_gives_the_cells_as_typed(read, content):
    assert read(content).to_dict("list") == CELLS


@pytest.mark.parametrize("separator", ",;\t")
def test_awkward_cells_survive_any_separator(read, separator):
    rng = np.random.default_rng(100)
    words = ["a,b", "c;d", 'say "x"', "two\nlines", "it's", "back\\slash", "1,5", "a|b", "7", "é"]
    for _ in range(15):
        frame = pd.DataFrame(rng.choice(words, (12, 3)), columns=["p", "q", "r"])
        assert read(frame.to_csv(sep=separator, index=False)).to_dict("list") == frame.to_dict(
            "list"
        )


def places(words, n_rows):
    return "id,place\n" + "".join(f"p{at},{words[at % len(words)]}\n" for at in range(n_rows))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("n_rows", [1, 60])
@pytest.mark.parametrize(
    "word", ["AÇÃO", "ÄÖÜ", "Ã©", "½™", "東京", "Москва", "🙂", "a\u2028b", "x"]
)
def test_unicode_is_read_as_it_is_however_odd_it_looks(tmp_path, word, n_rows, encoding):
    (tmp_path / "t.csv").write_bytes(places([word], n_rows).encode(encoding))
    table = read_table(tmp_path / "t.csv")
    assert table.cells["place"].tolist() == [word] * n_rows
    assert table.notes == []


def test_a_cell_that_names_an_encoding_does_not_choose_it(read):
    cells = ["text/html; charset=windows-1252", "José"]
    assert read(places(cells, 40))["place"].tolist() == cells * 20


@pytest.mark.parametrize("n_plain_rows", [1, 5_000])
@pytest.mark.parametrize("word", ["José", "ZÜRICH", "Tromsø", "Peña", "Größe", "£5", "12°C"])
def test_one_accent_in_windows_1252_is_read_with_a_note(tmp_path, word, n_plain_rows):
    (tmp_path / "t.csv").write_bytes(f"{places(['Rome'], n_plain_rows)}q,{word}".encode("cp1252"))
    table = read_table(tmp_path / "t.csv")
    assert table.cells["place"].iloc[-1] == word
    assert table.notes == ["t.csv is not UTF-8, so it is read as Windows-1252."]


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("shift_jis", "東京 大阪 さくら"),
        ("gbk", "北京 上海 销售部"),
        ("cp1251", "Москва Казань Самара"),
        ("cp1253", "Αθήνα Πάτρα"),
        ("cp1250", "Žďár Šťáhlavy"),
        ("mac_roman", "Besançon Genève"),
        ("utf-16-le", "Rome Paris"),
    ],
)
def test_another_encoding_is_refused_with_the_remedy(read, encoding, words):
    with pytest.raises(ValueError, match="Windows-1252: save it as UTF-8"):
        read(places(words.split(), 40).encode(encoding))


@pytest.mark.parametrize("line_end", ["\r", "\r\n"])
def test_line_ends_change_no_cell_of_a_large_table(read, line_end):
    frame = pd.DataFrame("7", index=range(300), columns=[f"w{at}" for at in range(200)])
    frame["remark"] = "two\nlines"
    content = frame.to_csv(index=False, lineterminator="\n").replace("\n", line_end)
    assert read(content).to_dict("list") == frame.to_dict("list")


def test_rows_keep_their_numbers_in_the_file(read):
    assert read("Title\n\na,b\nx,1\n\ny,2\n").index.tolist() == [4, 6]


def test_an_unnamed_first_column_and_numbered_names_are_kept(read):
    assert list(read(",0,1,2\nx,5,3,4\ny,1,9,2\n")) == ["index", "0", "1", "2"]


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("", "t.csv", "empty"),
        ("a,b\n", "t.csv", "no rows"),
        ("a,b,a\nx,1,2\n", "t.csv", "Two columns are named 'a'"),
        ("a,b,c\nx,1,2\ny,3\nz,4,5\n", "t.csv", "Row 3 has 2 cells"),
        ("a,b,c\nx,1,2\ny,3,5,6\nz,4,5\n", "t.csv", "Row 3 has 4 cells"),
        ("a,b,c\nx,1,2,9\ny,3,5,6\nz,4,5,7\n", "t.csv", "Row 2 has 4 cells"),
        ('a,b\nx,1\n"y,2\nz,3\n', "t.csv", "Row 3 has a misplaced quotation mark"),
        ("a,,c\nx,1,2\n", "t.csv", "Column 2 has values but no name"),
        ("x,5.1,3.5,4.2\ny,4.9,3.0,1.4\n", "t.csv", "Row 1 holds values"),
        (bytes(range(256)), "t.csv", "not a table"),
        (CLEAN, "t.xlsx", "cannot be read as a workbook"),
        (CLEAN, "t.parquet", "cannot be read as Parquet"),
    ],
)
def test_what_cannot_be_read_safely_is_refused_with_its_cause(read, content, name, cause):
    with pytest.raises(ValueError, match=cause):
        read(content, name)


def test_a_workbook_with_several_sheets_needs_one_named(tmp_path):
    book = tmp_path / "book.xlsx"
    with pd.ExcelWriter(book) as writer:
        pd.DataFrame({"a": [1], "c": [3]}).to_excel(writer, sheet_name="items", index=False)
        pd.DataFrame({"b": [2], "c": [3]}).to_excel(
            writer, sheet_name="links", index=False, startrow=2
        )
    with pytest.raises(ValueError, match=r"book\.xlsx#items"):
        read_table(book)
    with pytest.raises(ValueError, match="no sheet 'other'"):
        read_table(f"{book}#other")
    assert read_table(f"{book}#links").cells.to_dict() == {"b": {4: 2}, "c": {4: 3}}


def test_a_hash_names_a_sheet_only_after_a_workbook(read):
    assert read(CLEAN, "goods#2.csv").to_dict("list") == CELLS


def test_a_sheet_of_remarks_is_passed_over(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as writer:
        pd.DataFrame({"Read me": ["Made in March"]}).to_excel(writer, sheet_name="a", index=False)
        pd.DataFrame({"id": ["p"], "x": [1]}).to_excel(writer, sheet_name="b", index=False)
    assert list(read_table(tmp_path / "book.xlsx").cells) == ["id", "x"]


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_read_only_by_name(tmp_path, state):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as writer:
        pd.DataFrame({"id": ["p"], "x": [1]}).to_excel(writer, sheet_name="items", index=False)
        pd.DataFrame({"key": ["k"], "y": [2]}).to_excel(writer, sheet_name="lists", index=False)
        writer.sheets["lists"].sheet_state = state
    assert list(read_table(tmp_path / "book.xlsx").cells) == ["id", "x"]
    assert list(read_table(f"{tmp_path}/book.xlsx#lists").cells) == ["key", "y"]


def test_an_error_cell_is_refused_as_in_a_csv(tmp_path):
    book = openpyxl.Workbook()
    for row in [("id", "x"), ("p", 1.5), ("q", "#N/A"), ("r", "#DIV/0!"), ("s", 2.5), ("t", 4)]:
        book.active.append(row)
    assert book.active["B4"].data_type == "e"
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(ValueError, match="Column 'x' holds '#DIV/0!' at row 4"):
        read_items(tmp_path / "book.xlsx")


def test_a_cell_merged_downwards_holds_for_all_its_rows(tmp_path):
    frame = pd.DataFrame({"group": ["g", "g", "h"], "id": list("pqr"), "x": [1, 2, 3]})
    frame.set_index(["group", "id"]).to_excel(tmp_path / "book.xlsx", merge_cells=True)
    assert read_table(tmp_path / "book.xlsx").cells.to_dict("list") == frame.to_dict("list")


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
@pytest.mark.parametrize("unit", ["rows", "columns", "cells", "bytes"])
def test_limits_are_enforced_before_the_rows_are_parsed(tmp_path, monkeypatch, suffix, unit):
    path = tmp_path / f"t.{suffix}"
    writer = {"csv": "to_csv", "xlsx": "to_excel", "parquet": "to_parquet"}[suffix]
    getattr(pd.DataFrame(np.ones((9, 6)), columns=list("abcdef")), writer)(path, index=False)
    for limit in ["FILE_BYTES", "WORKBOOK_BYTES"] if unit == "bytes" else [unit.upper()]:
        monkeypatch.setattr(tables, f"MAX_{limit}", 3)
    monkeypatch.setattr(tables, "_table_of", None)
    with pytest.raises(ValueError, match=f"{unit}, and the limit is 3"):
        read_table(path)


def test_columns_are_found_in_any_letter_case_unless_that_is_ambiguous():
    assert find_column(["Customer ID", "age"], "customer_id") == "Customer ID"
    assert find_column(["a", "A"], "A") == "A"
    with pytest.raises(ValueError, match="no column 'ab'"):
        find_column(["Ab", "AB"], "ab")


def test_written_text_cannot_run_as_a_formula():
    cells = ["=1+1", "+x", "-x", "@x", "\t=x", "x\r=y", "-1", "a_b & 5%"]
    stream = io.StringIO()
    write_csv(pd.DataFrame({"=name": cells, "number": -0.5}), stream)
    header, *rows = csv.reader(io.StringIO(stream.getvalue()))
    assert header == ["'=name", "number"]
    expected = ["'=1+1", "'+x", "'-x", "'@x", "'=x", "x\n=y", "-1", "a_b & 5%"]
    assert rows == [[cell, "-0.5"] for cell in expected]


def test_written_numbers_have_six_figures_and_text_comes_back():
    rng = np.random.default_rng(0)
    numbers = np.append(rng.normal(size=500) * 10.0 ** rng.integers(-40, 40, 500), [0, np.inf])
    texts = rng.choice(["a,b", 'say "so"', "two\nlines", "", "é"], len(numbers))
    stream = io.StringIO()
    write_csv(pd.DataFrame({"number": numbers, "text": texts, "blank": np.nan}), stream)
    _, *rows = csv.reader(io.StringIO(stream.getvalue()))
    assert [float(row[0]) for row in rows] == [float(f"{number:.6g}") for number in numbers]
    assert max(len(row[0]) for row in rows) <= len("-0.00000123456")
    assert [row[1:] for row in rows] == [[text, ""] for text in texts]
