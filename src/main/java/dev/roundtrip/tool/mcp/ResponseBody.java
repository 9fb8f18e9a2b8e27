package dev.roundtrip.tool.mcp;

import dev.roundtrip.tool.CallFailure;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.compression.ZlibCodecFactory;
import io.netty.handler.codec.compression.ZlibWrapper;
import io.vertx.core.buffer.Buffer;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Flow;
import reactor.adapter.JdkFlowAdapter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Reads a response's body. It is inflated first, so that the limit counts what has to be kept in memory. */
record ResponseBody(HttpResponse<Flow.Publisher<List<ByteBuffer>>> response) {
    static final int MAX_BYTES = 16 << 20;

    static CallFailure tooLarge() {
        return new CallFailure("its answer is larger than 16 MB");
    }

    boolean isEventStream() {
        return header("Content-Type").contains("text/event-stream");
    }

    Mono<String> text() {
        return chunks().reduceWith(Buffer::buffer, (whole, chunk) -> {
                    if (whole.appendBuffer(chunk).length() > MAX_BYTES) {
                        throw tooLarge();
                    }
                    return whole;
                })
                .map(Buffer::toString);
    }

    Flux<Buffer> chunks() {
        Flux<ByteBuf> raw = JdkFlowAdapter.flowPublisherToFlux(response.body())
                .flatMapIterable(buffers -> buffers)
                .map(Unpooled::wrappedBuffer);
        return switch (header("Content-Encoding")) {
            case "gzip", "x-gzip" -> inflated(raw, ZlibWrapper.GZIP);
            case "deflate" -> inflated(raw, ZlibWrapper.ZLIB_OR_NONE);
            default -> raw.map(ResponseBody::copy);
        };
    }

    private static Flux<Buffer> inflated(Flux<ByteBuf> raw, ZlibWrapper format) {
        return Flux.using(
                () -> new Inflater(format), inflater -> raw.concatMapIterable(inflater::inflate), Inflater::close);
    }

    private static Buffer copy(ByteBuf bytes) {
        return Buffer.buffer(ByteBufUtil.getBytes(bytes));
    }

    private String header(String name) {
        return response.headers().firstValue(name).orElse("").toLowerCase(Locale.ROOT);
    }

    /** The JDK's client does not inflate, and its own gzip reader would block a thread while a stream is silent. */
    private static final class Inflater {
        private final EmbeddedChannel decoder;

        Inflater(ZlibWrapper format) {
            decoder = new EmbeddedChannel(ZlibCodecFactory.newZlibDecoder(format, MAX_BYTES));
        }

        synchronized List<Buffer> inflate(ByteBuf compressed) {
            var pieces = new ArrayList<Buffer>();
            if (decoder.isOpen() && decoder.writeInbound(compressed)) {
                for (ByteBuf piece = decoder.readInbound(); piece != null; piece = decoder.readInbound()) {
                    pieces.add(copy(piece));
                    piece.release();
                }
            }
            return pieces;
        }

        /** A cancel calls this from another thread. */
        synchronized void close() {
            decoder.finishAndReleaseAll();
        }
    }
}
