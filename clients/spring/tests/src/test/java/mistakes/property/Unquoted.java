package mistakes.property;

import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import sendoff.spring.Outbox;

/** Adds its package, and so its mistake, to an application. */
@AutoConfigurationPackage
public class Unquoted {
    @Outbox(type = "order.placed", headers = "{region: region, origin: web}")
    record Placed(String region) {}
}
