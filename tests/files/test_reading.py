import datetime as dt
import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import CoveredTableCell, Table, TableCell, TableRow

from tests.files.forms import FORMS, as_csv
from tests.support import EXAMPLES, shared
from whytree import read_table

TABLES = {
    "weather": lambda: pd.read_csv(EXAMPLES / "weather_zh.csv"),
    "watermelon": lambda: pd.read_csv(shared("data/watermelon_3.csv")),
    "titanic": lambda: pd.read_csv(shared("data/titanic.csv")).head(400),
    "credit": lambda: pd.read_csv(
        EXAMPLES / "credit_synthetic.csv", nrows=400, parse_dates=["customer_since"]
    ),
}


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return read


@pytest.fixture
def read_column(read):
    def read_column(cells, delimiter=",", **options):
        rows = [f'k{delimiter}"{cell}"' for cell in cells]
        values = read("\n".join([f"key{delimiter}x", *rows]), **options)["x"]
        return values.astype(object).where(values.notna(), None).tolist()

    return read_column


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", TABLES)
def test_every_form_reads_as_the_clean_file_does(name, form, read, tmp_path):
    table = TABLES[name]()
    FORMS[form](table, tmp_path / "saved")
    clean = read(as_csv(table))
    pd.testing.assert_frame_equal(
        read_table(tmp_path / "saved"), clean, check_dtype=form != "parquet"
    )
    stripped = table.map(lambda cell: cell.strip() if isinstance(cell, str) else cell)
    pd.testing.assert_frame_equal(clean, stripped, check_dtype=False)


def test_floats_come_back_to_the_last_digit(read):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(2000, 2)), columns=["a", "b"])
    assert read(as_csv(table)).equals(table)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "12", "-1,000,000"], [1234.5, 12, -1e6]),
        (["1.234,5", "0,25", "7"], [1234.5, 0.25, 7]),
        (["1 234,5", "1\u202f000"], [1234.5, 1000]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["$1,200.50", "-$3", "($4)", "5"], [1200.5, -3, -4, 5]),
        (["12,5 €", "3 €"], [12.5, 3]),
        (["￥１２", "¥−3"], [12, -3]),
        (["7%", "12.5 %", "0"], [0.07, 0.125, 0]),
        (["1.5", "NA", "None", "-", "#DIV/0!", "-inf"], [1.5, None, None, None, None, -np.inf]),
        (["007", "010", "123"], ["007", "010", "123"]),
        (["TRUE", "false", ""], [True, False, None]),
        (["None", "no", "NA", "N/A", "?"], ["None", "no", "NA", None, None]),
        (["0", "1", "2", "3+", "3+"], ["0", "1", "2", "3+", "3+"]),
        (["café", "cafe\u0301", "ｃａｆé", "café"], ["café"] * 4),
        (["C:\\", "men's", "a\nb"], ["C:\\", "men's", "a\nb"]),
        (["$-", "$ 5.50", "7.25-"], [0, 5.5, -7.25]),
        (["1", "1-", "2-", "10²"], ["1", "1-", "2-", "10²"]),
        (
            ["Dec-2015", "2016-01", "2016年2月"],
            pd.date_range("2015-12", "2016-02", freq="MS").tolist(),
        ),
        (["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"]),
        (["9:05", "1:30 PM"], [dt.time(9, 5), dt.time(13, 30)]),
    ],
)
def test_cells(read_column, cells, expected):
    assert read_column(cells) == expected


@pytest.mark.parametrize(
    "text",
    ["2024/3/25", "25.03.2024", "3/25/24", "25 March 2024", "Mar 25th, 2024", "Mon, 25 Mar 2024"],
)
def test_spellings_of_a_date_and_time(read_column, text):
    assert read_column([text, f"{text} 2:05 pm"]) == [
        dt.datetime(2024, 3, 25),
        dt.datetime(2024, 3, 25, 14, 5),
    ]


def test_time_zones_become_utc(read_column):
    assert len(set(read_column(["2024-03-25T08:00:00+08:00", "2024-03-25 00:00Z"]))) == 1


