package dev.roundtrip.tool;

import dev.roundtrip.runtime.EventLoop;
import dev.roundtrip.tool.catalog.ToolClients;
import jakarta.inject.Inject;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** The base of a {@code @QuarkusTest} whose {@link Workbench} calls tools and guards with the real REST clients. */
abstract class RestClientBench {
    private final List<ToolClients> opened = new ArrayList<>();

    @Inject
    EventLoop loop;

    Workbench bench;

    @BeforeEach
    void openBench() {
        bench = new Workbench() {
            @Override
            ToolClients clients() {
                var clients = ToolClients.of(loop, CONNECT_TIMEOUT, maxConnections);
                opened.add(clients);
                return clients;
            }
        };
    }

    @AfterEach
    void closeBench() throws IOException {
        for (ToolClients clients : opened) {
            clients.close();
        }
        bench.close();
    }
}
