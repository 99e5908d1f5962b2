package sendoff.spring;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.otel.bridge.OtelCurrentTraceContext;
import io.micrometer.tracing.otel.bridge.OtelPropagator;
import io.micrometer.tracing.otel.bridge.OtelTracer;
import io.micrometer.tracing.propagation.Propagator;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.propagation.ContextPropagators;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;

/** What an event holds, however it is enqueued. */
class EventsTest {
    @Outbox(type = "order.paid", key = "'order-' + id")
    record Paid(long id, String note, BigDecimal total) {}

    @Outbox(type = "day.closed")
    record Closed(String day) {}

    @Outbox(type = "cart.left", tenant = "shop", headers = "{region: region, items: 3}", delay = "pause", idempotencyKey = "cart")
    record Left(UUID cart, Integer shop, String region, Object pause) {}

    static class Tracing {
        private final io.opentelemetry.api.trace.Tracer otel = SdkTracerProvider.builder().build().get("test");

        @Bean
        Tracer tracer() {
            return new OtelTracer(otel, new OtelCurrentTraceContext(), event -> {});
        }

        @Bean
        Propagator propagator() {
            return new OtelPropagator(ContextPropagators.create(W3CTraceContextPropagator.getInstance()), otel);
        }
    }

    private static final Shop SHOP = Shop.start(List.of(Shop.NO_JPA, Shop.NO_SECOND_JACKSON), List.of(Tracing.class));
    private static final Paid PAID = new Paid(42, "찻잔 ' \" ?", new BigDecimal("12.50"));
    private static final String DELAY_IN_MINUTES = "round(extract(epoch FROM deliver_at - created_at) / 60)";

    private final Sendoff sendoff = SHOP.bean(Sendoff.class);
    private final Enqueued enqueued = SHOP.bean(Enqueued.class);

    @AfterAll
    static void close() {
        SHOP.close();
    }

    @Test
    void markedEventsAreEnqueuedInOrderAndOthersAreNot() {
        SHOP.rolledBack(() -> {
            enqueued.assertExactly();
            SHOP.publish(PAID);
            SHOP.publish("not marked");
            SHOP.publish(new Closed("Monday"));
            enqueued.assertExactly(PAID, new Closed("Monday"));
            var payload = "{\"id\":42,\"note\":\"찻잔 ' \\\" ?\",\"total\":12.50}";
            assertEquals(new Enqueued.Event("order.paid", "order-42", payload, Map.of()), enqueued.events().get(0));
            assertThrows(AssertionError.class, () -> enqueued.assertExactly(PAID, new Closed("Tuesday")));
            assertThrows(AssertionError.class, () -> enqueued.assertExactly(PAID));
            assertThrows(AssertionError.class, () ->
                    enqueued.assertExactly(NewEvent.from(PAID).tenant("m-17"), new Closed("Monday")));
        });
    }

    @Test
    void theAnnotationGivesHeadersTenantDelayAndIdempotencyKey() {
        var cart = UUID.randomUUID();
        SHOP.rolledBack(() -> {
            SHOP.publish(new Left(cart, 17, "eu, \"west\"", "10m"));
            var first = sendoff.enqueue(new Left(cart, 18, "us", null));
            assertEquals(1, enqueued.events().size());
            assertEquals(Map.of("tenant", "17", "region", "eu, \"west\"", "items", "3"), enqueued.events().get(0).headers());
            assertEquals("10", SHOP.stored(DELAY_IN_MINUTES, first));
            assertEquals(cart.toString(), SHOP.stored("idempotency_key", first));
        });
    }

    @Test
    void anExpressionThatGivesNullLeavesItsPartOut() {
        SHOP.rolledBack(() -> {
            var id = sendoff.enqueue(new Left(null, null, null, null));
            assertEquals(Map.of("items", "3"), enqueued.events().get(0).headers());
            assertEquals("0", SHOP.stored("num_nonnulls(key, deliver_at, idempotency_key)", id));
            assertNull(SHOP.stored("headers", sendoff.enqueue(PAID)));
        });
    }

    @Test
    void aDelayWithoutAUnitIsRefused() {
        for (Object pause : List.of(600, "600")) {
            var refusal = assertThrows(IllegalArgumentException.class, () -> SHOP.payloadOf(new Left(null, 1, "eu", pause)));
            assertTrue(refusal.getMessage().contains(Left.class.getName() + ": It must give a Duration"), refusal::getMessage);
        }
    }

    @Test
    void theBeanTakesAnEventThatHasNoClass() {
        var event = NewEvent.of("order.shipped", Map.of("parcels", 2))
                .key("order-42")
                .tenant("m-17")
                .header("region", "eu")
                .delay(Duration.ofDays(2))
                .idempotencyKey(UUID.randomUUID().toString());
        SHOP.rolledBack(() -> {
            var id = sendoff.enqueue(event);
            assertEquals(id, sendoff.enqueue(event));
            var headers = Map.of("tenant", "m-17", "region", "eu");
            assertEquals(List.of(new Enqueued.Event("order.shipped", "order-42", "{\"parcels\":2}", headers)), enqueued.events());
            assertEquals("2880", SHOP.stored(DELAY_IN_MINUTES, id));
        });
    }

    @Test
    void aStringIsTakenAsJson() {
        assertEquals("{\"b\": 1,  \"a\": 2}", SHOP.payloadOf(NewEvent.of("order.noted", "{\"b\": 1,  \"a\": 2}")));
    }

    @Test
    void theBeanRefusesAnObjectThatIsNotMarked() {
        var refusal = assertThrows(IllegalArgumentException.class, () -> SHOP.rolledBack(() -> sendoff.enqueue("text")));
        assertEquals("java.lang.String lacks @Outbox.", refusal.getMessage());
    }

    @Test
    void anEventCarriesTheTrace() {
        SHOP.rolledBack(() -> {
            var span = SHOP.bean(Tracer.class).startScopedSpan("checkout");
            SHOP.publish(NewEvent.from(PAID).tenant("m-17"));
            span.end();
            var trace = enqueued.events().get(0).headers().get("traceparent");
            assertTrue(trace.startsWith("00-" + span.context().traceId() + "-" + span.context().spanId()), trace);
            enqueued.assertExactly(NewEvent.from(PAID).tenant("m-17"));
        });
    }

    @Test
    void theInboxTakesAnEventOnceUnlessThatIsRolledBack() {
        var inbox = SHOP.bean(Inbox.class);
        var id = UUID.randomUUID();
        for (int round = 0; round < 2; round++) {
            SHOP.rolledBack(() -> {
                assertTrue(inbox.receive("shipping", id));
                assertFalse(inbox.receive("shipping", id));
            });
        }
    }
}
