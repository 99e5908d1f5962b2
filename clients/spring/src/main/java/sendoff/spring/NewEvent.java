package sendoff.spring;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** An event to give to {@link Sendoff}. Each method changes it and gives it back, and null leaves a part out. */
public final class NewEvent {
    final String type;
    final Object payload;
    final Map<String, String> headers = new HashMap<>();
    String key;
    Duration delay;
    String idempotencyKey;

    private NewEvent(String type, Object payload) {
        this.type = Objects.requireNonNull(type, "An event needs a type.");
        this.payload = Objects.requireNonNull(payload, "An event needs a payload.");
    }

    /** The application's mapper writes the payload, unless it is a {@code String}, which must be JSON already. */
    public static NewEvent of(String type, Object payload) {
        return new NewEvent(type, payload);
    }

    /** The event that an object's {@link Outbox} annotation describes. */
    public static NewEvent from(Object marked) {
        return marked instanceof NewEvent event ? event : Marking.require(marked).describe(marked);
    }

    /** Events that share a key keep their order. */
    public NewEvent key(String key) {
        this.key = key;
        return this;
    }

    /** Sets the header by which a destination with a tenant takes its events. */
    public NewEvent tenant(String tenant) {
        return header("tenant", tenant);
    }

    public NewEvent header(String name, String value) {
        if (value != null) {
            headers.put(name, value);
        }
        return this;
    }

    /** It counts from the enqueue, by the database's clock. */
    public NewEvent delay(Duration delay) {
        this.delay = delay;
        return this;
    }

    /** A later event with the same type and idempotency key is not stored. */
    public NewEvent idempotencyKey(String idempotencyKey) {
        this.idempotencyKey = idempotencyKey;
        return this;
    }
}
