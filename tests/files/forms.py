"""Ways in which people and programs save the same table."""

import gzip
import unicodedata

import pandas as pd
import xlwt


def as_csv(table, **options):
    return table.to_csv(index=False, **{"lineterminator": "\n", **options})


def with_decimal_commas(table):
    return as_csv(table, sep=";", decimal=",")


def with_dates(layout):
    return lambda table: as_csv(table, date_format=layout)


def with_spaces(table):
    padded = table.map(lambda cell: f" {cell}\u00a0 " if isinstance(cell, str) else cell)
    return as_csv(padded.rename(columns=lambda name: f"{name} "))


def with_gaps(table):
    header, *rows = as_csv(table).splitlines()
    gap = "," * header.count(",")
    return "\n".join(["", header, gap, *rows[:3], "", " ", *rows[3:], gap, "", ""])


def with_blank_columns(table):
    return "".join(f",{line},,\n" for line in as_csv(table).splitlines())


def with_title(table):
    commas = "," * (table.shape[1] - 2)
    return f"Quarterly report,{commas}\nExported,2024-01-31{commas}\n,{commas}\n" + as_csv(table)


def with_repeated_header(table):
    return as_csv(table[:5]) + as_csv(table[5:])


TEXT_FORMS = {
    "crlf": lambda table: as_csv(table, lineterminator="\r\n"),
    "cr": lambda table: as_csv(table, lineterminator="\r"),
    "tabs": lambda table: as_csv(table, sep="\t"),
    "bars": lambda table: as_csv(table, sep="|"),
    "decimal commas": with_decimal_commas,
    "sep line": lambda table: "sep=;\n" + with_decimal_commas(table),
    "all quoted": lambda table: as_csv(table, quoting=1),
    "spaces": with_spaces,
    "gaps": with_gaps,
    "blank columns": with_blank_columns,
    "title": with_title,
    "comment": lambda table: "# made by hand, in a hurry\n" + as_csv(table),
    "footnote": lambda table: as_csv(table) + "\nSource: our own records\n",
    "repeated header": with_repeated_header,
    "decomposed": lambda table: unicodedata.normalize("NFD", as_csv(table)),
    **{
        f"blank {mark}": lambda t, mark=mark: as_csv(t, na_rep=mark)
        for mark in ("?", "#N/A", "NULL")
    },
    **{
        f"dates {how}": with_dates(how)
        for how in ("%d/%m/%Y", "%m/%d/%Y", "%d-%b-%y", "%Y年%m月%d日")
    },
    "json lines": lambda t: t.to_json(orient="records", lines=True, date_format="iso"),
}


def write_xls(table, path):
    book = xlwt.Workbook()
    sheet, day = book.add_sheet("data"), xlwt.easyxf(num_format_str="yyyy-mm-dd")
    for row, cells in enumerate([table.columns, *table.astype(object).to_numpy().tolist()]):
        for at, cell in enumerate(cells):
            if not pd.isna(cell):
                sheet.write(row, at, cell, *[day] * isinstance(cell, pd.Timestamp))
    with path.open("wb") as stream:
        book.save(stream)


def write_sheet(engine, **options):
    def write(table, path):
        with path.open("wb") as stream:
            table.to_excel(stream, index=False, engine=engine, **options)

    return write


def encoded(form, encoding="utf-8"):
    return lambda table, path: path.write_bytes(form(table).encode(encoding))


FORMS = {
    **{name: encoded(form) for name, form in TEXT_FORMS.items()},
    **{e: encoded(as_csv, e) for e in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030")},
    "gzip": lambda table, path: path.write_bytes(gzip.compress(as_csv(table).encode())),
    "parquet": lambda table, path: table.to_parquet(path),
    "xlsx": write_sheet("openpyxl"),
    "xlsx from C4": write_sheet("openpyxl", startrow=3, startcol=2),
    "ods": write_sheet("odf"),
    "xls": write_xls,
}