@pytest.mark.parametrize(
    ("cells", "message", "option", "expected"),
    [
        (
            ["01/02/2024"],
            "Row 2, column 'x'.*--date-order",
            {"date_order": "dmy"},
            dt.datetime(2024, 2, 1),
        ),
        (["1.234", "12.500"], "could be 1.234 or 1234.*--decimal", {"decimal": ","}, 1234),
        (["1,234", "12"], "could be 1234 or 1.234", {"decimal": ","}, 1.234),
        (["lost", *range(30)], "Row 2", {"missing": ["lost"], "keep_rows": [2]}, None),
        (
            [*range(30), "lost"],
            "Row 32, column 'x', holds 'lost'.*--missing",
            {"categorical": ["x"]},
            "0",
        ),
    ],
)
def test_an_ambiguous_cell_names_the_option_that_settles_it(
    read_column, cells, message, option, expected
):
    with pytest.raises(ValueError, match=message):
        read_column(cells, ";")
    assert read_column(cells, ";", **option)[0] == expected


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["13/01/2024", "01/13/2024"], "Row 3.*not a date in the order dmy"),
        (["1.5", "2.5", "3,5"], "Row 4.*decimal mark"),
        (["1.200 €", "900 €"], "could be 1.2 or 1200"),
        (["1.200", "950", "12.500"], "could be 1.2 or 1200"),
        (["5%", "7"], "one unit"),
        (["$5", "€7"], "one unit"),
        (["2024-01-01 10:00Z", "2024-01-01 10:00"], "time zone"),
    ],
)
def test_a_column_written_in_two_ways_is_refused(read_column, cells, message):
    with pytest.raises(ValueError, match=message):
        read_column(cells)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["a", "NA"], "'NA' is kept as a category"),
        (["a", "?", "?"], "read as a missing value, in 2 rows"),
        (["Yes", "yes"], "letter case"),
        (["1,234", "5"], "'1,234' is read as 1234"),
        (["1.200", "8.000"], "'1.200' is read as 1.2"),
        (["1,2", "2,3"], "'1,2' is read as 1.2"),
        (["x\nk,y\nk,z"], "stray quote"),
        (["5%"], "percentages"),
        (["25/3/24"], "two-digit years"),
    ],
)
def test_what_was_assumed_is_said(read_column, cells, message):
    with pytest.warns(UserWarning, match=message):
        read_column(cells)


def test_a_numeric_mark_matches_however_many_decimals_it_has(read_column):
    cells = ["-999.00", "-999", "-999.0", "-9990", "-999.05"]
    assert read_column(cells, missing=["-999"]) == [None, None, None, -9990, -999.05]


def test_months_with_a_point_are_dates(read_column):
    assert read_column(["01.2019", "10.2020"]) == [
        dt.datetime(2019, 1, 1),
        dt.datetime(2020, 10, 1),
    ]
    assert read_column(["10.2019", "11.2020"]) == [10.2019, 11.202]


def test_several_words_among_many_numbers_are_named(read_column):
    words = ["unknown", "refused", "lost", "tbd", "ask", "later", "private"]
    with pytest.raises(ValueError, match="holds 'unknown' among numbers"):
        read_column([*range(200), *words * 15])


def test_a_recurring_total_and_a_chance_sum_are_data(read):
    assert len(read("loss,n\n" + "Total,1\nPartial,1\n" * 4 + "Partial,8\n")) == 9


def test_a_usual_mark_can_be_a_real_value(read_column):
    assert read_column(["a", "N/A"], not_missing=["N/A"]) == ["a", "N/A"]


BODY = "".join(f"{'ab'[n % 2]},{n * 3 + 2},{'xy'[n % 2]}\n" for n in range(12))


@pytest.mark.parametrize(
    ("text", "message", "option"),
    [
        ("k,n,c\n,kg,\n" + BODY, "Row 2 looks like units.*'n'.*--skip-rows 2", {"skip_rows": [2]}),
        (
            "k,n,c\n键,数,类\n" + BODY,
            "Row 2 looks like units or a second header",
            {"skip_rows": [2]},
        ),
        ("k,n,c\n,-,\n" + BODY, "Row 2 holds only dashes", {"skip_rows": [2]}),
        ("k,n,c\n" + BODY + "合计,222,\n", "Row 14 looks like a totals row", {"skip_rows": [14]}),
        ("k,n,c\n" + BODY + ",222,\n", "Row 14.*sum of column 'n'", {"skip_rows": [14]}),
        ("k,n,c\n" + BODY + "All 12,222,x\n", "Row 14.*sum of column 'n'", {"skip_rows": [14]}),
        ("k,n,c\nTotal,222,x\n" + BODY, "Row 2 looks like a totals row", {"skip_rows": [2]}),
        ("k,n,c\n" + "Subtotal,1,x\n" * 2 + BODY, "Row 2.*totals", {"skip_rows": [2, 3]}),
        ("k,n,c\n" + BODY + "as of May,,\n", "Row 14.*footnote", {"skip_rows": [14]}),
        ("k,n,c\na,1,x,y\n" + BODY, "Row 2 has 4 cells, but the header has 3", {"skip_rows": [2]}),
        ("k,n,c\n" + BODY + "a,1\n", "Row 14 has 2 cells", {"skip_rows": [14]}),
        ("k,n,c\n" + BODY + "a,1\nb,1,x,y\n", "Row 14 has 2 cells", {"skip_rows": [14, 15]}),
        ("k,n,k\n" + BODY, "columns 1 and 3 are both 'k'", {"rename_duplicates": True}),
        (BODY, "Row 1 looks like data.*--header-row 0", {"header_row": 0}),
    ],
)
def test_a_doubtful_row_names_the_option_that_settles_it(read, text, message, option):
    with pytest.raises(ValueError, match=message):
        read(text)
    table = read(text, **option)
    assert (table.shape, table.iloc[:, 1].sum()) == ((12, 3), 222)


