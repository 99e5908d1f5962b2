-- Whether what a destination was sent under one tenant, or the empty text for none, can have overtaken what it takes under
-- another, or NULL for none. Two tenants may use the same key for different things.
CREATE OR REPLACE FUNCTION outbox.shares_keys(tenant_then text, tenant_now text) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT tenant_now IS NULL OR tenant_then IN ('', tenant_now)
$$;
