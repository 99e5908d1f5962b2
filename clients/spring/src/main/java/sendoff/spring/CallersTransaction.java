package sendoff.spring;

import java.sql.Connection;
import javax.sql.DataSource;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Runs SQL in the caller's transaction, and never in one of its own. */
final class CallersTransaction {
    private final JdbcTemplate jdbc;

    CallersTransaction(DataSource dataSource) {
        jdbc = new JdbcTemplate(dataSource);
    }

    JdbcClient.StatementSpec sql(String purpose, String sql) {
        // A listener that runs after the commit still sees the transaction as active, but not its synchronization.
        // One on another data source leaves this one's connections in auto-commit.
        if (!TransactionSynchronizationManager.isActualTransactionActive()
                || !TransactionSynchronizationManager.isSynchronizationActive()
                || Boolean.TRUE.equals(jdbc.execute((ConnectionCallback<Boolean>) Connection::getAutoCommit))) {
            throw new IllegalTransactionStateException(
                    purpose + " needs an open transaction on Sendoff's database. Call it from a @Transactional method.");
        }
        return JdbcClient.create(jdbc).sql(sql);
    }
}
