package sendoff.spring;

import com.atomikos.icatch.jta.UserTransactionManager;
import com.atomikos.jdbc.AtomikosNonXADataSourceBean;
import jakarta.transaction.TransactionManager;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.core.env.Environment;
import org.springframework.transaction.jta.JtaTransactionManager;

class JtaTest extends TransactionContract {
    static class Atomikos {
        @Bean(initMethod = "init")
        UserTransactionManager atomikos() {
            System.setProperty("com.atomikos.icatch.enable_logging", "false");
            System.setProperty("com.atomikos.icatch.tm_unique_name", "test");
            System.setProperty("com.atomikos.icatch.registered", "true");
            var atomikos = new UserTransactionManager();
            atomikos.setForceShutdown(true);
            return atomikos;
        }

        @Bean
        AtomikosNonXADataSourceBean dataSource(Environment settings) {
            var source = new AtomikosNonXADataSourceBean();
            source.setUniqueResourceName("shop");
            source.setDriverClassName("org.postgresql.Driver");
            source.setUrl(settings.getProperty("spring.datasource.url"));
            source.setUser(settings.getProperty("spring.datasource.username"));
            source.setPassword(settings.getProperty("spring.datasource.password"));
            source.setMaxPoolSize(5);
            source.setLocalTransactionMode(true);
            return source;
        }

        @Bean
        @Primary
        JtaTransactionManager transactionManager(TransactionManager atomikos) {
            return new JtaTransactionManager(atomikos);
        }
    }

    JtaTest() {
        super(Shop.start(List.of(Shop.NO_JPA, Shop.NO_SECOND_JACKSON), List.of(Atomikos.class, Listeners.class)));
    }

    /** JTA leaves nothing to join, so the listener gets a transaction of its own. */
    @Test
    @Override
    void aListenerThatAsksToJoinTheEndedTransactionLosesNoEvent() {
        order(() -> shop.publish(new AfterCommit(() -> shop.committed(this::publish))));
        assertStored(1, 1);
    }
}
