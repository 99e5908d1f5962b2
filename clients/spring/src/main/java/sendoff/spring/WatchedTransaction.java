package sendoff.spring;

import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import javax.sql.DataSource;
import org.springframework.core.PriorityOrdered;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * One transaction, followed from its beginning. Spring's own flags cannot serve, since they say that a transaction is
 * active also after its commit, and do not say on which data source.
 */
final class WatchedTransaction implements TransactionSynchronization, PriorityOrdered {
    private static final ThreadLocal<WatchedTransaction> INNERMOST = new ThreadLocal<>();

    private final WatchedTransaction outer = innermost();
    private final TransactionExecution execution;
    private final Predicate<DataSource> covers;
    private final Map<Object, RuntimeException> failureAtSavepoint = new IdentityHashMap<>(0);
    private boolean isSuspended;
    private boolean hasEnded;
    private RuntimeException failure;
    private RuntimeException lateFailure;

    private WatchedTransaction(TransactionExecution execution, Predicate<DataSource> covers) {
        this.execution = execution;
        this.covers = covers;
    }

    static void begin(TransactionExecution execution, Predicate<DataSource> covers) {
        var transaction = new WatchedTransaction(execution, covers);
        TransactionSynchronizationManager.registerSynchronization(transaction);
        INNERMOST.set(transaction);
    }

    /** This thread's, or null. It may have ended, while its callbacks still run. */
    static WatchedTransaction innermost() {
        var transaction = INNERMOST.get();
        // Spring tells no listener of some failed commits.
        while (transaction != null && transaction.execution.isCompleted()) {
            transaction = transaction.outer;
        }
        return transaction;
    }

    /** Gives none for a savepoint, and for a transaction that is not watched. */
    static Optional<WatchedTransaction> of(TransactionExecution execution) {
        return Optional.ofNullable(innermost()).filter(transaction -> transaction.execution == execution);
    }

    boolean covers(DataSource source) {
        return covers.test(source);
    }

    boolean isReadOnly() {
        return execution.isReadOnly();
    }

    boolean isSuspended() {
        return isSuspended;
    }

    boolean hasEnded() {
        return hasEnded;
    }

    /** Keeps a failure for whoever ends the transaction, because the exception itself may be swallowed on its way. */
    void fail(RuntimeException cause) {
        if (hasEnded && lateFailure == null) {
            lateFailure = cause;
        } else if (!hasEnded && failure == null) {
            failure = cause;
        }
    }

    /** A transaction that another's callback began has no caller but Spring, so the other's caller is told too. */
    void refuse(RuntimeException refusal) {
        fail(refusal);
        for (var transaction = outer; transaction != null; transaction = transaction.outer) {
            if (transaction.hasEnded) {
                transaction.fail(refusal);
            }
        }
    }

    void preventCommitAfterFailure() {
        if (failure != null) {
            throw report("The transaction is rolled back, because a call to Sendoff in it failed: ", failure);
        }
    }

    /** Runs after all of the transaction's callbacks. Unlike theirs, its exception reaches the caller. */
    void finish(boolean wasCommitted, Throwable springsFailure) {
        INNERMOST.set(outer);
        // JPA's callbacks run within the commit, when it is too late to prevent it.
        var missed = lateFailure == null && wasCommitted ? failure : lateFailure;
        if (missed != null && springsFailure != null) {
            springsFailure.addSuppressed(missed);
        } else if (missed != null) {
            var outcome = wasCommitted ? "COMMITTED" : "rolled back";
            throw report("The transaction was " + outcome + ", but a callback's call to Sendoff failed: ", missed);
        }
    }

    private static RuntimeException report(String outcome, RuntimeException cause) {
        return new InvalidDataAccessApiUsageException(outcome + cause.getMessage(), cause);
    }

    /** It has to hear of the commit before any callback that might publish. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public void suspend() {
        isSuspended = true;
    }

    @Override
    public void resume() {
        isSuspended = false;
    }

    @Override
    public void savepoint(Object savepoint) {
        if (failure != null) {
            failureAtSavepoint.put(savepoint, failure);
        }
    }

    @Override
    public void savepointRollback(Object savepoint) {
        failure = failureAtSavepoint.get(savepoint);
    }

    @Override
    public void afterCommit() {
        hasEnded = true;
    }

    @Override
    public void afterCompletion(int status) {
        hasEnded = true;
    }
}
