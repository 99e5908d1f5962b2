package sendoff.spring;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import org.springframework.context.ApplicationEvent;
import org.springframework.util.ClassUtils;

/** The application's mapper. Either version of Jackson may be missing, so only its own subclass names its types. */
abstract class Json {
    final String payloadOf(NewEvent event) {
        if (event.payload instanceof String text) {
            return text;
        }
        if (!(event.payload instanceof ApplicationEvent published)) {
            return write(event.payload);
        }
        var text = writeWithoutSpringsProperties(published);
        if (text.matches("\\{\\s*}")) {
            throw new IllegalArgumentException(published.getClass().getName()
                    + " has nothing to send, since an ApplicationEvent's source is left out. Give it getters for its data.");
        }
        return text;
    }

    /** These are {@code timestamp} and {@code source}. The source is often a whole service, with all that it holds. */
    static boolean isSpringsProperty(Class<?> owner, Member accessor, JsonProperty annotation) {
        if (!ApplicationEvent.class.isAssignableFrom(owner) || accessor == null) {
            return false;
        }
        // Jackson 3 names the most public declaration of a getter, and not the one that runs.
        var used = accessor instanceof Method getter ? ClassUtils.getMostSpecificMethod(getter, owner) : accessor;
        boolean isSprings = used.getDeclaringClass().isAssignableFrom(ApplicationEvent.class);
        if (isSprings && annotation != null) {
            throw new IllegalArgumentException(
                    "ApplicationEvent's " + used.getName() + " hides a field of " + owner.getName() + ". Rename the field.");
        }
        return isSprings;
    }

    /** False for a mapper of XML or YAML. */
    abstract boolean writesJson();

    abstract String write(Object value);

    abstract String writeWithoutSpringsProperties(ApplicationEvent event);

    /** Gives a value that equals that of the same JSON in another spelling. */
    abstract Object tree(String text);
}
