-- A debit reads a member's lots in this order, and stops once it is covered.
CREATE INDEX lot_in_spending_order ON mileage.lot (member_id, expires_at, credit);