def test_a_doubtful_row_can_be_kept(read):
    assert len(read("k,n,c\n" + BODY + "Total,1,x\nb,1\n", keep_rows=[14, 15])) == 14


def test_faults_far_past_the_first_rows(read):
    text = "k,n,c\n" + BODY * 30_000
    with pytest.raises(ValueError, match="Row 360002 has 2 cells"):
        read(text + "a,1\n" + BODY)
    with pytest.raises(ValueError, match="Row 360002, column 'n', holds 'oops'"):
        read(text + "a,oops,x\n" + BODY)
    with pytest.warns(UserWarning, match="read as gb18030"):
        assert read((text + "晴天,1,多云\n").encode("gbk"))["k"].iloc[-1] == "晴天"


def test_encodings(read):
    text = "ville,prix\nOrléans,1\nBesançon,2\n"
    with pytest.warns(UserWarning, match="read as cp1252"):
        assert read(text.encode("cp1252"))["ville"].tolist() == ["Orléans", "Besançon"]
    assert read("a,b\nпривет,1\n".encode("cp1251"), encoding="cp1251")["a"][0] == "привет"
    with pytest.raises(ValueError, match="--encoding"):
        read(text.encode("cp1252"), encoding="utf-8")


@pytest.mark.filterwarnings("error")
def test_a_clean_file_says_nothing(read):
    assert read("only\nnew york\nlos angeles\n")["only"].tolist() == ["new york", "los angeles"]
    assert read("0,1\n5,6\n").to_dict("list") == {"0": [5], "1": [6]}
    assert read("天气,是否\n晴,是\n").shape == (1, 2)


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(b"a;b\n1;x\n"))))
    assert read_table("-").to_dict("list") == {"a": [1], "b": ["x"]}


