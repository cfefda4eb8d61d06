"""The table of memories. Every statement is bound to the caller."""

import hashlib
from collections.abc import Sequence
from typing import Any

from fumehood_assistant.context import Context
from fumehood_core.assistant.remembering import Form, Recollection
from fumehood_core.strings import storable

MOST_OF_A_FORM = 1000
LONGEST_TEXT = 2000

_TABLE = "recollections.memories"
_OWN = "tenant = %(tenant)s and username = %(user)s"


async def read(context: Context, forms: Sequence[Form]) -> list[Recollection]:
    """The newest first."""
    rows = await _run(
        context,
        f"select id::text, form, text, untrusted, created from {_TABLE}"
        f" where {_OWN} and form = any(%(forms)s) order by created desc",
        forms=list(forms),
    )
    return [Recollection(**dict(zip(Recollection.model_fields, row, strict=True))) for row in rows]


async def add(context: Context, form: Form, text: str, *, untrusted: bool) -> str:
    """A repeat only renews the date. Past the bound, the oldest go. Returns the memory's ID."""
    text = storable(text).strip()[:LONGEST_TEXT]
    [(memory_id,)] = await _run(
        context,
        f"insert into {_TABLE} (tenant, username, form, text, digest, untrusted)"
        " values (%(tenant)s, %(user)s, %(form)s, %(text)s, %(digest)s, %(untrusted)s)"
        " on conflict (tenant, username, form, digest) do update set created = excluded.created"
        " returning id::text",
        form=form,
        text=text,
        digest=hashlib.sha256(" ".join(text.casefold().split()).rstrip(".!").encode()).digest(),
        untrusted=untrusted,
    )
    await _run(
        context,
        f"delete from {_TABLE} where id in"
        f" (select id from {_TABLE} where {_OWN} and form = %(form)s order by created desc offset %(most)s)",
        form=form,
        most=MOST_OF_A_FORM,
    )
    return str(memory_id)


async def delete(context: Context, ids: Sequence[str] | None) -> int:
    deleted = await _run(
        context,
        f"delete from {_TABLE} where {_OWN} and (%(ids)s::text[] is null or id::text = any(%(ids)s))"
        " returning 1",
        ids=None if ids is None else [storable(memory_id).strip().lower() for memory_id in ids],
    )
    return len(deleted)


async def read_vectors(context: Context, embedder: str) -> dict[str, bytes]:
    query = f"select id::text, vector from {_TABLE} where {_OWN} and embedder = %(embedder)s"
    return dict(await _run(context, query, embedder=embedder))


async def save_vectors(context: Context, embedder: str, vectors: dict[str, bytes]) -> None:
    await _run(
        context,
        f"update {_TABLE} set embedder = %(embedder)s, vector = made"
        f" from unnest(%(ids)s::uuid[], %(vectors)b::bytea[]) as given (memory, made)"
        f" where {_OWN} and id = memory",
        embedder=embedder,
        ids=list(vectors),
        vectors=list(vectors.values()),
    )


async def _run(context: Context, query: str, **values: object) -> list[Any]:
    owner = {"tenant": context.caller.tenant, "user": context.caller.name}
    async with (await context.zone.database()).connection() as connection:
        cursor = await connection.execute(query.encode(), owner | values, binary=True)
        return await cursor.fetchall() if cursor.description else []
