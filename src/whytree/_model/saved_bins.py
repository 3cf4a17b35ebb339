"""A binning as plain data, for its file and its pickle."""

import msgspec

from whytree._model.bins import Binning, ColumnBins
from whytree._model.damage import require
from whytree._model.saved_form import SavedColumn, pack_column, unpack_column
from whytree._table.identity import Plain
from whytree._table.schema import Schema


class SavedBinning(msgspec.Struct, forbid_unknown_fields=True):
    named_columns: bool
    column_keys: tuple[str, ...] | None
    columns: list[SavedColumn]
    bins: tuple[ColumnBins, ...]
    positive: Plain


def pack_binning(binning: Binning) -> SavedBinning:
    schema = binning.schema
    columns = list(map(pack_column, schema))
    return SavedBinning(schema.is_named, schema.keys, columns, binning.columns, binning.positive)


def unpack_binning(saved: SavedBinning) -> Binning:
    columns = tuple(map(unpack_column, saved.columns))
    schema = Schema(columns, saved.named_columns, saved.column_keys)
    require(0 < len(schema) == len(set(schema.names)) == len(saved.bins), "columns")
    require(schema.keys is None or len(schema.keys) == len(schema), "column_keys")
    for column, bins in zip(schema, saved.bins, strict=True):
        bins.check(column)
    return Binning(schema, saved.bins, saved.positive)
