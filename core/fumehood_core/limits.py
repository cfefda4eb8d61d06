"""Past a limit, the item gets a quick error that names it, and the run goes on."""

from pydantic import Field

from fumehood_core.shapes import Closed


class Limits(Closed):
    """The `limits` section of a pipeline."""

    file_mib: int = Field(512, gt=0, description="The size of one file.")
    parse_seconds: float = Field(60, gt=0, description="Parsing one file; with OCR, one page.")
    parse_mib: int = Field(2048, gt=0, description="The memory of the process that parses one file.")
    text_mib: int = Field(64, gt=0, description="The text extracted from one file.")
    image_megapixels: float = Field(200, gt=0, description="The size that an image may declare.")
    members: int = Field(10_000, gt=0, description="Members of one archive or mail, at all levels.")
    levels: int = Field(3, gt=0, description="Archives and mails inside one another.")
    unpacked_mib: int = Field(1024, gt=0, description="What one archive or mail unpacks to, at all levels.")
    steps: int = Field(12, gt=0, description="Model calls by one blind specialist on one item.")
    model_seconds: float = Field(300, gt=0, description="Waiting for one reply from a model.")
