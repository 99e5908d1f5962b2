-- A copy of the schema alone gets the policy that a new ledger has.
INSERT INTO mileage.policy (name, event_type, points, in_force_from)
SELECT 'Signup bonus', 'member.signed_up', 1000, 'epoch' WHERE NOT EXISTS (SELECT FROM mileage.policy);
