"""Reads pages that are pictures, where the `ocr` extra is installed."""

from functools import cache
from typing import Any, NamedTuple

from PIL import Image

from fumehood_core.parsed import Page
from fumehood_core.parser_version import ocr_installed
from fumehood_mcp.parsers.source import Source


class _Phrase(NamedTuple):
    middle: float
    left: float
    height: float
    text: str


def is_wanted(source: Source) -> bool:
    return source.task.order.ocr and ocr_installed()


@cache
def engine() -> Any:
    """The parent loads this before it forks, so it must start no thread."""
    import cv2
    from rapidocr import RapidOCR

    cv2.setNumThreads(0)
    loaded = RapidOCR(
        params={
            "Global.log_level": "critical",
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "EngineConfig.onnxruntime.inter_op_num_threads": 1,
        }
    )
    return loaded


def read(source: Source, image: Image.Image, number: int | None) -> Page:
    source.renew_deadline()
    try:
        found = engine()(image)
    except Exception as error:
        if "alloc" in str(error).lower():  # ONNX Runtime and OpenCV wrap it in errors of their own
            raise MemoryError from error
        raise
    source.renew_deadline()
    texts = getattr(found, "txts", None) or ()
    phrases = [
        _Phrase(box[:, 1].mean(), box[:, 0].min(), box[3, 1] - box[0, 1], text)
        for box, text in zip(found.boxes if texts else (), texts, strict=True)
    ]
    return Page(number=number, text=_in_lines(phrases), origin="ocr")


def _in_lines(phrases: list[_Phrase]) -> str:
    """Keeps a label and its amount on one line, however far apart they stand."""
    lines: list[list[_Phrase]] = []
    for phrase in sorted(phrases):
        if lines and phrase.middle - lines[-1][0].middle < min(phrase.height, lines[-1][0].height) / 2:
            lines[-1].append(phrase)
        else:
            lines.append([phrase])
    return "\n".join(
        " ".join(phrase.text for phrase in sorted(line, key=lambda each: each.left)) for line in lines
    )
