-- Virtual keys and the ledger. Money is in billionths of a US dollar.
--
-- A call is charged its worst case before it is sent, and refunded the difference afterwards.
-- So a crash at any moment leaves a budget too tight, and never too loose.
CREATE SCHEMA spend;

CREATE TABLE spend.keys (
    name text PRIMARY KEY,
    secret_hash text,  -- null once revoked; the row stays, so that adding the key again keeps its spend
    rights jsonb NOT NULL,
    budget bigint,
    period interval,
    revision integer NOT NULL DEFAULT 1,  -- tells a gateway that its copy of this row is stale
    period_start timestamptz NOT NULL DEFAULT now(),
    charged bigint NOT NULL DEFAULT 0
);

CREATE TABLE spend.runs (
    id text PRIMARY KEY,
    budget bigint NOT NULL,
    charged bigint NOT NULL DEFAULT 0
);

CREATE TABLE spend.reservations (
    id text PRIMARY KEY,
    key text NOT NULL,
    run text,
    amount bigint NOT NULL,
    gateway text NOT NULL,  -- the application_name of the connection that made it
    login name NOT NULL DEFAULT session_user
);

-- Those that may still be refunded. The rest were left by a crash, and stay charged.
CREATE VIEW spend.open_reservations AS
SELECT * FROM spend.reservations
WHERE (gateway, login) IN (SELECT application_name, usename FROM pg_stat_activity);

CREATE VIEW spend.balances AS
SELECT name, secret_hash IS NULL AS revoked, budget,
       CASE WHEN period_start + period <= now() THEN 0 ELSE charged - reserved END AS spent,
       reserved,
       date_bin(period, now(), period_start) + period AS resets_at
FROM spend.keys,
LATERAL (SELECT coalesce(sum(amount), 0)::bigint AS reserved FROM spend.open_reservations WHERE key = name) AS held;

-- One writer at a time: batches touch several rows, in any order.
-- This is a row, and not an advisory lock, because any login can take one of those.
CREATE TABLE spend.turn AS SELECT true AS taken;
CREATE FUNCTION spend.take_turn() RETURNS void LANGUAGE plpgsql AS 'BEGIN PERFORM FROM spend.turn FOR UPDATE; END';

-- Calls in flight move into the new period.
CREATE FUNCTION spend.start_period(key_name text, start timestamptz) RETURNS void LANGUAGE sql AS $$
    SELECT spend.take_turn();
    DELETE FROM spend.reservations
    WHERE key = key_name AND id NOT IN (SELECT id FROM spend.open_reservations);
    UPDATE spend.keys
    SET period_start = start,
        charged = (SELECT coalesce(sum(amount), 0) FROM spend.reservations WHERE key = key_name)
    WHERE name = key_name;
$$;

-- Settling twice does nothing more, so a gateway that lost its connection can simply repeat itself.
CREATE FUNCTION spend.settle(reservation text, cost bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    held spend.reservations;
BEGIN
    DELETE FROM spend.reservations WHERE id = reservation RETURNING * INTO held;
    IF FOUND THEN
        UPDATE spend.keys SET charged = charged - held.amount + cost WHERE name = held.key;
        IF held.run IS NOT NULL THEN
            UPDATE spend.runs SET charged = charged - held.amount + cost WHERE id = held.run;
        END IF;
    END IF;
END $$;

-- Answers [verdict, money left]. `wait` means that refunds to come may make room.
CREATE FUNCTION spend.reserve(
    reservation text, key_name text, key_revision integer, wanted bigint, run_id text, run_budget bigint
) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    payer spend.keys;
    key_room bigint;
    run_room bigint;
BEGIN
    SELECT * INTO payer FROM spend.keys WHERE name = key_name AND revision = key_revision;
    IF NOT FOUND THEN
        RETURN '["stale_key", 0]';
    END IF;
    IF payer.period_start + payer.period <= now() THEN
        PERFORM spend.start_period(key_name, date_bin(payer.period, now(), payer.period_start));
        SELECT * INTO payer FROM spend.keys WHERE name = key_name;
    END IF;
    key_room := payer.budget - payer.charged;
    IF run_id IS NOT NULL THEN
        -- The first call fixes a run's cap; a later one cannot raise it.
        INSERT INTO spend.runs (id, budget) VALUES (run_id, run_budget) ON CONFLICT DO NOTHING;
        SELECT least(budget, run_budget) - charged INTO run_room FROM spend.runs WHERE id = run_id;
    END IF;

    IF wanted > 0 AND wanted > least(key_room, run_room) THEN
        SELECT key_room + coalesce(sum(amount) FILTER (WHERE key = key_name), 0),
               run_room + coalesce(sum(amount) FILTER (WHERE run = run_id), 0)
        INTO key_room, run_room FROM spend.open_reservations;
        RETURN jsonb_build_array(
            CASE WHEN wanted <= least(key_room, run_room) THEN 'wait'
                 WHEN key_room = least(key_room, run_room) THEN 'over_key' ELSE 'over_run' END,
            greatest(least(key_room, run_room), 0)
        );
    END IF;

    INSERT INTO spend.reservations
    VALUES (reservation, key_name, run_id, wanted, current_setting('application_name'));
    UPDATE spend.keys SET charged = charged + wanted WHERE name = key_name;
    IF run_id IS NOT NULL THEN
        UPDATE spend.runs SET charged = charged + wanted WHERE id = run_id;
    END IF;
    RETURN '["granted", 0]';
END $$;

-- A gateway's whole batch, in one round trip and one commit. This is its only way to write.
CREATE FUNCTION spend.exchange(settlements jsonb, claims jsonb) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM spend.take_turn();
    PERFORM spend.settle(key, value::bigint) FROM jsonb_each(settlements);
    RETURN (
        SELECT coalesce(jsonb_agg(spend.reserve(
            claim ->> 0, claim ->> 1, (claim -> 2)::integer, (claim -> 3)::bigint,
            claim ->> 4, (claim ->> 5)::bigint
        )), '[]')
        FROM jsonb_array_elements(claims) AS claim
    );
END $$;

REVOKE ALL ON ALL FUNCTIONS IN SCHEMA spend FROM PUBLIC;
GRANT USAGE ON SCHEMA spend TO :"gateway";
GRANT SELECT ON spend.keys, spend.balances TO :"gateway";
GRANT EXECUTE ON FUNCTION spend.exchange TO :"gateway";
