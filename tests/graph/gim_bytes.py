"""Edits the bytes of a .gim unit. docs/format.md has the layout."""

import ctypes
import struct

VERSION_AT, SIZE_AT, CHECKSUM_AT, SUMMED_FROM, COUNTS_AT, TABLES_AT = 8, 16, 24, 32, 56, 88
RECORD_SIZES = [1, 8, 16, 48, 24, 36, 24, 4]


def xxh3(data):
    function = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
    function.argtypes, function.restype = (ctypes.c_char_p, ctypes.c_size_t), ctypes.c_uint64
    return function(data, len(data))


def patched(data, at, new):
    return data[:at] + new + data[at + len(new):]


def resealed(data):
    """With the size and the checksum that suit it."""
    return patched(data, SIZE_AT, struct.pack("<QQ", len(data), xxh3(data[SUMMED_FROM:])))


def contents_at(data):
    sizes = [count * size for count, size in zip(struct.unpack_from("<8I", data, COUNTS_AT), RECORD_SIZES)]
    return TABLES_AT + sum(size + -size % 8 for size in sizes)
