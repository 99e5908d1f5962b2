package sendoff.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks an event for the outbox. Publishing one through Spring's {@code ApplicationEventPublisher} enqueues it, as JSON,
 * in the caller's transaction. Outside a transaction that throws.
 *
 * <p>Each attribute but the type is a SpEL expression on the event, so literal text needs single quotes. One that
 * gives null leaves its part out, but a null that is joined to text is refused.
 */
@Documented
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
public @interface Outbox {
    /** Such as {@code order.placed}. */
    String type();

    /** Such as {@code 'order-' + orderId}. Events that share a key keep their order. */
    String key() default "";

    /** Such as {@code shopId}. A destination with a tenant gets only that tenant's events. */
    String tenant() default "";

    /** A map, such as <code>{region: region, origin: 'web'}</code>. An array, a collection or a map is refused as a value. */
    String headers() default "";

    /** A {@code Duration}, or text such as {@code '10m'}. */
    String delay() default "";

    /** Such as {@code paymentId}. A later event with the same type and idempotency key is not stored. */
    String idempotencyKey() default "";
}
