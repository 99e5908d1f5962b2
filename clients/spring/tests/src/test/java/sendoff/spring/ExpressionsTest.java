package sendoff.spring;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import mistakes.elsewhere.Unscanned;
import mistakes.property.Unquoted;
import mistakes.syntax.Unparsable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** What the annotation's expressions store, and how their mistakes are reported. */
class ExpressionsTest {
    @Outbox(type = "test", key = "'order-' + id")
    record Key(Object id) {}

    @Outbox(type = "test", headers = "{path: true ? (id + '/items').trim() : ''}")
    record Nested(String id) {}

    @Outbox(type = "test", key = "id == null ? null : 'order-' + id", headers = "{ref: 'order-' + (id ?: 'new'), sum: 1 + 2}")
    record Careful(String id) {}

    @Outbox(type = "test", key = "{shop, id}")
    record Composite(String shop, Integer id) {}

    @Outbox(type = "test", headers = "{tags: tags}")
    record Header(Object tags) {}

    @Outbox(type = "test", headers = "headers")
    record Headers(Object headers) {}

    @Outbox(type = "test", tenant = "shop")
    record Tenant(Object shop) {}

    @Outbox(type = "test", headers = "{tags: T(String).join(',', tags)}")
    record Joined(Object tags) {}

    @Outbox(type = "test", key = "cart.id")
    record Path(Key cart) {}

    @Outbox(type = "test", key = "#root.field + getter + labels[colour] + lines.![id + '!'][0] + lines[0].id")
    static final class Varied {
        public final String field = "a";
        public final Map<String, String> labels = Map.of("colour", "c");
        public final List<Key> lines = List.of(new Key("d"));

        public String getGetter() {
            return "b";
        }
    }

    @Outbox(type = "test", key = "id")
    static class Parent {}

    static class Child extends Parent {
        public final int id = 7;
    }

    private static final String QUOTES = "literal text needs single quotes";
    private static final List<String> WITHOUT = List.of(Shop.NO_JPA, Shop.NO_SECOND_JACKSON);
    private static final Shop SHOP = Shop.start(WITHOUT, List.of());

    @AfterAll
    static void close() {
        SHOP.close();
    }

    private static Enqueued.Event stored(Object event) {
        var stored = new Enqueued.Event[1];
        SHOP.rolledBack(() -> {
            SHOP.publish(event);
            stored[0] = SHOP.bean(Enqueued.class).events().get(0);
        });
        return stored[0];
    }

    private static String assertRefused(Executable work, String... parts) {
        var message = assertThrows(IllegalArgumentException.class, work).getMessage();
        for (var part : parts) {
            assertTrue(message.contains(part), message);
        }
        return message;
    }

    @Test
    void aNullThatIsJoinedToTextIsRefused() {
        for (var id : Arrays.asList(null, Optional.empty())) {
            assertRefused(() -> stored(new Key(id)), "@Outbox(key = \"'order-' + id\") on " + Key.class.getName() + ": id is null");
        }
        assertRefused(() -> stored(new Key(new String[] {"a", null})), "id holds a null");
        assertRefused(() -> stored(new Nested(null)), "@Outbox(headers = ", "id is null");
        assertRefused(() -> stored(new Composite("eu", null)), "@Outbox(key = ", "A part is null");
    }

    @Test
    void otherValuesAreJoined() {
        assertEquals("order-null", stored(new Key("null")).key());
        assertEquals("order-42", stored(new Key(Optional.of(42))).key());
        assertEquals("eu,42", stored(new Composite("eu", 42)).key());
        assertEquals(Map.of("path", "42/items"), stored(new Nested("42")).headers());
    }

    @Test
    void aNullThatTheExpressionHandlesIsAccepted() {
        var event = stored(new Careful(null));
        assertNull(event.key());
        assertEquals(Map.of("ref", "order-new", "sum", "3"), event.headers());
    }

    @Test
    void aHeaderMustBeOneValue() {
        for (var tags : List.of(new String[] {"a"}, new byte[] {1}, List.of("a"), Set.of("a"), Map.of("a", 1))) {
            assertRefused(() -> stored(new Header(tags)), Header.class.getName(), "The header tags must be one value");
            assertRefused(() -> stored(new Tenant(tags)), "@Outbox(tenant = ", "The header tenant must be one value");
        }
        assertRefused(() -> stored(new Header(new Child())), "has no toString()");
        for (var tags : List.of(new String[] {"a", "b"}, List.of("a", "b"))) {
            assertEquals(Map.of("tags", "a,b"), stored(new Joined(tags)).headers());
        }
    }

    @Test
    void anOptionalStandsForItsValue() {
        assertEquals(Map.of("tags", "a"), stored(new Header(Optional.of("a"))).headers());
        assertEquals(Map.of(), stored(new Header(Optional.empty())).headers());
        assertEquals(Map.of(), stored(new Tenant(Optional.empty())).headers());
    }

    @Test
    void theHeadersMustBeAMapWithNames() {
        assertRefused(() -> stored(new Headers("origin=web")), "@Outbox(headers = ", "It must give a map");
        assertRefused(() -> stored(new Headers(Collections.singletonMap(null, "web"))), "A header's name is null");
    }

    @Test
    void aMistakeInTheApplicationsPackageStopsItsStart() {
        assertRefused(
                () -> Shop.start(WITHOUT, List.of(Unparsable.class), "spring.main.lazy-initialization=true").close(),
                "@Outbox(delay = \"10m\") on mistakes.syntax.Unparsable$Left", QUOTES);
        assertRefused(
                () -> Shop.start(WITHOUT, List.of(Unquoted.class)).close(),
                "@Outbox(headers = ", "on mistakes.property.Unquoted$Placed", "'web' cannot be found", QUOTES);
    }

    @Test
    void everyNameThatSpelCanReadIsAccepted() {
        assertEquals("abcd!d", stored(new Varied()).key());
        assertEquals("7", stored(new Child()).key());
    }

    @Test
    void anotherMistakeIsNamedWhenItIsPublished() {
        assertRefused(() -> stored(new Unscanned.Unparsable(1)), "@Outbox(key = \"order:1\") on mistakes.elsewhere.", QUOTES);
        assertRefused(() -> stored(new Unscanned.Unquoted()), "@Outbox(tenant = \"acme\") on mistakes.elsewhere.", QUOTES);
        assertRefused(() -> stored(new Unscanned.Variable(1)), "@Outbox(idempotencyKey = ", "There is no variable #id");
        var message = assertRefused(() -> stored(new Path(null)), "@Outbox(key = \"cart.id\") on ", "cannot be found on null");
        assertFalse(message.contains(QUOTES), message);
    }

    @Test
    void aSwallowedMistakeStopsTheCommit() {
        for (var event : List.of(new Unscanned.Unparsable(1), new Key(null))) {
            TransactionContract.assertTold(
                    "is rolled back", () -> SHOP.committed(() -> TransactionContract.swallowing(() -> SHOP.publish(event))));
        }
    }
}
