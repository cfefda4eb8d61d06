-- Who may call the API. The zone cannot read or change these tables: it can only present a key.
create schema users;

-- A removed user keeps a row with no key, because threads and memories are filed under the name.
create table users.users (
    id bigint generated always as identity primary key,
    tenant text collate "C" not null,
    name text collate "C" not null,
    role text not null,
    key_hash bytea unique,
    added timestamptz not null default now(),
    unique (tenant, name)
);

-- Each user's current minute. Wrong keys share the ID 0. Unlogged, so that no request waits for the disk.
create unlogged table users.minutes (
    user_id bigint primary key,
    began timestamptz not null,
    requests bigint not null
);

-- Counts one request. The first three columns are null for a wrong key.
create function users.admit(presented bytea)
returns table (tenant text, name text, role text, requests bigint, seconds_left integer)
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    holder users.users;
begin
    select * into holder from users.users where key_hash = presented;
    return query
        insert into users.minutes as kept values (coalesce(holder.id, 0), now(), 1)
        on conflict (user_id) do update set
            began = case when kept.began > now() - interval '1 minute' then kept.began else now() end,
            requests = case when kept.began > now() - interval '1 minute' then kept.requests + 1 else 1 end
        returning holder.tenant, holder.name, holder.role, kept.requests,
            least(60, ceil(60 - extract(epoch from now() - kept.began)))::integer;
end $$;

create function users.revoked(presented bytea[]) returns setof bytea
language sql stable security definer set search_path = pg_catalog, pg_temp as $$
    select one from unnest(presented) as one where not exists (select from users.users where key_hash = one)
$$;

revoke execute on function users.admit, users.revoked from public;
grant usage on schema users to :"assistant";
grant execute on function users.admit, users.revoked to :"assistant";
