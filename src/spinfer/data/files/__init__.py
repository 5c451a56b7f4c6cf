"""A file of text, a workbook or an array, to a table of cells."""
