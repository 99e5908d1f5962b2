-- $1 the request as text, or NULL if it cannot be a repeat, $2 action, $3 subject, $4 actor, $5 reason,
-- $6 only FAILED, $7 rate, $8 trial. Gives the id, and whether the replay is new.
INSERT INTO outbox.replay (fingerprint, action, state, subject, actor, reason, only_failed, rate, trial, trial_left)
VALUES (
    coalesce(encode(sha256(convert_to($1, 'UTF8')), 'hex'), gen_random_uuid()::text),
    $2, CASE WHEN $8 > 0 THEN 'trial' ELSE 'running' END, $3, $4, $5, $6, $7, $8, $8
)
ON CONFLICT (fingerprint) DO UPDATE SET fingerprint = excluded.fingerprint
RETURNING id, total = 0
