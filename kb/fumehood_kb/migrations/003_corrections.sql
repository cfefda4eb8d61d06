create schema corrections;

-- Only the host writes here. The newest row for some bytes wins.
create table corrections.corrections (
    id bigint generated always as identity primary key,
    sha256 text collate "C" not null,
    correction json not null
);
create index on corrections.corrections (sha256);

grant usage on schema corrections to :"agent";
grant select on corrections.corrections to :"agent";
