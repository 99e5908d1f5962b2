-- One message is one transaction, so a process that freezes cannot keep the row locked. The timeout outlasts
-- one that froze while it held the incidents' lock.
SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
SET LOCAL lock_timeout = '6s';
UPDATE outbox.alert_watch SET read_at = read_at
