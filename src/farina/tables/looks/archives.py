"""The zip archives that hold xlsx, xlsb and ods workbooks."""

import io
import posixpath
from xml.etree import ElementTree
from zipfile import ZipFile


def read_part(archive: ZipFile, name: str) -> bytes:
    """Empty if there is no such part. The names of parts have no case."""
    for stored in archive.namelist():
        if stored.replace("\\", "/").lower() == name.lower():
            return archive.read(stored)
    return b""


def related_parts(archive: ZipFile, part: str) -> dict[str, str]:
    """The parts that `part` refers to, under the ids by which it does."""
    folder, name = posixpath.split(part)
    relations = ElementTree.fromstring(read_part(archive, posixpath.join(folder, "_rels", f"{name}.rels")))
    return {
        relation.attrib["Id"]: posixpath.normpath(posixpath.join(folder, relation.attrib["Target"])).lstrip("/")
        for relation in relations
    }


def with_parts(archive: ZipFile, parts: dict[str, bytes]) -> bytes:
    """A copy of `archive` in which `parts` are replaced."""
    replaced = {name.lower(): content for name, content in parts.items()}
    copy = io.BytesIO()
    with ZipFile(copy, "w") as written:
        for name in archive.namelist():
            written.writestr(name, replaced.get(name.lower()) or archive.read(name))
    return copy.getvalue()
