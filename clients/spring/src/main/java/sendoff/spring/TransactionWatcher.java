package sendoff.spring;

import java.util.ArrayList;
import java.util.function.Predicate;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.PriorityOrdered;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.jta.JtaTransactionManager;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Has each of the application's transaction managers keep a {@link WatchedTransaction} for its transactions. */
final class TransactionWatcher implements BeanPostProcessor, PriorityOrdered {
    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof AbstractPlatformTransactionManager manager) {
            // It goes last, because its exceptions would keep later listeners from running.
            var listeners = new ArrayList<>(manager.getTransactionExecutionListeners());
            listeners.add(new Listener(coverageOf(manager)));
            manager.setTransactionExecutionListeners(listeners);
        }
        return bean;
    }

    /** Gives, as a transaction begins, the test of whether a data source takes part in it. */
    private static Supplier<Predicate<DataSource>> coverageOf(AbstractPlatformTransactionManager manager) {
        if (manager instanceof JtaTransactionManager) {
            return () -> source -> true;
        }
        // The managers for JDBC, JPA and Hibernate all have this property, but no interface for it.
        var properties = new BeanWrapperImpl(manager);
        var managed = properties.isReadableProperty("dataSource") ? properties.getPropertyValue("dataSource") : null;
        return () -> {
            var connection = managed == null ? null : TransactionSynchronizationManager.getResource(managed);
            return source -> connection != null && connection == TransactionSynchronizationManager.getResource(source);
        };
    }

    private record Listener(Supplier<Predicate<DataSource>> coverage) implements TransactionExecutionListener {
        @Override
        public void afterBegin(TransactionExecution execution, Throwable failure) {
            boolean hasBegun = failure == null && execution.isNewTransaction();
            if (hasBegun && TransactionSynchronizationManager.isSynchronizationActive()) {
                WatchedTransaction.begin(execution, coverage.get());
            }
        }

        @Override
        public void beforeCommit(TransactionExecution execution) {
            WatchedTransaction.of(execution).ifPresent(WatchedTransaction::preventCommitAfterFailure);
        }

        @Override
        public void afterCommit(TransactionExecution execution, Throwable failure) {
            WatchedTransaction.of(execution).ifPresent(transaction -> transaction.finish(failure == null, failure));
        }

        @Override
        public void afterRollback(TransactionExecution execution, Throwable failure) {
            WatchedTransaction.of(execution).ifPresent(transaction -> transaction.finish(false, failure));
        }
    }
}
