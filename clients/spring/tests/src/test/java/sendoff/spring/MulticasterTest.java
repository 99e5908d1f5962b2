package sendoff.spring;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.SimpleApplicationEventMulticaster;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.scheduling.support.TaskUtils;
import sendoff.spring.TransactionContract.Placed;
import sendoff.spring.TransactionContract.Unwritable;

/** Listeners run on other threads unless they say that they cannot, and their exceptions are only logged. */
class MulticasterTest {
    static class Asynchronous {
        @Bean
        SimpleApplicationEventMulticaster applicationEventMulticaster() {
            var multicaster = new SimpleApplicationEventMulticaster();
            multicaster.setTaskExecutor(new SimpleAsyncTaskExecutor());
            multicaster.setErrorHandler(TaskUtils.LOG_AND_SUPPRESS_ERROR_HANDLER);
            return multicaster;
        }
    }

    private static final Shop SHOP = Shop.start(List.of(Shop.NO_JPA, Shop.NO_SECOND_JACKSON), List.of(Asynchronous.class));

    @AfterAll
    static void close() {
        SHOP.close();
    }

    @Test
    void anEventIsStillEnqueuedInThePublishersTransaction() {
        var id = UUID.randomUUID();
        assertEquals("{\"id\":\"" + id + "\"}", SHOP.payloadOf(new Placed(id)));
    }

    @Test
    void aFailureThatTheErrorHandlerSwallowsStopsTheCommit() {
        assertThrows(InvalidDataAccessApiUsageException.class, () -> SHOP.committed(() -> SHOP.publish(new Unwritable(null))));
    }
}
