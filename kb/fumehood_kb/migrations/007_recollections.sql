create schema recollections;

create table recollections.memories (
    id uuid primary key default gen_random_uuid(),
    tenant text collate "C" not null,
    username text collate "C" not null,
    form text not null check (form in ('episodic', 'observational')),
    text text not null,
    -- Of the text less its case and spacing, so that a repeat is kept once.
    digest bytea not null,
    untrusted boolean not null,
    created timestamptz not null default clock_timestamp(),
    -- Made from the text at the next recall, and again when the embedding model changes.
    embedder text,
    vector bytea,
    unique (tenant, username, form, digest)
);
alter table recollections.memories alter vector set storage external;  -- floats do not compress

-- The zone can change neither a memory's text, nor its owner, nor its mark.
grant usage on schema recollections to :"assistant";
grant select, insert, delete on recollections.memories to :"assistant";
grant update (created, embedder, vector) on recollections.memories to :"assistant";
