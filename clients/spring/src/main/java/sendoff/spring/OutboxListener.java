package sendoff.spring;

import org.springframework.context.ApplicationListener;
import org.springframework.context.PayloadApplicationEvent;
import tools.jackson.databind.json.JsonMapper;

/** Enqueues each published object that is marked with {@link Outbox}. */
final class OutboxListener implements ApplicationListener<PayloadApplicationEvent<?>> {
    private static final String INSERT =
            "INSERT INTO outbox.event (type, key, payload, headers) VALUES (?, ?, cast(? as json), cast(? as jsonb))";

    private final CallersTransaction transaction;
    private final JsonMapper json;
    private final TraceHeaders trace;

    OutboxListener(CallersTransaction transaction, JsonMapper json, TraceHeaders trace) {
        this.transaction = transaction;
        this.json = json;
        this.trace = trace;
    }

    @Override
    public void onApplicationEvent(PayloadApplicationEvent<?> published) {
        Object event = published.getPayload();
        Marking.of(event).ifPresent(marking -> enqueue(marking, event));
    }

    /** The transaction belongs to the publisher's thread, even where other listeners get an executor's. */
    @Override
    public boolean supportsAsyncExecution() {
        return false;
    }

    private void enqueue(Marking marking, Object event) {
        var headers = trace.current();
        transaction
                .sql("Publishing " + marking.type(), INSERT)
                .param(marking.type())
                .param(marking.keyOf(event))
                .param(json.writeValueAsString(event))
                .param(headers.isEmpty() ? null : JsonMapper.shared().writeValueAsString(headers))
                .update();
    }
}
