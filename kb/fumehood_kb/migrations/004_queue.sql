-- What distributed runs keep beside Procrastinate's jobs. The agent's login has no right to any of it.
create schema queue;

-- A plan holds the run's virtual keys. Its row goes when the run ends.
create table queue.runs (
    id text primary key,
    plan text not null,
    parsers text not null,
    login name not null default session_user
);

-- A run names its connections after itself, so one that is killed leaves this view at once.
create view queue.live_runs as
select * from queue.runs where (id, login) in (select application_name, usename from pg_stat_activity);

-- Procrastinate keeps no results, so they wait here until the run collects them.
create table queue.reports (
    id bigint generated always as identity primary key,
    run text not null references queue.runs on delete cascade,
    batch bigint not null,
    report bytea not null
);

grant usage on schema queue to :"worker";
grant select on queue.live_runs to :"worker";
grant insert (run, batch, report) on queue.reports to :"worker";
