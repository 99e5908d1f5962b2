package sendoff.spring;

import java.util.function.Function;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.StatementCallback;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Runs SQL in the caller's transaction, and never in one of its own. */
final class CallersTransaction {
    private static final Log LOG = LogFactory.getLog(CallersTransaction.class);

    private final JdbcTemplate jdbc;
    private final JdbcClient client;

    CallersTransaction(DataSource source) {
        // Transaction managers look through this proxy, and bind their connection to its target.
        jdbc = new JdbcTemplate(
                source instanceof TransactionAwareDataSourceProxy proxy ? proxy.getTargetDataSource() : source);
        client = JdbcClient.create(jdbc);
    }

    <T> T read(String purpose, Function<JdbcClient, T> work) {
        require(purpose, false);
        return work.apply(client);
    }

    /** If the work fails, so does the transaction, even where somebody catches the exception. */
    <T> T write(String purpose, Function<JdbcClient, T> work) {
        var transaction = require(purpose, true);
        try {
            return work.apply(client);
        } catch (RuntimeException failure) {
            transaction.fail(failure);
            throw failure;
        }
    }

    private WatchedTransaction require(String purpose, boolean writes) {
        var need = purpose + " needs an open transaction on Sendoff's database. ";
        var transaction = WatchedTransaction.innermost();
        if (transaction == null) {
            var advice = TransactionSynchronizationManager.isActualTransactionActive()
                    ? "Make this one's transaction manager a bean, so that Sendoff can follow it."
                    : "Call it from a @Transactional method, on that method's thread.";
            // On an executor's thread, nobody may ever look at the exception.
            LOG.error(need + advice);
            throw new IllegalTransactionStateException(need + advice);
        }
        var fault = faultOf(transaction, writes);
        if (fault != null) {
            // Spring would not roll back after a TransactionException from a BEFORE_COMMIT listener.
            var refusal = new InvalidDataAccessApiUsageException(need + fault);
            transaction.refuse(refusal);
            throw refusal;
        }
        return transaction;
    }

    private String faultOf(WatchedTransaction transaction, boolean writes) {
        if (transaction.hasEnded()) {
            return "This one has ended, as it has in afterCommit() and in a @TransactionalEventListener. "
                    + "Use @EventListener, or phase = BEFORE_COMMIT.";
        } else if (transaction.isSuspended()) {
            return "This one is suspended, by NOT_SUPPORTED or for a transaction that Sendoff cannot follow.";
        } else if (!transaction.covers(jdbc.getDataSource())) {
            return "This one is not on the primary data source.";
        } else if (writes && transaction.isReadOnly()) {
            return "This one is read-only.";
        } else if (isInAutoCommit()) {
            return "This one's connection is in auto-commit.";
        }
        return null;
    }

    /** It asks through a statement, because a JTA pool's connection joins the transaction only when it makes one. */
    private boolean isInAutoCommit() {
        StatementCallback<Boolean> question = statement -> statement.getConnection().getAutoCommit();
        return Boolean.TRUE.equals(jdbc.execute(question));
    }
}
