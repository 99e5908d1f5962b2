package sendoff.spring;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.annotation.AnnotationUtils;

/** A class's {@link Outbox} annotation. */
final class Marking {
    private static final ClassValue<Optional<Marking>> OF_CLASS = new ClassValue<>() {
        @Override
        protected Optional<Marking> computeValue(Class<?> owner) {
            var outbox = AnnotationUtils.findAnnotation(owner, Outbox.class);
            return outbox == null ? Optional.empty() : Optional.of(new Marking(owner, outbox));
        }
    };

    private final String type;
    private final Attribute key;
    private final Attribute tenant;
    private final Attribute headers;
    private final Attribute delay;
    private final Attribute idempotencyKey;

    private Marking(Class<?> owner, Outbox outbox) {
        type = outbox.type();
        key = new Attribute(owner, "key", outbox.key());
        tenant = new Attribute(owner, "tenant", outbox.tenant());
        headers = new Attribute(owner, "headers", outbox.headers());
        delay = new Attribute(owner, "delay", outbox.delay());
        idempotencyKey = new Attribute(owner, "idempotencyKey", outbox.idempotencyKey());
    }

    static boolean isOn(Object event) {
        return OF_CLASS.get(event.getClass()).isPresent();
    }

    static Marking require(Object event) {
        return OF_CLASS.get(event.getClass())
                .orElseThrow(() -> new IllegalArgumentException(event.getClass().getName() + " lacks @Outbox."));
    }

    /** Throws for a mistake that shows without an event. */
    static void check(Class<?> owner) {
        OF_CLASS.get(owner).stream().flatMap(Marking::attributes).forEach(Attribute::check);
    }

    private Stream<Attribute> attributes() {
        return Stream.of(key, tenant, headers, delay, idempotencyKey);
    }

    String type() {
        return type;
    }

    NewEvent describe(Object marked) {
        var event = NewEvent.of(type, marked);
        headers.read(marked, Marking::headers).ifPresent(given -> given.forEach(event::header));
        key.read(marked, Text::ofKey).ifPresent(event::key);
        tenant.read(marked, Text::ofTenant).ifPresent(event::tenant);
        delay.read(marked, Marking::duration).ifPresent(event::delay);
        idempotencyKey.read(marked, Text::ofKey).ifPresent(event::idempotencyKey);
        return event;
    }

    private static Map<String, String> headers(Object given) {
        if (!(given instanceof Map<?, ?> map)) {
            throw new IllegalArgumentException(
                    "It must give a map such as {origin: 'web'}, and not a " + given.getClass().getTypeName() + ".");
        }
        var headers = new HashMap<String, String>();
        map.forEach((name, value) -> {
            if (name == null) {
                throw new IllegalArgumentException("A header's name is null.");
            }
            headers.put(name.toString(), Text.ofHeader(name.toString(), value));
        });
        return headers;
    }

    private static Duration duration(Object delay) {
        if (delay instanceof Duration duration) {
            return duration;
        } else if (delay instanceof String text && !text.matches("[+-]?\\d+")) {
            return DurationStyle.detectAndParse(text);
        }
        throw new IllegalArgumentException("It must give a Duration, or text with a unit such as '10m', and not " + delay + ".");
    }
}
