package sendoff.spring;

import java.util.Optional;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.expression.Expression;
import org.springframework.expression.spel.standard.SpelExpressionParser;

/** A class's {@link Outbox} annotation, parsed once. */
record Marking(String type, Expression key) {
    private static final ClassValue<Optional<Marking>> OF_CLASS = new ClassValue<>() {
        @Override
        protected Optional<Marking> computeValue(Class<?> owner) {
            return Optional.ofNullable(AnnotationUtils.findAnnotation(owner, Outbox.class)).map(Marking::new);
        }
    };

    private Marking(Outbox outbox) {
        this(outbox.type(), new SpelExpressionParser().parseExpression(outbox.key().isEmpty() ? "null" : outbox.key()));
    }

    static Optional<Marking> of(Object event) {
        return OF_CLASS.get(event.getClass());
    }

    String keyOf(Object event) {
        return key.getValue(event, String.class);
    }
}
