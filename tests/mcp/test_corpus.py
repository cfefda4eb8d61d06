"""Public test files, against figures that other programs gave."""

import asyncio
import json
import unicodedata
from pathlib import Path

import pytest

from fumehood_core.parser_version import ocr_installed
from fumehood_core.plugins.catalogue import kinds_with_text
from support.sandbox import failure

CORPUS = Path(__file__).parents[3] / "shared/corpus"
pytestmark = pytest.mark.skipif(not CORPUS.exists(), reason="needs the public test files")


def truths():
    for name, truth in json.loads((CORPUS / "truth.json").read_text()).items():
        yield name, (CORPUS / "items" / name).read_bytes(), truth


def missing(phrases, text):
    def plain(text):
        return " ".join(unicodedata.normalize("NFKC", text).split())

    return [phrase for phrase in phrases if plain(phrase) not in plain(text)]


async def test_every_file_is_measured_and_read(files):
    async def check(name, data, truth):
        if truth.get("needs_password"):
            assert (await failure(files.measure(data))).code == "needs_password"
            return
        measured = await files.measure(data)
        figures = truth.keys() & {"bytes", "characters", "width", "height", "frames", "pages"}
        assert {each: measured.result[each] for each in figures} == {each: truth[each] for each in figures}, (
            name
        )
        assert bool(measured.thumbnail) == (truth["kind"] in ("image", "pdf")), name
        if truth["kind"] == "archive":
            assert (
                sum(len(data) for _, data in await files.unpack(data))
                == measured.result["unpacked_bytes"]
                > 0
            )
        elif truth["kind"] in kinds_with_text() and truth["kind"] != "image":
            extracted = await files.extract(data)
            assert not missing(truth.get("must_contain", []), extracted.text), name
            assert {each.reason for each in extracted.hidden} <= {"off the page"}, name
            assert (extracted.pages[0].origin == "text") == truth.get("has_text_layer", True), name

    await asyncio.gather(*(check(*each) for each in truths()))


@pytest.mark.slow
@pytest.mark.skipif(not ocr_installed(), reason="needs the ocr extra")
async def test_ocr_finds_every_phrase(files):
    for name, data, truth in truths():
        if phrases := truth.get("ocr_must_contain"):
            assert not missing(phrases, (await files.extract(data, ocr=True)).text), name
