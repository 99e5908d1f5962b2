-- The tenant that a destination had in a version of its definition, or the empty text for none.
CREATE OR REPLACE FUNCTION outbox.tenant_of(of_destination integer, of_version integer) RETURNS text LANGUAGE sql STABLE
RETURN coalesce((SELECT content ->> 'tenant' FROM outbox.definition WHERE destination_id = of_destination AND version = of_version), '');
