-- What a search reads. Only ASCII is folded here, since the rest would depend on the database's locale. The
-- application asks for each case of any other letter.
CREATE FUNCTION members.searched(name text, email text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN lower((name || chr(10) || email) COLLATE "C");

-- The three characters from each position on, or the fewer that are left. Shorter texts are found as prefixes.
CREATE FUNCTION members.trigrams(searched text) RETURNS tsvector LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 10000 AS $$
DECLARE
    trigrams text[] := '{}';
BEGIN
    FOR place IN 1..length(searched) LOOP
        trigrams[place] := substr(searched, place, 3);
    END LOOP;
    RETURN array_to_tsvector(trigrams);
END $$;

-- A signup may have to merge the pending list, and every search reads it, so it is kept short.
CREATE INDEX member_search ON members.member USING gin (members.trigrams(members.searched(name, email)))
    WITH (gin_pending_list_limit = 128);
