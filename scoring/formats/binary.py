"""Parquet files and Excel workbooks."""

import io
import warnings
from collections.abc import Iterator
from typing import Any

import pyarrow as pa  # type: ignore[import-untyped]

from scoring.files import File, check_size
from scoring.findings import input_error
from scoring.formats.grids import Grid, Line
from scoring.formats.json import as_cell, plain_values
from scoring.formats.limits import check_cells, check_rows
from scoring.problems import InputError

PARQUET = b"PAR1"
BATCH = 256
"""Rows unpacked at a time. A value that is stored once may stand for gigabytes."""


def is_parquet(file: File) -> bool:
    return file.data.startswith(PARQUET) and b"\0" in file.data


def read_parquet(file: File) -> list[dict[str, Any]]:
    from pyarrow import parquet

    records, size = [], 0
    try:
        reader = parquet.ParquetFile(pa.BufferReader(file.data))
        groups = list(map(reader.metadata.row_group, range(reader.num_row_groups)))
        chunks = [group.column(column) for group in groups for column in range(group.num_columns)]
        check_rows(file.name, reader.metadata.num_rows)
        check_cells(file.name, sum(chunk.num_values for chunk in chunks))
        check_size(file.name, sum(chunk.total_uncompressed_size for chunk in chunks))
        # pandas stores an index that does not count the rows under this name.
        names = ["" if name == "__index_level_0__" else name for name in reader.schema_arrow.names]
        for batch in reader.iter_batches(BATCH, use_threads=False):
            check_size(file.name, size := size + batch.nbytes)
            records += plain_values(file.name, batch.rename_columns(names).to_pylist())
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise input_error(file.name, "is a damaged Parquet file", "Write it again, or as CSV.") from error
    return records


def read_workbook(file: File) -> Grid:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(file.data), read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if any(_lines(file.name, sheet))]
            if len(sheets) > 1:
                cause = "has several sheets, and any of them could be meant"
                raise input_error(file.name, cause, "Keep only one.", *(sheet.title for sheet in sheets[:3]))
            return Grid.of(file.name, _lines(file.name, sheets[0]) if sheets else (), may_leave_off=True)
    except InputError:
        raise
    except Exception as error:
        # The library passes on whatever its zip and XML parsers raise.
        raise input_error(file.name, "is a damaged workbook", "Save it as CSV (UTF-8).") from error


def _lines(name: str, sheet: Any) -> Iterator[Line]:
    # The size that a sheet declares is often wrong.
    sheet.reset_dimensions()
    size = length = 0
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        check_rows(name, number, "lines")
        check_cells(name, size := size + len(values))
        cells = list(map(as_cell, values))
        check_size(name, length := length + sum(map(len, cells)))
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Line(number, cells)
