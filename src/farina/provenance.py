"""What a study's results follow from, as provenance.json holds it."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """Hashes are SHA-256."""

    files: dict[str, str | None]
    settings: str
    code: str
    packages: dict[str, str]
    seed: int
