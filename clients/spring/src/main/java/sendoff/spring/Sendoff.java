package sendoff.spring;

import java.util.HashMap;
import java.util.Objects;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Puts events in the outbox, in the caller's transaction. */
public final class Sendoff {
    private static final String ENQUEUE = """
            SELECT outbox.enqueue(?, ?, cast(? as json),
                headers => nullif(jsonb_object(cast(? as text[]), cast(? as text[])), '{}'),
                delay => cast(? as interval), idempotency_key => ?)""";

    private final CallersTransaction transaction;
    private final Json json;
    private final TraceHeaders trace;

    Sendoff(CallersTransaction transaction, Json json, TraceHeaders trace) {
        this.transaction = transaction;
        this.json = json;
        this.trace = trace;
    }

    /**
     * Enqueues a {@link NewEvent}, or an object that is marked with {@link Outbox}. Spring's listeners are not told.
     *
     * @return the event's id, or the first event's if this one repeats an idempotency key
     */
    public UUID enqueue(Object event) {
        var type = event instanceof NewEvent given ? given.type : Marking.require(event).type();
        return transaction.write("Publishing " + type, jdbc -> store(jdbc, NewEvent.from(event)));
    }

    private UUID store(JdbcClient jdbc, NewEvent event) {
        var headers = new HashMap<>(trace.current());
        headers.putAll(event.headers);
        return jdbc.sql(ENQUEUE)
                .param(event.type)
                .param(event.key)
                .param(json.payloadOf(event))
                .param(headers.keySet().toArray(String[]::new))
                .param(headers.values().toArray(String[]::new))
                .param(Objects.toString(event.delay, null))
                .param(event.idempotencyKey)
                .query(UUID.class)
                .single();
    }
}
