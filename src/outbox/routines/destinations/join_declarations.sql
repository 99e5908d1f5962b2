-- These are triggers so that they also hold for a release that knows nothing of them.
CREATE OR REPLACE FUNCTION outbox.join_declarations() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    wanted record := outbox.wanted_by_workers(NEW.id);
    kept text[] := outbox.types_except(wanted.types, NEW.types);
    changes text;
BEGIN
    NEW.declared_types := NEW.types;
    NEW.declared_grace := NEW.receipt_grace;
    NEW.types := NEW.types || kept;
    NEW.patterns := outbox.patterns_of(NEW.types);
    NEW.receipt_grace := coalesce(NEW.receipt_grace, wanted.grace);
    IF TG_OP = 'INSERT' THEN
        RETURN NEW;
    END IF;

    changes := concat_ws('; ',
        CASE WHEN OLD.retired AND NOT NEW.retired THEN 'no longer retired' END,
        CASE WHEN NEW.kind <> OLD.kind THEN format('%s in place of %s', NEW.kind, OLD.kind) END,
        CASE WHEN NOT (NEW.declared_types @> OLD.declared_types AND NEW.declared_types <@ OLD.declared_types) THEN
            'declared with ' || array_to_string(NEW.declared_types, ', ')
            || coalesce('; keeps ' || nullif(array_to_string(kept, ', '), '') || ' for a running instance', '')
        END,
        'starts collecting ' || nullif(array_to_string(outbox.types_except(NEW.types, OLD.types), ', '), ''),
        'stops collecting ' || nullif(array_to_string(outbox.types_except(OLD.types, NEW.types), ', '), ''),
        CASE WHEN NEW.receipt_grace IS DISTINCT FROM OLD.receipt_grace THEN
            coalesce('expects receipts within ' || NEW.receipt_grace::text, 'expects no receipts')
        END
    );
    IF changes <> '' THEN
        INSERT INTO outbox.audit (actor, action, target) VALUES (
            coalesce(nullif(current_setting('sendoff.actor', true), ''), 'configuration'),
            'destination.change', format('destination %s: %s', NEW.name, changes)
        );
    END IF;
    RETURN NEW;
END $$;

REVOKE ALL ON FUNCTION outbox.join_declarations FROM PUBLIC;
