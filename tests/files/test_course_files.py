"""Files as tutorials, R, Weka and statistics packages save them."""

import gzip
import io
import json
import sys
import warnings
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from whytree import read_table
from whytree._files import source
from whytree._files.options import ReadOptions
from whytree._files.reading import TableFile
from whytree._fit.dataset import Roles
from whytree._screening.columns import is_identifier

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TABLE = {"age": [20, 35, 41], "home": ["rent", "own", "rent"], "rate": [1.5, 2.25, 3.0]}
CSV = "age,home,rate\n20,rent,1.5\n35,own,2.25\n41,rent,3\n"


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(content, **options):
    Path("file").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table("file", **options)


def cells(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("list")


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


ROWS = pd.DataFrame(TABLE).to_dict("records")
FORMS = {
    "spaces": CSV.replace(",", " "),
    "aligned": "  age  home   rate \n   20  rent   1.5\n   35   own  2.25  \n   41  rent   3\n",
    "tabs and spaces": "age home\trate\n20\t\trent 1.5\n35 own 2.25\n41 rent  3\n",
    "wide spaces": CSV.replace(",", "\u3000"),
    "spaces and decimal commas": CSV.replace(",", " ").replace(".", ","),
    "a comment": "# made by hand, for a class\n" + CSV.replace(",", " "),
    "a title": "Loans of the last three years\n" + CSV.replace(",", " "),
    "a title and a gap": "Loans\n\n" + CSV.replace(",", " "),
    "R": '"age" "home" "rate"\n"1" 20 "rent" 1.5\n"2" 35 "own" 2.25\n"4" 41 "rent" 3\n',
    "R with commas": '"age","home","rate"\n"1",20,"rent",1.5\n"2",35,"own",2.25\n"4",41,"rent",3\n',
    "R with tabs": "age\thome\trate\na\t20\trent\t1.5\nb\t35\town\t2.25\nc\t41\trent\t3\n",
    "printed by pandas": pd.DataFrame(TABLE).to_string(),
    "full-width commas": CSV.replace(",", "，"),
    "full-width semicolons": CSV.replace(",", "；"),
    "full-width commas and spaces": CSV.replace(",", "， "),
    "both commas": "age，home，rate\n20,rent，1.5\n35，own，2.25\n41,rent,3\n",
    "full-width commas in the header": CSV.replace(",", "，", 2),
    "a title with full-width commas": "贷款，按年，全部\n" + CSV,
    "JSON": json.dumps(ROWS),
    "indented JSON": json.dumps(ROWS, indent=2),
    "ARFF": "% about\n@RELATION two words\n@ATTRIBUTE\tage\tINTEGER [0,99]\n"
    "@attribute 'home' { rent, own }\n@attribute rate integer % a remark\n@data\n"
    "20,rent,1.5\n% between\n35, 'own', 2.25\n{0 41, 2 3}\n",
}


@pytest.mark.parametrize("saving", ["plain", "windows", "utf-16", "gzip", "zip"])
@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_table(form, saving):
    text = FORMS[form]
    content = {
        "plain": text,
        "windows": text.replace("\n", "\r\n").encode("utf-8-sig"),
        "utf-16": text.encode("utf-16"),
        "gzip": gzip.compress(text.encode()),
        "zip": zipped({"a/t.txt": text, "README.txt": "", "__MACOSX/._t": "", "t.names": ""}),
    }[saving]
    assert cells(read(content)) == TABLE


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('a b\n"x,  y" 1\n"say \\"no\\"" 2\n', {"a": ["x,  y", 'say "no"'], "b": [1, 2]}),
        ('a b\n"two\n lines" 1\nz 2\n', {"a": ["two\n lines", "z"], "b": [1, 2]}),
        ("a b c\n1  x\n2 5 y\n", {"a": [1, 2], "b": [None, 5], "c": ["x", "y"]}),
        ('名，注\n甲，"好，很好"\n乙，差\n', {"名": ["甲", "乙"], "注": ["好，很好", "差"]}),
        ("名,注\n甲,好，很好\n乙,差，很差\n", {"名": ["甲", "乙"], "注": ["好，很好", "差，很差"]}),
        ("full name\tage\nA B\t1\nC D\t2\n", {"full name": ["A B", "C D"], "age": [1, 2]}),
        ("Two words\nfull name,age\nA B,1\nC D,2\n", {"full name": ["A B", "C D"], "age": [1, 2]}),
        ('x y\tcar\n1   2\t"a b"\n3   4\t"c"\n', {"x": [1, 3], "y": [2, 4], "car": ["a b", "c"]}),
        ('"a","b"\n"x",1\nNA,NA\n"Na",2\n', {"a": ["x", None, "Na"], "b": [1, None, 2]}),
        ('"a" "b"\n"NA" 1\nNA 2\n"NA NA" NA\n', {"a": ["NA", None, "NA NA"], "b": [1, 2, None]}),
        ("a,b\nNA,1\nZA,2\n", {"a": ["NA", "ZA"], "b": [1, 2]}),
    ],
)
def test_cells_stay_whole(text, expected):
    assert cells(read(text)) == expected


