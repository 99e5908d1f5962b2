package mistakes.elsewhere;

import sendoff.spring.Outbox;

/** These are in no application's package, so their mistakes show when they are published. */
public interface Unscanned {
    @Outbox(type = "order.placed", key = "order:1")
    record Unparsable(int id) {}

    @Outbox(type = "order.placed", tenant = "acme")
    class Unquoted {}

    @Outbox(type = "order.placed", idempotencyKey = "#id")
    record Variable(int id) {}
}
