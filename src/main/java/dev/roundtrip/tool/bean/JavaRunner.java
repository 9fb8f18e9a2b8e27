package dev.roundtrip.tool.bean;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.json.RawJson;
import dev.roundtrip.tool.Dispatch;
import dev.roundtrip.tool.JavaTool;
import dev.roundtrip.tool.ResultBuilder;
import dev.roundtrip.tool.Tool;
import dev.roundtrip.tool.ToolRefusal;
import dev.roundtrip.tool.ToolResponse;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import java.util.List;
import java.util.Objects;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Runs a {@link JavaTool} off the loop, since it may block. */
public record JavaRunner(JavaTool bean) implements Tool.ToolRunner {
    private static final Logger LOG = Logger.getLogger(JavaRunner.class);

    @Override
    public Uni<ToolResponse> prepare(Dispatch dispatch) {
        return Uni.createFrom()
                .<Object>deferred(() -> bean.call(dispatch.invocation()))
                .onItemOrFailure()
                .transform((item, failure) -> response(dispatch.output(List.of()), item, failure))
                .runSubscriptionOn(task -> {
                    dispatch.sent(true);
                    Infrastructure.getDefaultWorkerPool().execute(task);
                });
    }

    private ToolResponse response(ResultBuilder output, @Nullable Object item, @Nullable Throwable failure) {
        if (failure instanceof ToolRefusal refusal) {
            return new ToolResponse.Refusal(output.text(Objects.toString(refusal.getMessage(), "")));
        }
        if (failure != null) {
            LOG.debugf(failure, "The Java tool %s failed", bean.name());
            String message = failure.getMessage() == null ? "" : ": " + failure.getMessage();
            return new ToolResponse.Thrown(output.text(failure.getClass().getSimpleName() + message));
        }
        if (item instanceof byte[] data) {
            output.data(data, UTF_8, false);
        } else if (item != null) {
            output.text(item instanceof String text ? text : RawJson.of(item).toString());
        }
        return new ToolResponse.Success(output);
    }
}
