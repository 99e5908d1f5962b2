package sendoff.spring;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** For tests: what the current transaction has put in the outbox. */
public final class Enqueued {
    /** An event as the database has it. The payload is JSON. */
    public record Event(String type, String key, String payload, Map<String, String> headers) {}

    private static final String SELECT = """
            SELECT type, key, payload, ARRAY(SELECT ARRAY[header.key, value] FROM jsonb_each_text(headers) AS header)
            FROM outbox.enqueued()""";

    private final CallersTransaction transaction;
    private final Json json;

    Enqueued(CallersTransaction transaction, Json json) {
        this.transaction = transaction;
        this.json = json;
    }

    /** In the order in which they were enqueued. */
    public List<Event> events() {
        return transaction.read("Looking at the outbox", jdbc -> jdbc.sql(SELECT).query(Enqueued::read).list());
    }

    /**
     * Fails unless just these events were enqueued, in this order. With none, it asserts that nothing was. Each is a
     * marked object or a {@link NewEvent}. A stored event may have further headers, such as a trace's.
     */
    public void assertExactly(Object... published) {
        var expected = Arrays.stream(published).map(NewEvent::from).map(this::asStored).toList();
        var actual = events();
        if (actual.size() != expected.size()
                || !IntStream.range(0, actual.size()).allMatch(at -> matches(actual.get(at), expected.get(at)))) {
            throw new AssertionError("Expected the outbox to hold " + expected + ", but it holds " + actual);
        }
    }

    private static Event read(ResultSet row, int number) throws SQLException {
        var pairs = Arrays.stream((Object[]) row.getArray(4).getArray()).map(String[].class::cast);
        var headers = pairs.collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
        return new Event(row.getString(1), row.getString(2), row.getString(3), headers);
    }

    private Event asStored(NewEvent event) {
        return new Event(event.type, event.key, json.payloadOf(event), event.headers);
    }

    private boolean matches(Event actual, Event expected) {
        return actual.type.equals(expected.type)
                && Objects.equals(actual.key, expected.key)
                && json.tree(actual.payload).equals(json.tree(expected.payload))
                && actual.headers.entrySet().containsAll(expected.headers.entrySet());
    }
}
