package sendoff.spring;

import java.util.Arrays;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** For tests: what the current transaction has put in the outbox. */
public final class Enqueued {
    /** An event as the database has it. */
    public record Event(String type, String key, JsonNode payload) {}

    private final CallersTransaction transaction;
    private final JsonMapper json;

    Enqueued(CallersTransaction transaction, JsonMapper json) {
        this.transaction = transaction;
        this.json = json;
    }

    /** In the order in which they were enqueued. */
    public List<Event> events() {
        return transaction
                .sql("Looking at the outbox", "SELECT type, key, payload FROM outbox.enqueued()")
                .query((row, number) -> new Event(row.getString(1), row.getString(2), json.readTree(row.getString(3))))
                .list();
    }

    /** Fails unless just these events were enqueued, in this order. With none, it asserts that nothing was. */
    public void assertExactly(Object... published) {
        var expected = Arrays.stream(published).map(this::asStored).toList();
        var actual = events();
        if (!actual.equals(expected)) {
            throw new AssertionError("Expected the outbox to hold " + expected + ", but it holds " + actual);
        }
    }

    private Event asStored(Object event) {
        var marking = Marking.of(event).orElseThrow(() -> new AssertionError(event.getClass() + " lacks @Outbox"));
        return new Event(marking.type(), marking.keyOf(event), json.readTree(json.writeValueAsString(event)));
    }
}
