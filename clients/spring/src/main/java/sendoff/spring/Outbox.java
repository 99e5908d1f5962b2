package sendoff.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks an event for the outbox. Publishing one through Spring's {@code ApplicationEventPublisher} enqueues it, as JSON,
 * in the caller's transaction. Outside a transaction that throws.
 */
@Documented
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
public @interface Outbox {
    /** Such as {@code order.placed}. */
    String type();

    /** A SpEL expression on the event, such as {@code 'order-' + orderId}. Events that share a key keep their order. */
    String key() default "";
}
