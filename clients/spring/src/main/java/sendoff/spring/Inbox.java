package sendoff.spring;

import java.util.UUID;

/** Lets a consumer apply each event once, however often it arrives. */
public final class Inbox {
    private final CallersTransaction transaction;

    Inbox(CallersTransaction transaction) {
        this.transaction = transaction;
    }

    /** Records the event in the caller's transaction. It is true the first time, and only then should it be applied. */
    public boolean receive(String consumer, UUID eventId) {
        return transaction.write("The inbox", jdbc -> jdbc.sql("SELECT outbox.receive(?, ?)")
                .params(consumer, eventId)
                .query(Boolean.class)
                .single());
    }
}
