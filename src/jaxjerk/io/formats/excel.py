"""Excel workbooks. A sheet is read as the text that Excel would save, so it may have the layout of any text format."""

import csv
import datetime
import io
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from jaxjerk.errors import FileError, JaxJerkError, OptionError
from jaxjerk.io.layout import Layout
from jaxjerk.io.libraries import library, parsing
from jaxjerk.io.limits import check_unpacked
from jaxjerk.io.options import ReadOptions, spelled
from jaxjerk.io.table import listed
from jaxjerk.io.text import Text, width_of

_OLD_SIGNATURE = b"\xd0\xcf\x11\xe0"
Sheets = Iterator[tuple[str, Iterable[Iterable[Any]]]]


def matches(path: Path) -> bool:
    """Return whether a file is a workbook. A .xls needs Excel's signature, as instruments give text that suffix too."""
    if path.suffix.lower() != ".xls":
        return path.suffix.lower() in (".xlsx", ".xlsm")
    with parsing(path, "an Excel workbook"), path.open("rb") as file:
        return file.read(4) == _OLD_SIGNATURE


def read(path: Path, options: ReadOptions, layout_of_text: Callable[[Text], Layout]) -> Layout:
    """Return the chosen sheet, or else the only one that holds motion."""
    sheets = sheet_texts(path, options.sheet)
    names, contents = list(sheets), {name: content for name, content in sheets.items() if content.strip()}
    if options.sheet not in (None, *names):
        raise OptionError(f"{path} has no sheet {options.sheet!r}: its sheets are {listed(names)}")
    if not contents:
        raise FileError(f"{path} holds no rows of numbers")

    layouts, errors = {}, {}
    for name, content in contents.items():
        try:
            layouts[name] = layout_of_text(Text(f"{path}, sheet {name!r}", content, of_sheet=True))
        except JaxJerkError as error:
            errors[name] = error
    moving = [name for name, layout in layouts.items() if layout.motion]
    if len(moving) > 1:
        raise OptionError(
            f"{path} has motion in the sheets {listed(moving)}. Choose one, as in {spelled('sheet', moving[0])}"
        )
    name = moving[0] if moving else max(contents, key=lambda name: len(contents[name]))
    if name in errors:
        raise errors[name]
    layouts[name].table.omissions.extend(f"left out: the sheet {other}" for other in contents if other != name)
    return replace(layouts[name].taking("sheet"), format=f"Excel sheet {name!r}, as {layouts[name].format}")


def sheet_texts(path: Path, only: str | None = None) -> dict[str, str]:
    """Return each sheet as text with tabs. With `only`, the others are left empty."""
    with parsing(path, "an Excel workbook"):
        sheets = _old_sheets(path) if path.suffix.lower() == ".xls" else _sheets(path)
        return {name: _as_text(rows) if only in (None, name) else "" for name, rows in sheets}


def _sheets(path: Path) -> Sheets:
    openpyxl = library("openpyxl", "excel", path)
    with zipfile.ZipFile(path) as archive:
        check_unpacked(path, sum(member.file_size for member in archive.infolist()))
    with path.open("rb") as file, closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book:
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # Some programs state a wrong size, which would cut off the rows.
            yield sheet.title, sheet.iter_rows(values_only=True)


def _old_sheets(path: Path) -> Sheets:
    xlrd = library("xlrd", "excel", path)
    book = xlrd.open_workbook(path, logfile=io.StringIO())

    def value(cell: Any) -> Any:
        if cell.ctype == xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
            return moment.time() if cell.value < 1 else moment
        return xlrd.error_text_from_code[cell.value] if cell.ctype == xlrd.XL_CELL_ERROR else cell.value

    for sheet in book.sheets():
        yield sheet.name, (map(value, row) for row in sheet.get_rows())


def _as_text(rows: Iterable[Iterable[Any]]) -> str:
    content = io.StringIO()
    writer = csv.writer(content, delimiter="\t", lineterminator="\n")
    for row in rows:
        cells = list(map(_cell, row))
        writer.writerow(cells[: width_of(cells)] or ["", ""])
    return content.getvalue()


def _cell(value: Any) -> str:
    """Return a cell as text. Line breaks are dropped, so that messages give the sheet's own row numbers."""
    if isinstance(value, datetime.timedelta):
        value = value.total_seconds()
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else " ".join(str(value).splitlines())
