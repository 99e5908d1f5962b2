package sendoff.spring;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.std.ToStringSerializerBase;

/** Runs only on Spring Boot 4. */
class Jackson3Test extends MapperContract {
    static class Masking {
        @Bean
        SimpleModule jackson3Masking() {
            return new SimpleModule().addSerializer(Iban.class, new ToStringSerializerBase(Iban.class) {
                @Override
                public String valueToString(Object iban) {
                    return ((Iban) iban).masked();
                }
            });
        }
    }

    Jackson3Test() {
        super(Shop.NO_SECOND_JACKSON, Masking.class);
    }

    private static String payloadWithBothVersions(Class<?> masking, String setting) {
        try (var shop = Shop.start(List.of(Shop.NO_JPA), List.of(masking), SNAKE_CASE[0], SNAKE_CASE[1], setting)) {
            return shop.payloadOf(SENT);
        }
    }

    @Test
    void withBothVersionsItDoesNotGuess() {
        assertDoesNotStart("Set sendoff.json-mapper", () -> Shop.start(List.of(Shop.NO_JPA), List.of()));
    }

    @Test
    void withBothVersionsASettingChooses() {
        var jackson2 = Jackson2Test.Masking.class;
        assertEquals(MASKED, payloadWithBothVersions(Masking.class, "sendoff.json-mapper=jacksonJsonMapper"));
        assertEquals(MASKED, payloadWithBothVersions(jackson2, "sendoff.json-mapper=jackson2ObjectMapper"));
        assertEquals(MASKED, payloadWithBothVersions(jackson2, "spring.http.converters.preferred-json-mapper=jackson2"));
    }
}
