-- A user who logs in through a provider is its issuer and subject. Their name begins with "sso:", which no local one
-- can, and their password_hash is empty, which no password matches.
ALTER TABLE outbox.console_user ADD issuer text, ADD subject text, ADD UNIQUE (issuer, subject);
