"""How a long table was made from a wide one."""

from farina.records import Mask, Positions, Record


class Stacking(Record):
    """The roles of the long table's columns, and where its cells stand in the file."""

    time: str
    values: str
    conditions: list[str]
    """The columns that say how a curve was treated."""
    temperature: str | None
    """The one of them that holds the temperatures of the headings."""
    replicates: str | None
    """The column with a label for each curve, if several curves share their conditions."""
    time_sources: list[str]
    value_sources: list[str]
    """The file's columns, in the order in which they were stacked."""
    source_of_row: Positions
    """Each row's index into both lists."""

    def take(self, kept: Mask) -> "Stacking":
        return self.model_copy(update={"source_of_row": self.source_of_row[kept]})

    def file_column(self, position: int, column: str) -> str:
        """The file's column behind a cell. Whatever is no time belongs to its curve's column."""
        sources = self.time_sources if column == self.time else self.value_sources
        return sources[int(self.source_of_row[position])]
