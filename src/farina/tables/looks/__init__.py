"""What a workbook shows and calamine does not tell: number formats, hidden rows, and formulas without values."""
