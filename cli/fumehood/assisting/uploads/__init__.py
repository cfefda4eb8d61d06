"""Files that the API's users send. The zone that relays them is not trusted."""

from fumehood.assisting.uploads.handlers import HANDLERS, taking_uploads

__all__ = ["HANDLERS", "taking_uploads"]
