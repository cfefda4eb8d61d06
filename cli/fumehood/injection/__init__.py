"""`fumehood eval --injection`: runs a pipeline on documents that give orders, and sees what came of it."""
