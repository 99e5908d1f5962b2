package sendoff.spring;

import java.util.List;
import java.util.UUID;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * A running application. It needs SPRING_DATASOURCE_URL and a login, for a database that has had `sendoff migrate` and
 * examples/spring/setup.sql, and in which it may read outbox.event. The tests commit events there.
 */
record Shop(ConfigurableApplicationContext spring) implements AutoCloseable {
    /** Each of these turns something off. Spring Boot ignores the names that are of another version. */
    static final String NO_JPA = "org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration,"
            + "org.springframework.boot.autoconfigure.orm.jpa.HibernateJpaAutoConfiguration";
    static final String NO_JACKSON_3 = "org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration";
    static final String NO_SECOND_JACKSON = "org.springframework.boot.jackson2.autoconfigure.Jackson2AutoConfiguration";
    static final String NO_JACKSON = NO_JACKSON_3 + "," + NO_SECOND_JACKSON
            + ",org.springframework.boot.autoconfigure.jackson.JacksonAutoConfiguration"
            + ",org.springframework.boot.autoconfigure.http.HttpMessageConvertersAutoConfiguration";

    @EnableAutoConfiguration
    static class Application {}

    static Shop start(List<String> without, List<Class<?>> beans, String... settings) {
        return new Shop(new SpringApplicationBuilder(Application.class)
                .sources(beans.toArray(Class<?>[]::new))
                .bannerMode(Banner.Mode.OFF)
                .properties("spring.autoconfigure.exclude=" + String.join(",", without))
                .properties("logging.level.root=off", "spring.data.jpa.repositories.enabled=false")
                .properties(settings)
                .run());
    }

    <T> T bean(Class<T> type) {
        return spring.getBean(type);
    }

    void publish(Object event) {
        spring.publishEvent(event);
    }

    TransactionTemplate transaction(Propagation propagation) {
        var template = new TransactionTemplate(bean(PlatformTransactionManager.class));
        template.setPropagationBehavior(propagation.value());
        return template;
    }

    void in(Propagation propagation, Runnable work) {
        transaction(propagation).executeWithoutResult(status -> work.run());
    }

    void committed(Runnable work) {
        in(Propagation.REQUIRED, work);
    }

    void rolledBack(Runnable work) {
        transaction(Propagation.REQUIRED).executeWithoutResult(status -> {
            status.setRollbackOnly();
            work.run();
        });
    }

    /** Reads a column of the event with this id. */
    String stored(String column, UUID id) {
        var select = bean(JdbcClient.class).sql("SELECT (" + column + ")::text FROM outbox.event WHERE id = ?");
        return select.param(id).query(String.class).list().get(0);
    }

    /** The JSON that is stored when this is published. */
    String payloadOf(Object event) {
        return transaction(Propagation.REQUIRED).execute(status -> {
            status.setRollbackOnly();
            publish(event);
            return bean(Enqueued.class).events().get(0).payload();
        });
    }

    @Override
    public void close() {
        spring.close();
    }
}
