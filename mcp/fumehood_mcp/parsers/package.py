"""The zip of XML parts that Office, OpenDocument and EPUB files are."""

import posixpath
import zipfile
from typing import Any
from urllib.parse import unquote

from lxml import etree

from fumehood_core.sandbox_messages import MIB
from fumehood_mcp.parsers.source import Source
from fumehood_mcp.task import Refusal, needs_password, past_limit

Element = Any


class Package:
    def __init__(self, source: Source) -> None:
        self._zip = zipfile.ZipFile(source.rewound())
        parts = self._zip.infolist()
        if sum(part.file_size for part in parts) > source.limits.unpacked_mib * MIB:
            raise past_limit("unpacked_too_large", "What the file unpacks to", source.limits, "unpacked_mib")
        self._parts = {part.filename.lower().replace("\\", "/"): part for part in parts}
        if b"encryption-data" in self.read("meta-inf/manifest.xml") or any(
            part.flag_bits & 1 for part in parts
        ):
            raise needs_password("file")

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._parts

    def read(self, name: str) -> bytes:
        """Empty, where there is no such part."""
        if name not in self:
            return b""
        part = self._parts[name.lower()]
        with self._zip.open(part) as stream:
            return stream.read(part.file_size + 1)  # with no size, it would inflate whatever is there

    def xml(self, name: str) -> Element:
        if name not in self:
            raise Refusal("damaged", "The file is damaged: one of its parts is missing.")
        data = self.read(name)
        if b"<!ENTITY" in data[:MIB].replace(b"\0", b""):
            raise Refusal(
                "entities_refused", "The file's XML declares entities, which can expand without limit."
            )
        parser = etree.XMLParser(
            resolve_entities=False, remove_comments=True, remove_pis=True, huge_tree=True
        )
        try:
            return etree.fromstring(data, parser)
        except etree.XMLSyntaxError as error:
            if error.code == etree.ErrorTypes.ERR_NO_MEMORY:
                raise MemoryError from error
            raise

    def related(self, name: str, relation: str) -> dict[str, str]:
        """The parts that an Office part names, by their IDs. The name "" stands for the whole file."""
        folder, file = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        return {
            each.get("Id"): target
            for each in (self.xml(listing) if listing in self else ())
            if each.get("Type", "").endswith(f"/{relation}")
            and (target := beside(name, each.get("Target", ""))) in self
        }

    def first_related(self, name: str, relation: str) -> str:
        return next(iter(self.related(name, relation).values()), "")


def beside(name: str, reference: str) -> str:
    """Names a part of the zip, never a file."""
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(name), unquote(reference))).lstrip("/")


def tag(element: Element) -> str:
    """Without its namespace, which differs between the strict and the usual form of a format."""
    return str(element.tag).rpartition("}")[2]


def child(element: Element, *path: str) -> Element:
    return None if element is None else element.find("/".join(f"{{*}}{name}" for name in path))


def attributes(element: Element) -> dict[str, str]:
    return {} if element is None else {name.rpartition("}")[2]: value for name, value in element.items()}


def relation_id(element: Element) -> str | None:
    return next((value for name, value in element.items() if name.endswith("relationships}id")), None)
