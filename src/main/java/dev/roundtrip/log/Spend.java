package dev.roundtrip.log;

import dev.roundtrip.conversation.Usage;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** Tokens used, and their cost where prices were set. */
public record Spend(Usage usage, @Nullable BigDecimal cost) {
    static final Spend NONE = new Spend(Usage.NONE, null);

    Spend plus(Usage more, @Nullable BigDecimal price) {
        return new Spend(usage.plus(more), price == null ? cost : cost == null ? price : cost.add(price));
    }
}
