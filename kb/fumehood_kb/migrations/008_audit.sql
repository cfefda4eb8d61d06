create schema audit;

-- `json`, not `jsonb`: a tool's arguments may hold \u0000.
create table audit.events (
    id bigint generated always as identity primary key,
    at timestamptz not null default clock_timestamp(),
    tenant text not null,
    user_name text not null,
    role text not null,
    thread_id text,
    event text not null,
    tool text,
    details json not null
);
create index on audit.events (thread_id);

-- The writer chooses neither a row's place nor its time, and can do nothing with a row afterwards.
grant usage on schema audit to :"assistant";
grant insert (tenant, user_name, role, thread_id, event, tool, details) on audit.events to :"assistant";
