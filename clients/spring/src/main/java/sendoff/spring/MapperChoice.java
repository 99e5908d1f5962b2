package sendoff.spring;

import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** Finds the application's mapper. It never guesses, because the wrong one would store what the right one masks. */
record MapperChoice(ConfigurableListableBeanFactory beans, Environment settings) {
    private static final String SETTING = "sendoff.json-mapper";
    private static final String SPRINGS_SETTING = "spring.http.converters.preferred-json-mapper";
    private static final String JACKSON_2 = "com.fasterxml.jackson.databind.ObjectMapper";
    private static final String JACKSON_3 = "tools.jackson.databind.json.JsonMapper";

    Json choose() {
        var named = settings.getProperty(SETTING);
        if (named != null) {
            return mapper(named).orElseThrow(() ->
                    new IllegalStateException(SETTING + " names " + named + ", which is not a Jackson mapper for JSON."));
        }
        var names = versions().flatMap(this::beansOf).filter(name -> mapper(name).isPresent()).toList();
        if (names.isEmpty()) {
            throw new IllegalStateException("Sendoff writes events with the application's own Jackson mapper, and found "
                    + "none. Let Spring Boot configure Jackson, or declare the mapper that has your serializers as a bean.");
        }
        if (names.size() > 1) {
            throw new IllegalStateException("Sendoff cannot tell which of the beans " + names
                    + " has the application's serializers. Set " + SETTING + " to its name.");
        }
        return mapper(names.get(0)).orElseThrow();
    }

    private Stream<String> versions() {
        var preferred = settings.getProperty(SPRINGS_SETTING, "jackson");
        return switch (preferred.toLowerCase(Locale.ROOT)) {
            case "jackson" -> Stream.of(JACKSON_2, JACKSON_3);
            case "jackson2" -> Stream.of(JACKSON_2);
            default -> throw new IllegalStateException("Sendoff writes events with Jackson, but " + SPRINGS_SETTING + " is "
                    + preferred + ". Set " + SETTING + " to the name of a Jackson mapper that has your serializers.");
        };
    }

    /** Gives the bean that Spring would inject, or else all of them. */
    private Stream<String> beansOf(String className) {
        return load(className).stream().flatMap(type -> {
            try {
                return Stream.of(beans.resolveNamedBean(type).getBeanName());
            } catch (NoSuchBeanDefinitionException noneOrSeveral) {
                return Stream.of(BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, type));
            }
        });
    }

    private Optional<Json> mapper(String name) {
        var bean = beans.getBean(name);
        Json json = is(JACKSON_2, bean) ? new Jackson2(bean) : is(JACKSON_3, bean) ? new Jackson3(bean) : null;
        return Optional.ofNullable(json).filter(Json::writesJson);
    }

    private boolean is(String className, Object bean) {
        return load(className).filter(type -> type.isInstance(bean)).isPresent();
    }

    private Optional<Class<?>> load(String className) {
        var loader = beans.getBeanClassLoader();
        return ClassUtils.isPresent(className, loader)
                ? Optional.of(ClassUtils.resolveClassName(className, loader))
                : Optional.empty();
    }
}
