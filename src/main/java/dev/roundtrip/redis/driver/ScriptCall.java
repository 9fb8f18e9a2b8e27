package dev.roundtrip.redis.driver;

import dev.roundtrip.redis.Script;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import java.util.List;

/** A script with its keys and arguments; {@code uncached} once Redis has said that it lacks the script. */
public record ScriptCall(Script script, List<String> keys, List<byte[]> args, boolean uncached) {

    Request request(boolean withSource) {
        var request = withSource
                ? Request.cmd(Command.EVAL).arg(script.source())
                : Request.cmd(Command.EVALSHA).arg(script.sha());
        request.arg(keys.size());
        keys.forEach(request::arg);
        args.forEach(request::arg);
        return request;
    }
}
