create schema memory;

-- `json`, not `jsonb`: it keeps the order of fields, and accepts \u0000 from a file.
create table memory.answers (
    id bigint generated always as identity primary key,
    sha256 text collate "C" not null,
    recipe text collate "C" not null,
    specialist text not null,
    run_id text not null,
    answer json not null,
    created_at timestamptz not null default now()
);
create index on memory.answers (sha256, recipe);

-- Work on the way to an answer: extracted text, a thumbnail, a list of members, part of a long document.
create table memory.parts (
    id bigint generated always as identity primary key,
    sha256 text collate "C" not null,
    recipe text collate "C" not null,
    name text collate "C" not null,
    specialist text,
    run_id text not null,
    value bytea not null,
    created_at timestamptz not null default now()
);
create index on memory.parts (sha256, recipe);

-- The newest row wins, so the agent may not choose a row's id.
grant usage on schema memory to :"agent";
grant select on memory.answers, memory.parts to :"agent";
grant insert (sha256, recipe, specialist, run_id, answer) on memory.answers to :"agent";
grant insert (sha256, recipe, name, specialist, run_id, value) on memory.parts to :"agent";
