package sendoff.spring;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.BeanPropertyWriter;
import com.fasterxml.jackson.databind.ser.BeanSerializerModifier;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.context.ApplicationEvent;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.util.function.ThrowingSupplier;

final class Jackson2 extends Json {
    private final ObjectMapper mapper;
    /** It is copied at its first use, since an application may go on adding serializers while it starts. */
    private final Supplier<ObjectMapper> forApplicationEvents;

    Jackson2(Object bean) {
        mapper = (ObjectMapper) bean;
        var module = new SimpleModule("sendoff").setSerializerModifier(new WithoutSpringsProperties());
        forApplicationEvents = SingletonSupplier.of(() -> mapper.copy().registerModule(module));
    }

    @Override
    boolean writesJson() {
        return JsonFactory.FORMAT_NAME_JSON.equals(mapper.getFactory().getFormatName());
    }

    @Override
    String write(Object value) {
        return ThrowingSupplier.of(() -> mapper.writeValueAsString(value)).get();
    }

    @Override
    String writeWithoutSpringsProperties(ApplicationEvent event) {
        return ThrowingSupplier.of(() -> forApplicationEvents.get().writeValueAsString(event)).get();
    }

    @Override
    Object tree(String text) {
        return ThrowingSupplier.of(() -> mapper.readTree(text)).get();
    }

    private static final class WithoutSpringsProperties extends BeanSerializerModifier {
        private static final long serialVersionUID = 1;

        @Override
        public List<BeanPropertyWriter> changeProperties(
                SerializationConfig config, BeanDescription bean, List<BeanPropertyWriter> properties) {
            properties.removeIf(property -> isSpringsProperty(
                    bean.getBeanClass(), property.getMember().getMember(), property.getAnnotation(JsonProperty.class)));
            return properties;
        }
    }
}
