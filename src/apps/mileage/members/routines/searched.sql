-- What a search reads. Only ASCII is folded here, since the rest would depend on the database's locale. The
-- application asks for each case of any other letter.
-- The index member_search holds its results, so a change to them needs a migration that builds that again.
CREATE OR REPLACE FUNCTION members.searched(name text, email text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN lower((name || chr(10) || email) COLLATE "C");
