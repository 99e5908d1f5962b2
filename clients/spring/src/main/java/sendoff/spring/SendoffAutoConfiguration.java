package sendoff.spring;

import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.propagation.Propagator;
import java.util.HashMap;
import java.util.Map;
import javax.sql.DataSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.util.function.SingletonSupplier;

/** Uses the application's primary data source and its JSON mapper. */
@AutoConfiguration
public final class SendoffAutoConfiguration {
    SendoffAutoConfiguration() {}

    @Bean
    static TransactionWatcher sendoffTransactionWatcher() {
        return new TransactionWatcher();
    }

    @Bean
    MarkingScan sendoffMarkingScan(ApplicationContext spring) {
        return new MarkingScan(spring);
    }

    @Bean
    Json sendoffJson(ConfigurableListableBeanFactory beans, Environment settings) {
        return new MapperChoice(beans, settings).choose();
    }

    @Bean
    Sendoff sendoffOutbox(DataSource source, Json json, ObjectProvider<TraceHeaders> trace) {
        return new Sendoff(new CallersTransaction(source), json, trace.getIfAvailable(() -> Map::of));
    }

    @Bean
    OutboxListener sendoffOutboxListener(ObjectProvider<Sendoff> sendoff) {
        return new OutboxListener(SingletonSupplier.of(sendoff::getObject));
    }

    @Bean
    Inbox sendoffInbox(DataSource source) {
        return new Inbox(new CallersTransaction(source));
    }

    @Bean
    Enqueued sendoffEnqueued(DataSource source, Json json) {
        return new Enqueued(new CallersTransaction(source), json);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(Tracer.class)
    static class Tracing {
        @Bean
        TraceHeaders sendoffTraceHeaders(ObjectProvider<Tracer> tracers, ObjectProvider<Propagator> propagators) {
            var tracer = tracers.getIfAvailable(() -> Tracer.NOOP);
            var propagator = propagators.getIfAvailable(() -> Propagator.NOOP);
            return () -> {
                var headers = new HashMap<String, String>();
                var span = tracer.currentSpan();
                if (span != null) {
                    propagator.inject(span.context(), headers, Map::put);
                }
                return headers;
            };
        }
    }
}
