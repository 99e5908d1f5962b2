package mistakes.syntax;

import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import sendoff.spring.Outbox;

/** Adds its package, and so its mistake, to an application. */
@AutoConfigurationPackage
public class Unparsable {
    @Outbox(type = "cart.left", delay = "10m")
    interface Left {}
}
