"""Invoices to three fields, through CocoIndex: a memoised function that calls the OpenAI SDK."""

import json
import sys
from pathlib import Path

import cocoindex as coco
from cocoindex.connectors import localfs
from openai import AsyncOpenAI
from pydantic import BaseModel

client = AsyncOpenAI()


class Invoice(BaseModel):
    vendor: str
    total: float
    date: str


@coco.fn(memo=True)  # type: ignore[untyped-decorator]
async def extract(file: localfs.File) -> None:
    reply = await client.chat.completions.parse(
        model="stand-in",
        messages=[
            {"role": "system", "content": "Extract the details of this invoice."},
            {"role": "user", "content": await file.read_text()},
        ],
        response_format=Invoice,
    )
    invoice, name = reply.choices[0].message.parsed, file.file_path.path.name
    assert invoice
    localfs.declare_file(Path(f"{name}.json"), json.dumps({"filename": name, **invoice.model_dump()}))


@coco.fn  # type: ignore[untyped-decorator]
async def extract_all(folder: Path) -> None:
    await coco.mount_each(extract, localfs.walk_dir(folder).items())


if __name__ == "__main__":
    coco.App(coco.AppConfig(name="invoices"), extract_all, folder=Path(sys.argv[1])).update_blocking()
