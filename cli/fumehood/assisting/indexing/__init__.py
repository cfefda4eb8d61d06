"""The host's side of the index: which folder it describes, whether it is stale, and updating it."""

from fumehood.assisting.indexing.notes import has_index, indexed_input, require_index
from fumehood.assisting.indexing.updating import freshen, update_index

__all__ = ["freshen", "has_index", "indexed_input", "require_index", "update_index"]
