package sendoff.spring;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.springframework.transaction.annotation.Propagation.NESTED;

import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.TransactionSystemException;

/** The pool has auto-commit off, so a connection does not show whether it is in a transaction. */
class JdbcTest extends TransactionContract {
    static class Manager {
        @Bean
        @Primary
        JdbcTransactionManager transactionManager(DataSource source) {
            return new JdbcTransactionManager(source);
        }
    }

    JdbcTest() {
        super(Shop.start(
                List.of(Shop.NO_JPA, Shop.NO_SECOND_JACKSON),
                List.of(Manager.class, Listeners.class),
                "spring.datasource.hikari.auto-commit=false"));
    }

    private void failInASavepoint() {
        swallowing(() -> shop.in(NESTED, () -> shop.publish(new Unwritable(id))));
    }

    @Test
    void aFailureThatASavepointUndoesIsForgotten() {
        order(() -> {
            failInASavepoint();
            shop.in(NESTED, this::publish);
        });
        assertStored(1, 1);
    }

    @Test
    void aFailureBeforeTheSavepointIsNot() {
        assertTold("is rolled back", () -> order(() -> {
            swallowing(() -> shop.publish(new Unwritable(id)));
            failInASavepoint();
        }));
        assertStored(0, 0);
    }

    @Test
    void aCommitThatNoListenerHearsOfLeavesNothingOnTheThread() {
        assertThrows(TransactionSystemException.class, () -> shop.committed(() -> shop.publish(new BeforeCommit(() -> {
            throw new TransactionSystemException("Spring skips its execution listeners after this.");
        }))));
        assertThrows(IllegalTransactionStateException.class, this::publish);
    }
}
