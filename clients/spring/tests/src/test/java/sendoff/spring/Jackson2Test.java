package sendoff.spring;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializerBase;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;

class Jackson2Test extends MapperContract {
    static class Masking {
        @Bean
        static SimpleModule jackson2Masking() {
            return new SimpleModule().addSerializer(Iban.class, new ToStringSerializerBase(Iban.class) {
                @Override
                public String valueToString(Object iban) {
                    return ((Iban) iban).masked();
                }
            });
        }
    }

    static class Plain {
        @Bean
        ObjectMapper plain() {
            return new ObjectMapper();
        }
    }

    static class Main {
        @Bean
        @Primary
        ObjectMapper main() {
            return new ObjectMapper().registerModule(Masking.jackson2Masking());
        }
    }

    static class Another {
        @Bean
        ObjectMapper another() {
            return new ObjectMapper();
        }
    }

    static class Yaml {
        @Bean
        ObjectMapper yaml() {
            return new ObjectMapper(new JsonFactory() {
                @Override
                public String getFormatName() {
                    return "YAML";
                }
            });
        }
    }

    Jackson2Test() {
        super(Shop.NO_JACKSON_3, Masking.class);
    }

    private static Shop withOnly(List<Class<?>> mappers, String... settings) {
        return Shop.start(List.of(Shop.NO_JPA, Shop.NO_JACKSON), mappers, settings);
    }

    @Test
    void ofSeveralMappersThePrimaryOneIsUsed() {
        try (var shop = withOnly(List.of(Plain.class, Main.class))) {
            assertEquals("{\"toAccount\":\"****3000\"}", shop.payloadOf(SENT));
        }
    }

    @Test
    void withSeveralAndNoPrimaryItDoesNotStart() {
        assertDoesNotStart("which of the beans [plain, another]", () -> withOnly(List.of(Plain.class, Another.class)));
    }

    @Test
    void withoutAMapperForJsonItDoesNotStart() {
        assertDoesNotStart("found none", () -> withOnly(List.of()));
        assertDoesNotStart("found none", () -> withOnly(List.of(Yaml.class)));
        assertDoesNotStart("not a Jackson mapper for JSON", () -> withOnly(List.of(Yaml.class), "sendoff.json-mapper=yaml"));
    }

    @Test
    void whereGsonHasTheSerializersItDoesNotStart() {
        assertDoesNotStart("preferred-json-mapper is gson", () ->
                withOnly(List.of(Plain.class), "spring.http.converters.preferred-json-mapper=gson"));
    }
}
