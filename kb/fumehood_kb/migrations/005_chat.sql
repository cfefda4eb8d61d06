-- Conversations with assistants.
create schema chat;

create table chat.threads (
    key uuid primary key default gen_random_uuid(),
    tenant text not null,
    owner text not null,
    id text not null,
    assistant text,
    untrusted boolean not null default false,
    updated timestamptz not null default now(),
    unique (tenant, owner, id)
);

-- What the user was shown, whole. What a model is shown is in the checkpoints, and gets summarised.
create table chat.history (
    thread uuid not null references chat.threads on delete cascade,
    number bigint generated always as identity,
    role text not null,
    content text not null,
    assistant text,
    primary key (thread, number)
);

-- The calls to tools that act, in a turn that has not ended.
create table chat.actions (
    thread uuid not null references chat.threads on delete cascade,
    id text not null,
    number bigint generated always as identity,
    -- JSON, as text: jsonb refuses a NUL.
    call text not null,
    state text not null check (state in ('waiting', 'decided', 'started', 'done')),
    interrupt text,
    result text,
    primary key (thread, id)
);

-- The rest is what LangGraph's Postgres saver would make, were its login allowed to. thread_id is threads.key.
-- It would also index thread_id, which the primary keys already do.
create table chat.checkpoints (
    thread_id text not null,
    checkpoint_ns text not null default '',
    checkpoint_id text not null,
    parent_checkpoint_id text,
    type text,
    checkpoint jsonb not null,
    metadata jsonb not null default '{}',
    primary key (thread_id, checkpoint_ns, checkpoint_id)
);

create table chat.checkpoint_blobs (
    thread_id text not null,
    checkpoint_ns text not null default '',
    channel text not null,
    version text not null,
    type text not null,
    blob bytea,
    primary key (thread_id, checkpoint_ns, channel, version)
);

create table chat.checkpoint_writes (
    thread_id text not null,
    checkpoint_ns text not null default '',
    checkpoint_id text not null,
    task_id text not null,
    idx integer not null,
    channel text not null,
    type text,
    blob bytea not null,
    task_path text not null default '',
    primary key (thread_id, checkpoint_ns, checkpoint_id, task_id, idx)
);

grant usage on schema chat to :"assistant";
grant select, insert, update (assistant, untrusted, updated) on chat.threads to :"assistant";
grant select, insert, delete on chat.history, chat.checkpoint_blobs to :"assistant";
grant select, insert, update, delete on chat.actions, chat.checkpoints, chat.checkpoint_writes to :"assistant";
