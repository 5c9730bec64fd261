"""An audit's findings in a few lines, for the command and the app."""

from dataclasses import dataclass

from farina.pipeline.audit import Finding, Outcome


@dataclass(frozen=True)
class Audit:
    """Of one study."""

    name: str
    findings: list[Finding]

    @property
    def failed(self) -> list[str]:
        """What fails it, each once."""
        return list(dict.fromkeys(finding.subject for finding in self.findings if not finding.outcome.passes))

    def lines(self, *, lists_identical: bool = False) -> list[str]:
        """Identical files are counted, so that the others stand out."""
        identical = [finding for finding in self.findings if finding.outcome is Outcome.IDENTICAL]
        others = [finding for finding in self.findings if finding.outcome is not Outcome.IDENTICAL]
        listed = self.findings if lists_identical else others
        lines = [f"{finding.subject}: {finding.outcome.words}" for finding in listed]
        if identical:
            lines.append(f"{self.name}: {len(identical):,} files were computed again, and are identical.")
        return lines
