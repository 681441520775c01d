import numpy as np
import pandas as pd
import pytest

from um2l.columns.reading import type_frame
from um2l.files.cells import Spelling, as_text


def typed(cells, spelling=None, kind=None, **others):
    frame = pd.DataFrame({"x": cells, **others})
    table = type_frame(frame, {"x": kind} if kind else None, spelling)
    column = next(column for column in table.columns if "x" in column.names)
    if column.kind == "date":
        return pd.Series(pd.to_datetime(column.cells, unit="D"))
    return pd.Series(column.cells[:, 0] if column.kind == "number" else column.cells)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1.5", " 2 ", "-.5", "+3", "1e3"], [1.5, 2, -0.5, 3, 1000]),
        (["1,5", "1.234", "1.234,5"], [1.5, 1234, 1234.5]),
        (["1,234", "2.5", "1,234,567", "12,34,567"], [1234, 2.5, 1234567, 1234567]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["1\u00a0234,5", "2'000"], [1234.5, 2000]),
        (["$1,200.50", "-$3", "($4)"], [1200.5, -3, -4]),
        (["3,50 €", "4 €"], [3.5, 4]),
        (["12 kg", "7.5 kg"], [12, 7.5]),
        (["55kg", "7.5kg"], [55, 7.5]),
        (["-3 °C", "7.5°C"], [-3, 7.5]),
        (["55 m²", "7 m²"], [55, 7]),
        (["55 years", "7 years"], [55, 7]),
        (["USD 55.20", "-USD 7"], [55.2, -7]),
        (["R$ 55,20", "R$ 7"], [55.2, 7]),
        (["$5 USD", "- $12.50 USD"], [5, -12.5]),
        (["(0.5%)", "5%-", "6 %"], [-0.005, -0.05, 0.06]),
        (["12%", "0.5"], [0.12, 0.5]),
        (["\u22123", "4-"], [-3, -4]),
        (["1", "", "NA", "n/a", "#N/A", "-", "None", None], [1, *[np.nan] * 7]),
    ],
)
def test_numbers_as_people_write_them(cells, numbers):
    np.testing.assert_array_equal(typed(cells), numbers)


@pytest.mark.parametrize("spelled", ["{!r}", "{:.17e}"])
def test_numbers_are_read_to_the_last_bit(spelled):
    rng = np.random.default_rng(100)
    numbers = (rng.normal(size=500) * 10.0 ** rng.integers(-12, 12, 500)).tolist()
    cells = [spelled.format(number) for number in numbers]
    assert typed(cells).tolist() == numbers
    assert typed([cell.replace(".", ",") for cell in cells]).tolist() == numbers


def test_a_doubtful_separator_is_settled_by_the_table_or_the_user_and_never_guessed():
    assert typed(["1,234", "5"], other=["0,5", "1"])[0] == 1.234
    assert typed(["1,234", "5"], other=["0.5", "1"])[0] == 1234
    assert typed(["1,234", "5"], Spelling.named("comma", None))[0] == 1.234
    assert typed(["1.234", "5"])[0] == 1.234
    with pytest.raises(ValueError, match=r"'1,234' at row 1.*--decimal"):
        typed(["5", "1,234"])
    with pytest.raises(ValueError, match=r"'1\.234' at row 0.*--decimal"):
        typed(["1.234", "5"], Spelling(point_is_usual=False))


@pytest.mark.parametrize("stray", ["ten", "1,5", "1O", "#DIV/0!", "2024-01-01", "1.2.3"])
def test_a_stray_cell_among_numbers_is_named(stray):
    with pytest.raises(ValueError, match=f"Column 'x' holds '{stray}' at row 2"):
        typed(["1.5", "2.5", stray, "4"])


@pytest.mark.parametrize("cells", [["5k", "10k"], ["1A", "2A"], ["12am", "1am"]])
def test_letters_that_touch_a_number_make_a_code_unless_they_are_a_unit(cells):
    assert typed(cells).dtype == "category"


def test_mixed_currencies_are_not_added_up():
    with pytest.raises(ValueError, match="at row 0"):
        typed(["$5", "€5"], kind="number")


@pytest.mark.parametrize(
    "cells", [["2", "3", "4", "5 or more"] * 3, ["01234", "56789"], ["None", "Mild"], ["+", "-"]]
)
def test_codes_and_graded_values_are_categories(cells):
    assert typed(cells).dtype == "category"
    assert typed(cells).tolist() == cells


