package sendoff.spring;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.expression.Expression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.util.function.SingletonSupplier;

/** A class's {@link Outbox} annotation. */
final class Marking {
    private static final ClassValue<Optional<Marking>> OF_CLASS = new ClassValue<>() {
        @Override
        protected Optional<Marking> computeValue(Class<?> owner) {
            return Optional.ofNullable(AnnotationUtils.findAnnotation(owner, Outbox.class)).map(Marking::new);
        }
    };

    private record Parts(Expression key, Expression tenant, Expression headers, Expression delay, Expression idempotencyKey) {}

    private final String type;
    /** They are parsed within the first enqueue, so that a mistake in one fails that transaction. */
    private final SingletonSupplier<Parts> parts;

    private Marking(Outbox outbox) {
        type = outbox.type();
        parts = SingletonSupplier.of(() -> new Parts(
                parse(outbox.key()),
                parse(outbox.tenant()),
                parse(outbox.headers()),
                parse(outbox.delay()),
                parse(outbox.idempotencyKey())));
    }

    private static Expression parse(String source) {
        return new SpelExpressionParser().parseExpression(source.isEmpty() ? "null" : source);
    }

    static boolean isOn(Object event) {
        return OF_CLASS.get(event.getClass()).isPresent();
    }

    static Marking require(Object event) {
        return OF_CLASS.get(event.getClass())
                .orElseThrow(() -> new IllegalArgumentException(event.getClass().getName() + " lacks @Outbox."));
    }

    String type() {
        return type;
    }

    NewEvent describe(Object marked) {
        var expressions = parts.obtain();
        var event = NewEvent.of(type, marked);
        Map<?, ?> headers = expressions.headers.getValue(marked, Map.class);
        if (headers != null) {
            headers.forEach((name, value) -> event.header(name.toString(), value == null ? null : value.toString()));
        }
        return event.key(expressions.key.getValue(marked, String.class))
                .tenant(expressions.tenant.getValue(marked, String.class))
                .delay(duration(expressions.delay.getValue(marked)))
                .idempotencyKey(expressions.idempotencyKey.getValue(marked, String.class));
    }

    private Duration duration(Object delay) {
        if (delay == null || delay instanceof Duration) {
            return (Duration) delay;
        } else if (delay instanceof String text && !text.matches("[+-]?\\d+")) {
            return DurationStyle.detectAndParse(text);
        }
        throw new IllegalArgumentException(
                "The delay of " + type + " must be a Duration, or text with a unit such as '10m', and not " + delay + ".");
    }
}
