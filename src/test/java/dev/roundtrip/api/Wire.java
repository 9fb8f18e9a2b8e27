package dev.roundtrip.api;

import static dev.roundtrip.testing.Backends.SHOP_KEY;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.testing.Api;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;

/** One connection, for requests that no client library would send. */
final class Wire implements AutoCloseable {
    private final Socket socket;
    private final BufferedReader lines;

    Wire(Api api) throws IOException {
        socket = new Socket(
                InetAddress.getLoopbackAddress(), URI.create(api.url()).getPort());
        socket.setSoTimeout(30_000);
        lines = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
    }

    /** Sends the head of a request. */
    Wire send(String methodAndTarget, String... headers) throws IOException {
        write(methodAndTarget + " HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer " + SHOP_KEY + "\r\n");
        for (String header : headers) {
            write(header + "\r\n");
        }
        return write("\r\n");
    }

    Wire write(String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(UTF_8));
        return this;
    }

    /** Reads the head of a response. */
    int status() throws IOException {
        String first = lines.lines().takeWhile(line -> !line.isEmpty()).toList().get(0);
        return Integer.parseInt(first.split(" ", -1)[1]);
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
