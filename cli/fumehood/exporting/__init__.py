"""`fumehood export`: the tables as an Excel workbook."""
