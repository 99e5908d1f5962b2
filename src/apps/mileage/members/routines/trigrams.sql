-- The three characters from each position on, or the fewer that are left. Shorter texts are found as prefixes.
-- The index member_search holds its results, so a change to them needs a migration that builds that again.
CREATE OR REPLACE FUNCTION members.trigrams(searched text) RETURNS tsvector LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 10000 AS $$
DECLARE
    trigrams text[] := '{}';
BEGIN
    FOR place IN 1..length(searched) LOOP
        trigrams[place] := substr(searched, place, 3);
    END LOOP;
    RETURN array_to_tsvector(trigrams);
END $$;
