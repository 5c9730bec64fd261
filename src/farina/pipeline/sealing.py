"""A last line by which Farina can tell later whether a YAML file that it wrote has been edited."""

import hashlib
import re

_SEAL = re.compile(rb"# unedited: (\w+)\n\Z")


def _seal(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()[:12]


def sealed(text: str) -> str:
    return f"{text}# unedited: {_seal(text.encode())}\n"


def is_unedited(content: bytes) -> bool:
    content = content.replace(b"\r\n", b"\n")  # Git's doing, on Windows
    seal = _SEAL.search(content)
    return seal is not None and seal[1].decode() == _seal(content[: seal.start()])
