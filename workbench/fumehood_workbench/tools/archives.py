"""Lists, opens and makes archives. A member's name is never used as a path."""

import io
import os
import stat
import zipfile
from collections.abc import Iterator
from typing import Any

from fumehood_core.assistant.work_orders import MIB
from fumehood_core.ids import id_of
from fumehood_core.terminal import inert
from fumehood_workbench.bench import Bench, Refusal
from fumehood_workbench.decoding import decode


def archive(bench: Bench, action: str, items: list[str], member: str | None) -> None:
    if action == "create":
        return _create(bench)
    if len(items) > 1:
        raise Refusal(f"To {action}, name one archive in `items`.")
    import archi

    data = bench.file(items[0]).read_bytes()  # libarchive reads from it without holding a reference
    try:
        files = (each for each in archi.Archive(io.BytesIO(data)) if stat.S_ISREG(each.mode))
        return _list(files) if action == "list" else _extract(bench, files, member)
    except archi.Error as error:
        raise Refusal(f"{items[0]!r} cannot be read as an archive ({error}).") from error


def _list(files: Iterator[Any]) -> None:
    count = 0
    for each in files:
        print(f"{inert(each.filename)}\t{'?' if each.size is None else each.size} bytes")
        count += 1
    print(f"[Files: {count}.]")


def _extract(bench: Bench, files: Iterator[Any], member: str | None) -> None:
    found = next((each for each in files if member in (each.filename, inert(each.filename))), None)
    if found is None:
        raise Refusal(f"The archive has no file {member!r}. Give `member` as `list` shows it.")
    with bench.product.open("wb") as product:
        while piece := found.read(MIB):
            if product.tell() + len(piece) > bench.limits.file_mib * MIB:
                raise Refusal(f"It unpacks to more than the limit of {bench.limits.file_mib} MiB.")
            product.write(piece)
    text = decode(data := bench.product.read_bytes())
    for line in text.lines() if text else [f"Extracted {len(data):,} bytes, which are not plain text."]:
        print(line)


def _create(bench: Bench) -> None:
    files = bench.files()
    with zipfile.ZipFile(bench.product, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as made:
        for path in files:
            made.write(path, id_of(os.fsencode(path)).replace("\\", "_"))  # Windows would split at those
    print(f"Made a zip of {bench.product.stat().st_size:,} bytes. Files: {len(files)}.")
