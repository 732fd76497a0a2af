"""Columns of text as Arrow arrays.

Arrow imports pandas as soon as it converts a Python object, so arrays are made from buffers here.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.compute as pc  # type: ignore[import-untyped]
from numpy.typing import NDArray

from scoring.formats.text import unify_line_ends
from scoring.items import Column, Indices, Mask

Array: TypeAlias = pa.Array

# Arrow's own allocator reserves gigabytes, which a worker's memory limit would count.
pa.set_memory_pool(pa.system_memory_pool())


def from_texts(texts: Sequence[str]) -> Array:
    """No text holds a NUL: every reader refuses it."""
    data = "\0".join(texts).encode()
    ends = pa.py_buffer(np.array([0, len(data)], np.int32))
    whole = pa.Array.from_buffers(pa.string(), 1, [None, ends, pa.py_buffer(data)])
    return pc.split_pattern(whole, "\0").values[: len(texts)]


def _from_indices(indices: Indices) -> Array:
    data = pa.py_buffer(np.ascontiguousarray(indices, np.int64))
    return pa.Array.from_buffers(pa.int64(), len(indices), [None, data])


def to_column(array: Array) -> Column[str]:
    encoded = array.dictionary_encode()
    return Column(np.from_dlpack(encoded.indices).astype(np.intp), encoded.dictionary.to_pylist())


def to_numbers(array: Array) -> NDArray[np.float64] | None:
    """None unless every text is a plain, finite number."""
    try:
        numbers = np.asarray(np.from_dlpack(array.cast(pa.float64())), np.float64)
    except pa.ArrowInvalid:
        return None
    return numbers if np.isfinite(numbers).all() else None


def take(array: Array, rows: Indices) -> Array:
    return array.take(_from_indices(rows))


def split_lines(text: str) -> Array:
    return pc.split_pattern(from_texts([unify_line_ends(text)]), "\n").values


def split(array: Array, separator: str | None = None) -> tuple[Array, Indices]:
    """All parts of all texts, and how many each text has. Without a separator, at runs of spaces."""
    parts = pc.split_pattern(array, separator) if separator else pc.ascii_split_whitespace(array)
    return parts.values, np.diff(np.from_dlpack(parts.offsets)).astype(np.intp)


def trim(array: Array) -> Array:
    return pc.utf8_trim_whitespace(array)


def filled(array: Array) -> Mask:
    return np.from_dlpack(pc.binary_length(array)) != 0


def positions(array: Array, among: Array) -> Indices:
    """Where each text first stands in `among`, or -1."""
    found = pc.index_in(array, value_set=among).cast(pa.int64())
    return np.from_dlpack(pc.coalesce(found, _from_indices(np.array([-1]))[0])).astype(np.intp)


def differences(a: Array, b: Array) -> Indices:
    """The rows at which two arrays of one length differ."""
    return np.flatnonzero(np.from_dlpack(pc.not_equal(a, b).cast(pa.uint8())))


def has_match(array: Array, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(array, pattern)).as_py())


def without_decimal_zeros(array: Array) -> Array:
    """pandas writes ids and class numbers as 7.0 once they have been floats."""
    if not len(array) or not array[0].as_py().endswith(".0"):
        return array
    is_whole = pc.all(pc.match_substring_regex(array, r"^\d+\.0$")).as_py()
    return pc.replace_substring(array, ".0", "") if is_whole else array
