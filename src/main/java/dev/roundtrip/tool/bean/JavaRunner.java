package dev.roundtrip.tool.bean;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.agent.ToolSource;
import dev.roundtrip.json.RawJson;
import dev.roundtrip.json.Spelling;
import dev.roundtrip.tool.Dispatch;
import dev.roundtrip.tool.JavaTool;
import dev.roundtrip.tool.ResultBuilder;
import dev.roundtrip.tool.ToolRefusal;
import dev.roundtrip.tool.ToolResponse;
import dev.roundtrip.tool.ToolRunner;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import java.util.List;
import java.util.Objects;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Runs a {@link JavaTool} off the loop, since it may block. */
public record JavaRunner(JavaTool bean) implements ToolRunner {
    private static final Logger LOG = Logger.getLogger(JavaRunner.class);

    /** Throws {@link dev.roundtrip.json.InvalidFile} unless exactly one bean has the name that the file gives. */
    public static JavaRunner of(ToolSource.Java source, List<JavaTool> beans) {
        List<String> names = beans.stream().map(JavaTool::name).toList();
        int first = names.indexOf(source.bean());
        if (first < 0) {
            throw source.at()
                    .get("java")
                    .error("no JavaTool bean has this name; " + Spelling.hint(source.bean(), names));
        } else if (first != names.lastIndexOf(source.bean())) {
            throw source.at().get("java").error("several JavaTool beans have this name");
        }
        return new JavaRunner(beans.get(first));
    }

    @Override
    public Uni<ToolResponse> prepare(Dispatch dispatch) {
        return Uni.createFrom()
                .<Object>deferred(() -> bean.call(dispatch.invocation()))
                .onItemOrFailure()
                .transform((item, failure) -> response(dispatch.output(List.of()), item, failure))
                .runSubscriptionOn(task -> {
                    dispatch.sent().set(true);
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
