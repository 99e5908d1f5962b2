CREATE OR REPLACE FUNCTION mileage.refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE restrict_violation USING MESSAGE = format('%s of mileage.%s is refused. %s', TG_OP, TG_TABLE_NAME, TG_ARGV[0]);
END $$;
