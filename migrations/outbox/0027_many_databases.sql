-- The databases that a user or a token is limited to, by their names in the configuration.
ALTER TABLE outbox.console_user ADD databases text[];
ALTER TABLE outbox.token ADD databases text[];
