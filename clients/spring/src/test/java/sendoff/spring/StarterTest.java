package sendoff.spring;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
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
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.SimpleApplicationEventMulticaster;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Needs SPRING_DATASOURCE_URL and a login to a database that has Sendoff's schema. */
class StarterTest {
    @Outbox(type = "order.paid", key = "'order-' + id")
    record Paid(long id, String note, BigDecimal total) {}

    @Outbox(type = "day.closed")
    record Closed(String day) {}

    @EnableAutoConfiguration
    static class Application {
        private final io.opentelemetry.api.trace.Tracer otel = SdkTracerProvider.builder().build().get("test");

        @Bean
        Tracer tracer() {
            return new OtelTracer(otel, new OtelCurrentTraceContext(), event -> {});
        }

        @Bean
        Propagator propagator() {
            return new OtelPropagator(ContextPropagators.create(W3CTraceContextPropagator.getInstance()), otel);
        }

        /** Listeners run on other threads, unless they say that they cannot. */
        @Bean
        SimpleApplicationEventMulticaster applicationEventMulticaster() {
            var multicaster = new SimpleApplicationEventMulticaster();
            multicaster.setTaskExecutor(new SimpleAsyncTaskExecutor());
            return multicaster;
        }
    }

    private static final ConfigurableApplicationContext SPRING = SpringApplication.run(Application.class);
    private static final Paid PAID = new Paid(42, "찻잔 ' \" ?", new BigDecimal("12.50"));

    private final Enqueued enqueued = SPRING.getBean(Enqueued.class);
    private final Inbox inbox = SPRING.getBean(Inbox.class);

    @AfterAll
    static void close() {
        SPRING.close();
    }

    private static void rolledBack(Runnable work) {
        SPRING.getBean(TransactionTemplate.class).executeWithoutResult(status -> {
            status.setRollbackOnly();
            work.run();
        });
    }

    @Test
    void markedEventsAreEnqueuedInOrderAndOthersAreNot() {
        rolledBack(() -> {
            enqueued.assertExactly();
            SPRING.publishEvent(PAID);
            SPRING.publishEvent("not marked");
            SPRING.publishEvent(new Closed("Monday"));
            enqueued.assertExactly(PAID, new Closed("Monday"));
            assertEquals("order-42", enqueued.events().get(0).key());
            assertEquals(PAID.note(), enqueued.events().get(0).payload().get("note").asString());
            assertThrows(AssertionError.class, () -> enqueued.assertExactly(PAID, new Closed("Tuesday")));
            assertThrows(AssertionError.class, () -> enqueued.assertExactly(PAID));
        });
    }

    @Test
    void outsideATransactionItIsRefused() {
        var refusal = assertThrows(IllegalTransactionStateException.class, () -> SPRING.publishEvent(PAID));
        assertTrue(refusal.getMessage().startsWith("Publishing order.paid needs an open transaction"));
        assertThrows(IllegalTransactionStateException.class, () -> inbox.receive("shipping", UUID.randomUUID()));
    }

    @Test
    void afterTheTransactionHasEndedItIsRefused() {
        var refusal = new AtomicReference<RuntimeException>();
        rolledBack(() -> TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCompletion(int status) {
                try {
                    SPRING.publishEvent(PAID);
                } catch (RuntimeException thrown) {
                    refusal.set(thrown);
                }
            }
        }));
        assertInstanceOf(IllegalTransactionStateException.class, refusal.get());
    }

    @Test
    void anEventCarriesTheTrace() {
        var tracer = SPRING.getBean(Tracer.class);
        var span = tracer.startScopedSpan("checkout");
        rolledBack(() -> {
            SPRING.publishEvent(PAID);
            var header = SPRING.getBean(JdbcClient.class).sql("SELECT headers ->> 'traceparent' FROM outbox.enqueued()");
            var expected = "00-" + span.context().traceId() + "-" + span.context().spanId() + "-01";
            assertEquals(expected, header.query(String.class).single());
        });
        span.end();
    }

    @Test
    void theInboxTakesAnEventOnceUnlessThatIsRolledBack() {
        var id = UUID.randomUUID();
        for (int round = 0; round < 2; round++) {
            rolledBack(() -> {
                assertTrue(inbox.receive("shipping", id));
                assertFalse(inbox.receive("shipping", id));
            });
        }
    }
}
