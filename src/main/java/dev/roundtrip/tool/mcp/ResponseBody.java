package dev.roundtrip.tool.mcp;

import io.modelcontextprotocol.client.transport.ResponseBodyHandlers;
import io.modelcontextprotocol.spec.McpTransportException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.compression.ZlibCodecFactory;
import io.netty.handler.codec.compression.ZlibWrapper;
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

    static McpFailure tooLarge() {
        return new McpFailure("its answer is larger than 16 MB");
    }

    boolean isEventStream() {
        return header("Content-Type").contains("text/event-stream");
    }

    Mono<String> text() {
        return ResponseBodyHandlers.decodeAggregateResponse(inflated(), MAX_BYTES)
                .onErrorMap(McpTransportException.class, failure -> tooLarge());
    }

    Flux<String> lines() {
        return ResponseBodyHandlers.decodeLines(inflated(), MAX_BYTES)
                .onErrorMap(McpTransportException.class, failure -> tooLarge());
    }

    private Flow.Publisher<List<ByteBuffer>> inflated() {
        return switch (header("Content-Encoding")) {
            case "gzip", "x-gzip" -> inflated(ZlibWrapper.GZIP);
            case "deflate" -> inflated(ZlibWrapper.ZLIB_OR_NONE);
            default -> response.body();
        };
    }

    private Flow.Publisher<List<ByteBuffer>> inflated(ZlibWrapper format) {
        return JdkFlowAdapter.publisherToFlowPublisher(Flux.using(
                () -> new Inflater(format),
                inflater -> JdkFlowAdapter.flowPublisherToFlux(response.body())
                        .flatMapIterable(buffers -> buffers)
                        .concatMapIterable(inflater::inflate)
                        .map(List::of),
                Inflater::close));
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

        synchronized List<ByteBuffer> inflate(ByteBuffer compressed) {
            var pieces = new ArrayList<ByteBuffer>();
            if (decoder.isOpen() && decoder.writeInbound(Unpooled.wrappedBuffer(compressed))) {
                for (ByteBuf piece = decoder.readInbound(); piece != null; piece = decoder.readInbound()) {
                    pieces.add(ByteBuffer.wrap(ByteBufUtil.getBytes(piece)));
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
