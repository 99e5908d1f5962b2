package sendoff.spring;

import java.util.Optional;
import java.util.function.Function;
import org.springframework.expression.ParseException;
import org.springframework.expression.spel.SpelEvaluationException;
import org.springframework.expression.spel.SpelMessage;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.util.ObjectUtils;
import org.springframework.util.function.SingletonSupplier;

/** One expression of an {@link Outbox} annotation. Each of its failures names the class and the attribute. */
final class Attribute {
    private final Class<?> owner;
    private final String name;
    private final String source;
    /** It is parsed at its first use, so that a mistake that start-up did not see fails the enqueue's transaction. */
    private final SingletonSupplier<SpelExpression> expression = SingletonSupplier.of(this::parse);

    Attribute(Class<?> owner, String name, String source) {
        this.owner = owner;
        this.name = name;
        this.source = source;
    }

    /** Throws for a mistake that shows without an event. */
    void check() {
        try {
            expression.obtain();
        } catch (RuntimeException failure) {
            throw explain(failure);
        }
    }

    /** The conversion is given no null. */
    <T> Optional<T> read(Object event, Function<Object, T> conversion) {
        try {
            return Optional.ofNullable(ObjectUtils.unwrapOptional(expression.obtain().getValue(event))).map(conversion);
        } catch (RuntimeException failure) {
            throw explain(failure);
        }
    }

    private SpelExpression parse() {
        var parsed = new SpelExpressionParser().parseRaw(source.isEmpty() ? "null" : source);
        Names.check(parsed.getAST(), owner);
        JoinedOperand.guardAllIn(parsed.getAST());
        return parsed;
    }

    private IllegalArgumentException explain(RuntimeException failure) {
        var message = "@Outbox(" + name + " = \"" + source + "\") on " + owner.getName() + ": " + failure.getMessage();
        if (mayLackQuotes(failure)) {
            message += "\nThis is a SpEL expression on the event, so literal text needs single quotes, as in \"'web'\".";
        }
        return new IllegalArgumentException(message, failure);
    }

    private static boolean mayLackQuotes(RuntimeException failure) {
        return failure instanceof ParseException
                || failure instanceof SpelEvaluationException evaluation
                        && evaluation.getMessageCode() == SpelMessage.PROPERTY_OR_FIELD_NOT_READABLE;
    }
}
