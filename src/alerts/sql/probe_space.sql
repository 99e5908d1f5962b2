-- On a full disk an update still finds room in its page, so only a new file shows it. These rows spill into
-- a temporary one of 42 kB, beside the database's own. That takes no privilege and leaves nothing behind.
SET LOCAL work_mem = '64kB';
SET LOCAL temp_tablespaces = '';
SELECT count(*) FROM generate_series(1, 3000)
