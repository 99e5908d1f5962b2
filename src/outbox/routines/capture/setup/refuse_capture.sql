-- Raises the reason, if there is one.
CREATE OR REPLACE FUNCTION outbox.refuse_capture(source regclass, reason text) RETURNS void LANGUAGE plpgsql STRICT AS $$
BEGIN
    RAISE invalid_parameter_value USING MESSAGE = format('%s cannot be captured: %s.', source, reason);
END $$;
