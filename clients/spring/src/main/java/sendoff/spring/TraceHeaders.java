package sendoff.spring;

import java.util.Map;

/** Gives the headers that carry the caller's trace. */
interface TraceHeaders {
    Map<String, String> current();
}
