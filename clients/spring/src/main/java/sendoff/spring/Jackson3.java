package sendoff.spring;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.context.ApplicationEvent;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.BeanPropertyWriter;
import tools.jackson.databind.ser.ValueSerializerModifier;

final class Jackson3 extends Json {
    private final JsonMapper mapper;
    private final Supplier<JsonMapper> forApplicationEvents;

    Jackson3(Object bean) {
        mapper = (JsonMapper) bean;
        var module = new SimpleModule("sendoff").setSerializerModifier(new WithoutSpringsProperties());
        forApplicationEvents = SingletonSupplier.of(() -> mapper.rebuild().addModule(module).build());
    }

    @Override
    boolean writesJson() {
        return true;
    }

    @Override
    String write(Object value) {
        return mapper.writeValueAsString(value);
    }

    @Override
    String writeWithoutSpringsProperties(ApplicationEvent event) {
        return forApplicationEvents.get().writeValueAsString(event);
    }

    @Override
    Object tree(String text) {
        return mapper.readTree(text);
    }

    private static final class WithoutSpringsProperties extends ValueSerializerModifier {
        private static final long serialVersionUID = 1;

        @Override
        public List<BeanPropertyWriter> changeProperties(
                SerializationConfig config, BeanDescription.Supplier bean, List<BeanPropertyWriter> properties) {
            properties.removeIf(property -> isSpringsProperty(
                    bean.getBeanClass(), property.getMember().getMember(), property.getAnnotation(JsonProperty.class)));
            return properties;
        }
    }
}
