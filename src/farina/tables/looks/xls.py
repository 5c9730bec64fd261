"""The looks of an xls sheet, from the records and the container that Microsoft's [MS-XLS] and [MS-CFB] describe."""

from collections.abc import Iterator, Sequence
from struct import iter_unpack, unpack_from

from farina.tables.looks.findings import Look, SheetLooks, looks_of_styles

SIGNATURE = bytes.fromhex("d0cf11e0a1b11ae1")

_START = 0x809
_END = 0x0A
_SHEET = 0x85
_FORMAT = 0x41E
_STYLE = 0xE0
_ROW = 0x208
_NUMBER_CELLS = {0x203, 0x27E, 0x06}  # a long number, a short one, and a formula
_RUN_OF_NUMBERS = 0xBD
_HIDDEN = 0x20
_EXCEL_97 = 0x600

_LAST_SECTOR = 0xFFFFFFFA  # higher numbers end a chain
_SMALL_STREAM = 4096
_SMALL_SECTOR = 64
_STREAM_NAMES = ("workbook", "book")


def xls_looks(content: bytes, sheet_index: int) -> SheetLooks:
    stream = _workbook_stream(content)
    sheet_starts = [unpack_from("<I", data)[0] for kind, data in _records(stream, 0) if kind == _SHEET]
    styles = _styles(stream)
    looks = SheetLooks()
    for kind, data in _records(stream, sheet_starts[sheet_index]):
        if kind == _ROW:
            row, flags = unpack_from("<H10xB", data)
            if flags & _HIDDEN:
                looks.hidden_rows.append(row)
        elif styles and (kind in _NUMBER_CELLS or kind == _RUN_OF_NUMBERS):
            row, first_column = unpack_from("<HH", data)
            numbers = data[4:-2] if kind == _RUN_OF_NUMBERS else data[4:10]
            for column, (style,) in enumerate(iter_unpack("<H4x", numbers), first_column):
                if style in styles:
                    looks.cells.append((row, column, styles[style]))
    return looks


def _styles(stream: bytes) -> dict[int, Look]:
    (version,) = unpack_from("<4xH", stream)
    own_formats = {}
    format_numbers = []
    for kind, data in _records(stream, 0):
        if kind == _STYLE:
            format_numbers.append(unpack_from("<2xH", data)[0])
        elif kind == _FORMAT:
            code = data[5:] if version == _EXCEL_97 else data[3:]
            is_wide = version == _EXCEL_97 and data[4] & 1
            own_formats[unpack_from("<H", data)[0]] = code.decode("utf-16-le" if is_wide else "latin-1", "replace")
    return looks_of_styles(format_numbers, own_formats)


def _records(stream: bytes, start: int) -> Iterator[tuple[int, bytes]]:
    """Those of the workbook or sheet that begins at `start`, up to its end or its first chart."""
    at = start
    while at + 4 <= len(stream):
        kind, size = unpack_from("<HH", stream, at)
        if kind == _END or (kind == _START and at > start):
            return
        yield kind, stream[at + 4 : at + 4 + size]
        at += 4 + size


def _workbook_stream(content: bytes) -> bytes:
    """An xls file is a small file system, in which a table gives each sector's successor."""
    shift, directory_start, small_table_start = unpack_from("<30xH16xI8xI", content)
    sectors = _split(content, 1 << shift)[1:]
    successors = _numbers(b"".join(sectors[k] for k in _table_sectors(content, sectors)))
    directory = _split(_chain(sectors, successors, directory_start), 128)
    entries = {entry[:64].decode("utf-16-le", "replace").partition("\0")[0].lower(): entry for entry in directory[::-1]}
    start, size = unpack_from("<116xII", next(entries[name] for name in _STREAM_NAMES if name in entries))
    if size < _SMALL_STREAM:
        small_streams = _chain(sectors, successors, unpack_from("<116xI", directory[0])[0])
        successors = _numbers(_chain(sectors, successors, small_table_start))
        sectors = _split(small_streams, _SMALL_SECTOR)
    return _chain(sectors, successors, start)[:size]


def _table_sectors(content: bytes, sectors: list[bytes]) -> list[int]:
    """The header lists the first of them, and further lists follow in a chain of their own."""
    count, further, further_count = unpack_from("<44xI20xII", content)
    listed = _numbers(content[76:512])
    for _ in range(min(further_count, len(sectors))):
        *more, further = _numbers(sectors[further])
        listed += more
    return listed[:count]


def _chain(sectors: list[bytes], successors: Sequence[int], sector: int) -> bytes:
    parts: list[bytes] = []
    while sector <= _LAST_SECTOR and len(parts) < len(sectors):
        parts.append(sectors[sector])
        sector = successors[sector]
    return b"".join(parts)


def _split(content: bytes, size: int) -> list[bytes]:
    return [content[at : at + size] for at in range(0, len(content), size)]


def _numbers(content: bytes) -> list[int]:
    return list(unpack_from(f"<{len(content) // 4}I", content))
