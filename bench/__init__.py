"""`make bench`: fumehood beside DocETL and CocoIndex. docs/performance.md has the method."""
