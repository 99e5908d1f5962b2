-- Opens the accounts in $1 that are new, with the balances in $2, and locks them all. They come sorted, so
-- that writers cannot deadlock.
INSERT INTO mileage.account (member_id, balance)
SELECT * FROM unnest($1::text[], $2::bigint[])
ON CONFLICT (member_id) DO UPDATE SET balance = account.balance WHERE false