@pytest.mark.parametrize(
    "text", ["city\nNew York\nSan Jose\n", "day\n5 Mar 2024\n6 Mar 2024\n", "a:b\n1:x\n2:y\n"]
)
def test_one_column_stays_one_and_is_never_silent(text):
    with pytest.warns(UserWarning, match="read as one column"):
        assert read(text).shape == (2, 1)


def test_a_byte_order_mark_is_no_part_of_the_text_under_any_name_of_utf16():
    assert (
        cells(read(("\ufeff" + FORMS["JSON"]).encode("utf-16-be"), encoding="utf-16-be")) == TABLE
    )


def test_a_delimiter_can_be_given():
    assert read("1 2\n3\t\t4\n", delimiter="whitespace", header_row=0).shape == (2, 2)
    assert cells(read(CSV.replace(",", "、"), delimiter="、")) == TABLE
    assert read("full name\nA B\nC D\n", delimiter=",").shape == (2, 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a b c\n" + "1 2 x\n" * 9 + "3 y\n4 5 z\n", "Row 11 has 2 cells"),
        ("a，b\n" + "1，x\n" * 9 + "2，y，z\n", "Row 11 has 3 cells.*'，'"),
        ("a,b\n1,5,x\n2,5,y\n", "Row 2 has 3 cells"),
        ('[{"a": 1}, 2]', "Item 2 is not a JSON object"),
        ('[{"a": 1}, {"a"', "not one JSON object or array"),
        ("[]", "no rows"),
        ("@relation r\n@attribute a {x,y}\n@data\nx\n5%\n", "Line 5 gives 'a' the value '5'"),
        ("@relation r\n@attribute a date\n@data\nsoon\n", "'soon', which is not a date"),
        (zipped({"a.csv": CSV, "b.csv": CSV}), r"'a.csv', 'b.csv'.*as in file.a\.csv"),
        (zipped({"README.md": ""}), "holds no table"),
        (zipped({"a.zip": zipped({"a.csv": CSV})}), "zip inside a zip"),
        (zipped({"a.csv": CSV})[:-30], "damaged"),
        (b"$FL2" + bytes(50), "damaged"),
        (b"%PDF-1.7\n", "ARFF, Stata, SPSS and SAS"),
        (b"SQLite format 3\0" + bytes(range(256)), "ARFF, Stata, SPSS and SAS"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_refusals_name_the_cause(content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_a_path_leads_into_a_zip():
    pd.DataFrame(TABLE).to_excel(book := io.BytesIO(), index=False)
    Path("d.zip").write_bytes(zipped({"in/a.xlsx": book.getvalue(), "b.csv": "x,y\n1,a\n"}))
    assert cells(read_table("d.zip/in/a.xlsx")) == TABLE
    assert cells(read_table(Path("d.zip", "b.csv"))) == {"x": [1], "y": ["a"]}
    with pytest.raises(ValueError, match=r"has no 'c\.csv'"):
        read_table("d.zip/c.csv")


def test_the_limit_on_unpacking_holds_for_zips_and_sparse_arff(monkeypatch):
    monkeypatch.setattr(source, "_LARGE_BYTES", 1000)
    attributes = "".join(f"@attribute a{n} real\n" for n in range(3000))
    for content in (
        zipped({"a.csv": "a,b\n" + "1,2\n" * 100_000}),
        f"@relation r\n{attributes}@data\n" + "{}\n" * 30_000,
    ):
        with pytest.raises(ValueError, match="times its size"):
            read(content)


def test_arff_keeps_its_declared_types():
    table = read(
        "@relation 贷款\n@attribute grade {1,2,'N/A'}\n@attribute '住 房' {租,'自 有'}\n"
        '@attribute day date "dd/MM/yyyy HH:mm"\n@attribute note string\n@attribute n numeric\n'
        "@data\n1,租,'05/03/2024 14:30','it\\'s',?\n'N/A','自 有',?,007,2\n?,?,?,?,3\n"
    )
    assert cells(table) == {
        "grade": ["1", "N/A", None],
        "住 房": ["租", "自 有", None],
        "day": [pd.Timestamp("2024-03-05 14:30"), None, None],
        "note": ["it's", "007", None],
        "n": [None, 2, 3],
    }
    assert list(read(FORMS["ARFF"])["home"].cat.categories) == ["rent", "own"]


SURVEY = pd.DataFrame(
    {
        "home": [1.0, 2, 1, np.nan],
        "age": [20.0, 35, 89, 50],
        "town": ["北京", "Köln", "", "Oslo"],
        "day": pd.to_datetime(["2024-03-05", None, "1950-01-01", "2000-02-29"]),
    }
)
LABELS = {"home": {1: "rent", 2: "自有"}, "age": {89: "89 or older"}}


@pytest.mark.parametrize("kind", ["dta", "sav", "xport"])
def test_statistical_files_keep_labels_blanks_and_dates(kind):
    labelled = {} if kind == "xport" else {"variable_value_labels": LABELS}
    getattr(pyreadstat, f"write_{kind}")(SURVEY, "saved", **labelled)
    with warnings.catch_warnings(record=True, action="always") as notices:
        table = read(zipped({"survey": Path("saved").read_bytes()}))
    assert cells(table) == cells(SURVEY) | {
        "home": ["rent", "自有", "rent", None] if labelled else [1, 2, 1, None],
        "town": ["北京", "Köln", None, "Oslo"],
    }
    assert any("89 = 89 or older" in str(notice.message) for notice in notices) == bool(labelled)


def test_spss_missing_values_order_and_twin_labels():
    pyreadstat.write_sav(
        pd.DataFrame({"mood": [3.0, 1, 9, 2], "job": [1.0, 2, 3, 4]}),
        "saved",
        variable_value_labels={
            "mood": {1: "low", 2: "fair", 3: "high", 9: "refused"},
            "job": {1: "other", 2: "other", 3: "unsure"},
        },
        missing_ranges={"mood": [9]},
        variable_measure={"mood": "ordinal", "job": "nominal"},
    )
    table = read_table("saved", missing=["unsure"])
    assert cells(table) == {
        "mood": ["high", "low", None, "fair"],
        "job": ["other (1)", "other (2)", None, "4"],
    }
    assert table["mood"].cat.ordered and list(table["mood"].cat.categories) == [
        "low",
        "fair",
        "high",
    ]


@pytest.mark.parametrize("version", [114, 117, 118])
def test_statas_floats_read_as_they_were_typed(version):
    table = pd.DataFrame({"x": np.float32([5.1, 0.3]), "y": pd.Categorical(["b", "a"])})
    table.to_stata("saved", write_index=False, version=version)
    assert cells(read_table("saved")) == {"x": [5.1, 0.3], "y": ["b", "a"]}


def test_without_the_extra_the_message_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(ValueError, match="`stats` extra"):
        read(b"$FL2" + bytes(50))


def test_a_guessed_encoding_shows_a_word():
    with pytest.warns(UserWarning, match="such as '(男|ÄÐ)'"):
        read(("sex,n\n" + "男,1\n女,2\n" * 3).encode("gbk"))


@pytest.mark.parametrize("header", ['"a","y"', '"","a","y"', '"rownames","a","y"'])
def test_row_labels_stay_out_of_the_model_however_few(header):
    Path("t").write_text(f'{header}\n"1",5,"no"\n"4",6,"no"\n"9",5,"yes"\n')
    file = TableFile("t", ReadOptions())
    assert list(Roles.of(file, ["y"], "auto", [], [], [], {}, {}, {}).read(file).X) == ["a"]


def test_numbers_that_rise_with_gaps_are_identifiers_but_sorted_quantities_are_not():
    rng = np.random.default_rng(0)

    def rising(start, most_gap, name="x", n=200):
        return pd.Series(start + rng.integers(1, most_gap, n).cumsum(), name=name)

    assert is_identifier(rising(0, 4))
    assert is_identifier(rising(62_220_000, 900))
    assert is_identifier(rising(100, 900, "account", 20))
    assert not is_identifier(rising(20_000, 900, "income"))
    assert not is_identifier(rising(18, 4, "age", 20))
    assert not is_identifier(pd.Series(range(0, 400, 2), name="dose"))
