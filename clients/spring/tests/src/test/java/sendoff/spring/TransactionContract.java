package sendoff.spring;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.springframework.transaction.annotation.Propagation.NOT_SUPPORTED;
import static org.springframework.transaction.annotation.Propagation.REQUIRED;
import static org.springframework.transaction.annotation.Propagation.REQUIRES_NEW;
import static org.springframework.transaction.annotation.Propagation.SUPPORTS;

import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.function.Executable;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionPhase;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** An event commits with its change, or the caller is told. This holds under every transaction manager. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class TransactionContract {
    @Outbox(type = "order.placed", key = "id")
    record Placed(UUID id) {}

    @Outbox(type = "order.placed")
    record Unwritable(UUID id) {
        @Override
        public UUID id() {
            throw new IllegalStateException("This cannot be read.");
        }
    }

    record BeforeCommit(Runnable work) {}

    record AfterCommit(Runnable work) {}

    record AfterRollback(Runnable work) {}

    static class Service {
        @Transactional
        public void run(Runnable work) {
            work.run();
        }
    }

    @Import(Service.class)
    static class Listeners {
        @TransactionalEventListener(phase = TransactionPhase.BEFORE_COMMIT)
        void on(BeforeCommit event) {
            event.work.run();
        }

        @TransactionalEventListener
        void on(AfterCommit event) {
            event.work.run();
        }

        @TransactionalEventListener(phase = TransactionPhase.AFTER_ROLLBACK)
        void on(AfterRollback event) {
            event.work.run();
        }

        @Bean(autowireCandidate = false)
        JdbcTransactionManager otherManager(Environment settings) {
            return new JdbcTransactionManager(new DriverManagerDataSource(
                    settings.getProperty("spring.datasource.url"),
                    settings.getProperty("spring.datasource.username"),
                    settings.getProperty("spring.datasource.password")));
        }
    }

    final Shop shop;
    UUID id;

    TransactionContract(Shop shop) {
        this.shop = shop;
    }

    @BeforeEach
    void newOrder() {
        id = UUID.randomUUID();
    }

    @AfterAll
    void close() {
        shop.close();
    }

    void save() {
        shop.bean(JdbcClient.class).sql("INSERT INTO purchase_order VALUES (?, 'cup')").param(id).update();
    }

    void publish() {
        shop.publish(new Placed(id));
    }

    boolean receive() {
        return shop.bean(Inbox.class).receive("shipping", id);
    }

    /** Commits an order, and does more in its transaction. */
    void order(Runnable more) {
        shop.bean(Service.class).run(() -> {
            save();
            more.run();
        });
    }

    void inOtherDatabase(Runnable work) {
        var manager = shop.spring().getBean("otherManager", JdbcTransactionManager.class);
        new TransactionTemplate(manager).executeWithoutResult(status -> work.run());
    }

    void assertStored(int orders, int events) {
        var count = shop.bean(JdbcClient.class).sql("""
                SELECT (SELECT count(*) FROM purchase_order WHERE id = :id) || ' '
                    || (SELECT count(*) FROM outbox.event WHERE key = cast(:id as text))""");
        assertEquals(orders + " " + events, count.param("id", id).query(String.class).single());
    }

    static void assertTold(String cause, Executable work) {
        var message = assertThrows(InvalidDataAccessApiUsageException.class, work).getMessage();
        assertTrue(message.contains(cause), message);
    }

    static void swallowing(Runnable work) {
        try {
            work.run();
        } catch (RuntimeException swallowed) {
            // Spring does this for some callbacks, and a multicaster's error handler for all listeners.
        }
    }

    private static void afterCommit(Runnable work) {
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public int getOrder() {
                return Ordered.HIGHEST_PRECEDENCE;
            }

            @Override
            public void afterCommit() {
                work.run();
            }
        });
    }

    @Test
    void anEventCommitsAndRollsBackWithItsChange() {
        shop.rolledBack(this::publish);
        assertStored(0, 0);
        order(this::publish);
        assertStored(1, 1);
    }

    @Test
    void aBeforeCommitListenerMayPublish() {
        order(() -> shop.publish(new BeforeCommit(this::publish)));
        assertStored(1, 1);
    }

    @Test
    void outsideATransactionItIsRefused() {
        var refusal = assertThrows(IllegalTransactionStateException.class, this::publish);
        assertTrue(refusal.getMessage().startsWith("Publishing order.placed needs an open transaction"));
        assertThrows(IllegalTransactionStateException.class, this::receive);
        assertThrows(IllegalTransactionStateException.class, () -> shop.in(SUPPORTS, this::publish));
        order(() -> CompletableFuture.runAsync(() -> assertThrows(IllegalTransactionStateException.class, this::publish)).join());
        assertStored(1, 0);
    }

    @Test
    void theCallerIsToldOfAnAfterCommitListenersEvent() {
        assertTold("was COMMITTED", () -> order(() -> shop.publish(new AfterCommit(this::publish))));
        assertStored(1, 0);
        shop.committed(this::publish);
        assertStored(1, 1);
    }

    @Test
    void aListenerThatAsksToJoinTheEndedTransactionLosesNoEvent() {
        assertTold("has ended", () -> order(() -> shop.publish(new AfterCommit(() -> shop.in(REQUIRED, this::publish)))));
        assertStored(1, 0);
    }

    @Test
    void theCallerIsToldOfAnAfterRollbackListenersEvent() {
        assertTold("was rolled back", () -> shop.rolledBack(() -> shop.publish(new AfterRollback(this::publish))));
        assertStored(0, 0);
    }

    @Test
    void inAfterCommitItIsRefused() {
        assertTold("has ended", () -> order(() -> afterCommit(this::publish)));
        assertStored(1, 0);
    }

    @Test
    void theInboxIsRefusedAfterTheCommitToo() {
        assertTold("The inbox needs", () -> shop.committed(() -> afterCommit(this::receive)));
        assertTold("The inbox needs", () -> shop.committed(() -> shop.publish(new AfterCommit(this::receive))));
        shop.committed(() -> assertTrue(receive()));
    }

    @Test
    void anAfterCommitListenerMayPublishInATransactionOfItsOwn() {
        order(() -> shop.publish(new AfterCommit(() -> shop.in(REQUIRES_NEW, this::publish))));
        assertStored(1, 1);
    }

    @Test
    void theCallerIsToldOfARefusalInAListenersOwnTransaction() {
        assertTold("primary data source", () -> order(() -> shop.publish(new AfterCommit(() -> inOtherDatabase(this::publish)))));
        assertStored(1, 0);
    }

    @Test
    void anEventBelongsToTheInnermostTransaction() {
        shop.rolledBack(() -> {
            shop.in(REQUIRES_NEW, this::publish);
            publish();
        });
        assertStored(0, 1);
    }

    @Test
    void whileTheTransactionIsSuspendedItIsRefused() {
        assertTold("is suspended", () -> order(() -> shop.in(NOT_SUPPORTED, this::publish)));
        assertStored(0, 0);
        order(() -> {
            shop.in(NOT_SUPPORTED, () -> {});
            publish();
        });
        assertStored(1, 1);
    }

    @Test
    void inAReadOnlyTransactionItIsRefused() {
        var readOnly = shop.transaction(REQUIRED);
        readOnly.setReadOnly(true);
        assertTold("is read-only", () -> readOnly.executeWithoutResult(status -> publish()));
        assertTold("is read-only", () -> readOnly.executeWithoutResult(status -> receive()));
        readOnly.executeWithoutResult(status -> shop.bean(Enqueued.class).assertExactly());
    }

    @Test
    void inAnotherDataSourcesTransactionItIsRefused() {
        assertTold("primary data source", () -> inOtherDatabase(this::publish));
        assertTold("primary data source", () -> inOtherDatabase(this::receive));
        assertTold("primary data source", () -> order(() -> inOtherDatabase(this::publish)));
        assertTold("primary data source", () -> inOtherDatabase(() -> {
            // This binds a connection of the primary data source to the thread, but no transaction.
            assertStored(0, 0);
            publish();
        }));
        inOtherDatabase(() -> order(this::publish));
        assertStored(1, 1);
    }

    @Test
    void underAManagerThatIsNoBeanItIsRefused() {
        var unknown = new TransactionTemplate(new JdbcTransactionManager(shop.bean(DataSource.class)));
        var refusal = assertThrows(IllegalTransactionStateException.class, () -> unknown.executeWithoutResult(status -> publish()));
        assertTrue(refusal.getMessage().contains("transaction manager a bean"), refusal::getMessage);
    }

    @Test
    void aRefusalInABeforeCommitListenerRollsBack() {
        assertTold("is suspended", () -> order(() -> shop.publish(new BeforeCommit(() -> shop.in(NOT_SUPPORTED, this::publish)))));
        assertStored(0, 0);
    }

    @Test
    void aChangeDoesNotCommitAfterASwallowedFailure() {
        assertTold("is rolled back", () -> order(() -> swallowing(() -> shop.publish(new Unwritable(id)))));
        assertTold("The event was refused", () -> order(() -> swallowing(() -> shop.publish(NewEvent.of("bad type", "{}")))));
        assertStored(0, 0);
    }

    @Test
    void anOrdinaryFailureReachesTheCallerAsItIs() {
        var failure = new IllegalArgumentException();
        assertSame(failure, assertThrows(RuntimeException.class, () -> order(() -> {
            swallowing(() -> shop.publish(new Unwritable(id)));
            throw failure;
        })));
    }
}
