"""Reads pages that are pictures, where the `ocr` extra is installed."""

from bisect import bisect_left
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

from PIL import Image, ImageDraw

from fumehood_core.parsed import Page
from fumehood_core.parser_version import ocr_installed
from fumehood_mcp.parsers.source import Source

LEAST_SIDE = 320
LEAST_SCORE = 0.5
UPRIGHT_SCORE = 0.85
"""A page that averages less may be upside down."""
VOTERS = 7


class _Phrase(NamedTuple):
    middle: float
    left: float
    width: float
    height: float
    text: str
    score: float
    slope: float

    @property
    def is_on_its_side(self) -> bool:
        return self.height > 1.5 * self.width and len(self.text) > 2


def is_wanted(source: Source) -> bool:
    return source.task.order.ocr and ocr_installed()


@cache
def engine() -> Any:
    """The parent loads this before it forks, so it must start no thread."""
    import cv2
    from rapidocr import RapidOCR

    cv2.setNumThreads(0)
    rapid_ocr = RapidOCR(
        params={
            "Global.log_level": "critical",
            "Global.text_score": 0.0,
            "Det.limit_side_len": LEAST_SIDE,
            "Rec.rec_batch_num": 1,  # a batch is padded to its longest line
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "EngineConfig.onnxruntime.inter_op_num_threads": 1,
        }
    )
    sample = Image.new("RGB", (64, 64), "white")
    ImageDraw.Draw(sample).text((8, 24), "fumehood", "black")
    rapid_ocr(sample)  # its models load at first use
    return rapid_ocr


def read(source: Source, image: Image.Image, number: int | None) -> Page:
    source.renew_deadline()
    # RapidOCR enlarges a picture until its short side is long enough, which for a strip takes gigabytes.
    padded = Image.new("RGB", (max(image.width, LEAST_SIDE), max(image.height, LEAST_SIDE)), "white")
    padded.paste(image)
    image = padded
    phrases = _recognise(image)
    if sum(phrase.is_on_its_side for phrase in phrases) > len(phrases) / 2:
        image = image.transpose(Image.Transpose.ROTATE_90)
        phrases = _recognise(image)
    if phrases and (_score(phrases) < UPRIGHT_SCORE or _looks_upside_down(image, phrases)):
        phrases = max(phrases, _recognise(image.transpose(Image.Transpose.ROTATE_180)), key=_score)
    source.renew_deadline()
    return Page(
        number=number, text=_in_lines([each for each in phrases if each.score >= LEAST_SCORE]), origin="ocr"
    )


def _recognise(image: Image.Image) -> list[_Phrase]:
    try:
        # Its classifier turns some good lines over, so it only votes on the whole page.
        found = engine()(image, use_det=True, use_cls=False, use_rec=True)
    except Exception as error:
        if "alloc" in str(error).lower():  # ONNX Runtime and OpenCV wrap it in errors of their own
            raise MemoryError from error
        raise
    if not getattr(found, "txts", None):
        return []
    # A box's corners go clockwise from the top left.
    return [
        _Phrase(
            (a[1] + c[1]) / 2,
            a[0],
            b[0] - a[0],
            d[1] - a[1],
            text,
            score,
            (b[1] - a[1]) / max(1, b[0] - a[0]),
        )
        for (a, b, c, d), text, score in zip(found.boxes.tolist(), found.txts, found.scores, strict=True)
    ]


def _looks_upside_down(image: Image.Image, phrases: list[_Phrase]) -> bool:
    """Large print is read with confidence even then, but wrongly: 12.50 as 1250."""
    votes = []
    for each in sorted(phrases, key=lambda phrase: -phrase.width)[:VOTERS]:
        top = each.middle - each.height / 2
        line = image.crop(
            (each.left, top, each.left + max(each.width, each.height, 8), top + max(each.height, 8))
        )
        ((angle, _),) = engine()(line, use_det=False, use_cls=True, use_rec=False).cls_res
        votes.append(angle == "180")
    return sum(votes) >= len(votes) / 2


def _score(phrases: list[_Phrase]) -> float:
    return sum(phrase.score for phrase in phrases) / max(1, len(phrases))


def _levelled(phrases: list[_Phrase]) -> list[_Phrase]:
    """On a page that lay one degree askew, an amount is level with the next row's label."""
    weights = list(accumulate(each.width**2 for each in sorted(phrases, key=lambda each: each.slope)))
    slope = sorted(each.slope for each in phrases)[bisect_left(weights, weights[-1] / 2)] if phrases else 0
    return [each._replace(middle=each.middle - slope * (each.left + each.width / 2)) for each in phrases]


def _in_lines(phrases: list[_Phrase]) -> str:
    """Keeps a label and its amount on one line, however far apart they stand."""
    lines: list[list[_Phrase]] = []
    for phrase in sorted(_levelled([each for each in phrases if not each.is_on_its_side])):
        if lines and phrase.middle - lines[-1][0].middle < min(phrase.height, lines[-1][0].height) / 2:
            lines[-1].append(phrase)
        else:
            lines.append([phrase])
    lines += ([each] for each in phrases if each.is_on_its_side)
    return "\n".join(
        " ".join(phrase.text for phrase in sorted(line, key=lambda each: each.left)) for line in lines
    )