def test_sheets_and_merged_cells(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("数据")
    for row in ["region", "code"], ["north", "007"], [None, "008"]:
        sheet.append(row)
    sheet.merge_cells("A2:A3")
    book.save(tmp_path / "book.xlsx")
    for choice in (None, "数据", 2):
        table = read_table(tmp_path / "book.xlsx", sheet=choice)
        assert table.to_dict("list") == {"region": ["north"] * 2, "code": ["007", "008"]}
    with pytest.raises(ValueError, match=r"no sheet 'x'.*数据"):
        read_table(tmp_path / "book.xlsx", sheet="x")
    sheet["XFD1048576"] = "stray"
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(ValueError, match="XFD1048576, past the limit"):
        read_table(tmp_path / "book.xlsx")


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_merged_cells_fill_their_rows_in_their_own_sheet(tmp_path, suffix):
    rows = {"region": ["N"] * 3 + ["S"] * 2, "town": list("aabcc"), "n": [1, 2, 3, 4, 5]}
    gaps = pd.DataFrame({"k": ["x", None, "y"], "n": [1, 2, 3]})
    with pd.ExcelWriter(path := tmp_path / f"book.{suffix}") as book:
        for name in ("before", "merged", "after"):
            if name == "merged":  # pandas merges the repeated labels of an index
                table = pd.DataFrame(rows).set_index(["region", "town", "n"]).assign(y=1)
                table.to_excel(book, sheet_name=name, startrow=2, startcol=1)
            else:
                gaps.to_excel(book, sheet_name=name, index=False, startrow=2, startcol=1)
    assert read_table(path, sheet="merged").drop(columns="y").to_dict("list") == rows
    for name in ("before", "after"):
        assert read_table(path, sheet=name)["k"].isna().tolist() == [False, True, False]


def test_merged_cells_in_ods_after_repeated_rows_and_columns(tmp_path):
    def row(*cells, **settings):
        sheet.addElement(line := TableRow(**settings))
        for cell in cells:
            line.addElement(cell)

    def number(value, **settings):
        return TableCell(valuetype="float", value=value, **settings)

    book = OpenDocumentSpreadsheet()
    book.spreadsheet.addElement(sheet := Table(name="data"))
    row(number(1, numbercolumnsrepeated=3), numberrowsrepeated=2)
    row(number(2, numbercolumnsrepeated=2), number(7, numberrowsspanned=2))
    row(number(3, numbercolumnsrepeated=2), CoveredTableCell())
    book.save(path := tmp_path / "book.ods")
    assert read_table(path, header_row=0)["column_3"].tolist() == [1, 1, 7, 7]


def zipped():
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("[Content_Types].xml", "a letter, not a workbook")
    return stream.getvalue()


BAD_FILES = {
    "is empty": b"",
    "It is empty": b"\n\n,,\n",
    "header but no rows": b"a,b\n",
    "binary": np.random.default_rng(0).bytes(3000),
    "binary file|NUL": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(200),
    "damaged or truncated": gzip.compress(BODY.encode())[:-12],
    "not a spreadsheet": zipped(),
    "damaged Parquet": b"PAR1\x15" + bytes(50),
    "Line 2 is not one JSON object": b'{"a": 1}\n{"a": \n',
    "only lists or other objects": b'{"a": {"x": 1, "y": 2}}',
    "web page": b"<html><table></table></html>",
    "Row 2 opens a quote": b'a,b\n1,"x\n2,y\n3,z\n',
    "more than 100,000 columns": b"a," * 100_001 + b"\n" + b"1," * 100_001,
}


@pytest.mark.parametrize("message", BAD_FILES)
def test_a_file_that_is_no_table_gets_a_plain_message(read, message):
    with pytest.raises(ValueError, match=message):
        read(BAD_FILES[message])


def test_a_file_that_unpacks_beyond_reason_is_refused(read, monkeypatch):
    monkeypatch.setattr("whytree._files.source._LARGE_BYTES", 1 << 20)
    with pytest.raises(ValueError, match="more than 250 times its size"):
        read(gzip.compress(b"a,b\n" + b"1,2\n" * 2_000_000))


def test_a_column_of_words_that_turns_blank_for_long(read):
    table = read("n,word\n" + "1,a\n" * 500 + "2,\n" * 1_500_000 + "3,b\n")
    assert table["word"].value_counts().to_dict() == {"a": 500, "b": 1}


@pytest.mark.parametrize("late", [["02134"], ["02134", None], ["00000"], ["2134"]])
def test_padded_codes_read_the_same_wherever_they_begin(read, late):
    def codes(cells):
        return read("n,code\n" + "".join(f"1,{cell or ''}\n" for cell in cells))["code"]

    early = [str(code) for code in range(94000, 95000)]
    last, first = codes(early + late), codes(late + early)
    assert last.dtype == first.dtype
    assert last[1000] == first[0] == (2134 if late == ["2134"] else late[0])


def test_codes_stay_text_where_long_stretches_look_like_numbers(read):
    table = read("n,code\n" + "1,A1\n" * 500 + "2,007\n" * 1_500_000, categorical=["code"])
    assert table["code"].value_counts().to_dict() == {"A1": 500, "007": 1_500_000}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (",,age,y\nN,ann,30,no\nS,bob,31,yes\n", ["column_1", "column_2", "age", "y"]),
        ("# of kids,age,y,\n1,30,no,check\n2,31,yes,\n", ["# of kids", "age", "y", "column_4"]),
        ("Preis, netto;Menge, kg\n1,5;2,5\n3,5;4,5\n", ["Preis, netto", "Menge, kg"]),
        ("rating,y\nGood,1\nAverage,0\n", ["rating", "y"]),
        ("kids,y\n3+,no\n0,yes\n1,no\n2,no\n", ["kids", "y"]),
    ],
)
def test_odd_but_ordinary_tables_keep_their_header_and_rows(read, text, names):
    table = read(text)
    assert (table.columns.tolist(), len(table)) == (names, text.count("\n") - 1)


@pytest.mark.parametrize("codes", [["3.1", "3.10"], ["1E5", "7"], ["1" * 20, "1" * 19 + "2"]])
def test_declared_codes_stay_as_written(read, codes):
    assert (
        read("v,y\n" + "".join(f"{c},a\n" for c in codes), categorical=["v"])["v"].tolist() == codes
    )


def test_a_gap_in_a_single_column_is_a_blank_value(read):
    assert read('x\n1\n""\n9\n\n')["x"].isna().tolist() == [False, True, False]


@pytest.mark.parametrize("ids", [[7, 3, 4], pd.RangeIndex(7, 1, -2)])
def test_the_index_of_a_parquet_file_comes_first(tmp_path, ids):
    pd.DataFrame({"y": [1, 2, 1]}, pd.Index(ids, name="id")).to_parquet(tmp_path / "t")
    assert list(read_table(tmp_path / "t").to_dict("list").items()) == [
        ("id", list(ids)),
        ("y", [1, 2, 1]),
    ]
