package sendoff.spring;

import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import org.springframework.core.convert.support.DefaultConversionService;
import org.springframework.util.ClassUtils;
import org.springframework.util.ObjectUtils;

/** Turns what an expression gives into the text that is stored. */
final class Text {
    private Text() {}

    /** The parts of a list, as in <code>{shopId, orderId}</code>, are joined with commas. */
    static String ofKey(Object value) {
        if (hasNull(value)) {
            throw new IllegalArgumentException(
                    "A part is null, which would be stored as the text \"null\". Give it a value, or a default with ?:");
        }
        return convert(value);
    }

    static String ofTenant(Object value) {
        requireOneValue("tenant", value);
        return convert(value);
    }

    /** Gives null for a header that is left out. */
    static String ofHeader(String name, Object given) {
        var value = ObjectUtils.unwrapOptional(given);
        if (value == null) {
            return null;
        }
        requireOneValue(name, value);
        return value.toString();
    }

    static boolean hasNull(Object given) {
        var value = ObjectUtils.unwrapOptional(given);
        return value == null
                || value instanceof Object[] parts && Arrays.stream(parts).anyMatch(Text::hasNull)
                || value instanceof Collection<?> items && items.stream().anyMatch(Text::hasNull);
    }

    private static void requireOneValue(String header, Object value) {
        var type = value.getClass();
        if (type.isArray() || value instanceof Collection || value instanceof Map) {
            throw new IllegalArgumentException("The header " + header + " must be one value, and not a " + type.getTypeName()
                    + ". Make text of it, as in T(String).join(',', tags).");
        } else if (ClassUtils.getMethod(type, "toString").getDeclaringClass() == Object.class) {
            throw new IllegalArgumentException("The header " + header + " is a " + type.getTypeName()
                    + ", which has no toString() of its own. Name one of its properties.");
        }
    }

    /** This is the conversion that SpEL uses. */
    private static String convert(Object value) {
        return DefaultConversionService.getSharedInstance().convert(value, String.class);
    }
}