def test_na_is_a_blank_unless_it_stands_among_other_codes():
    assert typed(["red", "NA", "blue"]).isna().tolist() == [False, True, False]
    assert typed(["EU", "NA", "APAC", "EU", "eu"]).notna().all()
    assert typed(["YES", "NA", "NO"]).isna().tolist() == [False, True, False]


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-02-01", "2024-03-13"],
        ["2024/2/1", "2024.03.13"],
        ["01/02/2024", "13/03/2024"],
        ["2/1/24", "3/13/24"],
        ["1.2.2024 00:00", "13.3.2024 00:00"],
        ["1 Feb 2024", "March 13th, 2024"],
        ["2024-02-01T01:00:00+01:00", "2024-03-13T00:00:00Z"],
    ],
)
def test_dates_as_people_write_them(cells):
    assert typed(cells).tolist() == [pd.Timestamp(2024, 2, 1), pd.Timestamp(2024, 3, 13)]


def test_the_order_of_day_and_month_is_never_guessed():
    cells = ["03/03/2024", "01/02/2024"]
    with pytest.raises(ValueError, match=r"'01/02/2024' at row 1.*--dates"):
        typed(cells)
    assert typed(cells, Spelling.named(None, "month-first"))[1].month == 1
    assert typed(cells, other=["31/01/2020", ""])[1].month == 2


@pytest.mark.parametrize("stray", ["01/13/2024", "30/02/2024", "2024-13-01", "soon"])
def test_an_impossible_date_is_named_and_not_rescued(stray):
    with pytest.raises(ValueError, match=f"'{stray}' at row 3"):
        typed(["13/01/2024", "14/01/2024", "15/01/2024", stray])


@pytest.mark.parametrize(
    "form", ["{:%m/%d/%y}", "{:%d.%m.%y %H:%M:%S.25}", "{:%d-%b-%y}", "{:%a, %B %d, %y %H:%M -00}"]
)
def test_a_year_of_two_digits_is_read_alike_in_any_year_or_refused(form):
    years = [1970, 1976, 1999, 2000, 2009, 2039]
    cells = [form.format(pd.Timestamp(year, 6, 25, 10, 45)) for year in years]
    assert typed([*cells, "1965-01-31"]).dt.year.tolist() == [*years, 1965]
    for year in (1940, 1969):
        with pytest.raises(ValueError, match=r"at row 6.*four digits"):
            typed([*cells, form.format(pd.Timestamp(year, 6, 25))])


def test_a_whole_number_among_percentages_is_not_taken_a_hundredfold():
    with pytest.raises(ValueError, match="'15' at row 1, among percentages"):
        typed(["12%", "15", "7%"])
    assert typed(["150%", "0", "7%"]).tolist() == [1.5, 0, 0.07]


def test_a_value_has_one_spelling_whatever_its_dtype():
    assert as_text(pd.Series([7.0, None, 0.5])).tolist() == ["7", "", "0.5"]
    assert as_text(pd.Series([7, " 007 ", pd.Timestamp(2024, 1, 2)])).tolist() == [
        "7",
        "007",
        "2024-01-02",
    ]


def test_a_wide_table_is_read_as_its_columns_are_one_by_one():
    columns = [["1.5", "NA"], ["2,5", "1.000"], ["3", " 4"], ["007", "1"], ["", ""], ["$1", "$2"]]
    frame = pd.DataFrame(dict(enumerate(columns * 10)), index=["p", "q"])
    together, rows = type_frame(frame), np.arange(2)
    for name in frame:
        alone = type_frame(frame[[name]])
        assert (
            alone.describe(rows, str(name)).tolist() == together.describe(rows, str(name)).tolist()
        )
    frame[57] = ["1", "1,234"]
    with pytest.raises(ValueError, match="Column '57' holds '1,234' at row q"):
        type_frame(frame)


@pytest.mark.parametrize(
    ("cell", "kind"), [("{} kg", "number"), ("2020-01-{:02}", "date"), ("{} High St", "category")]
)
def test_a_long_column_with_few_filled_cells_keeps_its_kind(cell, kind):
    cells = [""] * 20_000 + [cell.format(1 + at % 28) for at in range(280)]
    assert type_frame(pd.DataFrame({"x": cells})).columns[0].kind == kind
