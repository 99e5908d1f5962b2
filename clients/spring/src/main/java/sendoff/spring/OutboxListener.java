package sendoff.spring;

import java.util.function.Supplier;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.PayloadApplicationEvent;
import org.springframework.core.PriorityOrdered;

/** Enqueues each published object that is marked with {@link Outbox}, or is a {@link NewEvent}. */
final class OutboxListener implements ApplicationListener<ApplicationEvent>, PriorityOrdered {
    /** This listener also hears the events of start-up, when the data source may not be ready. */
    private final Supplier<Sendoff> sendoff;

    OutboxListener(Supplier<Sendoff> sendoff) {
        this.sendoff = sendoff;
    }

    @Override
    public void onApplicationEvent(ApplicationEvent published) {
        Object event = published instanceof PayloadApplicationEvent<?> wrapper && !Marking.isOn(wrapper)
                ? wrapper.getPayload()
                : published;
        if (event instanceof NewEvent || Marking.isOn(event)) {
            sendoff.get().enqueue(event);
        }
    }

    /** Another listener might change the event, or publish a later one of its key. This goes ahead of any {@code @Order}. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    /** The transaction belongs to the publisher's thread, even where other listeners get an executor's. */
    @Override
    public boolean supportsAsyncExecution() {
        return false;
    }
}
