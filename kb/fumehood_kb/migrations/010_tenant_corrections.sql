-- A correction is one tenant's word on some bytes. Those made before tenants existed are the default's.
alter table corrections.corrections add column tenant text not null default 'default';
