package dev.roundtrip.redis.driver;

import dev.roundtrip.redis.Address;
import dev.roundtrip.redis.RedisUnavailable;
import dev.roundtrip.redis.RedisUrl;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/** Finds the masters: it asks a Sentinel or a cluster node, and turns to the next when that one fails. */
final class Discovery {
    private final Connector connector;
    private final RedisUrl url;
    private List<Address> sources;
    private Address source;
    private ReconnectingConnection server;

    Discovery(Connector connector) {
        this.connector = connector;
        url = connector.url();
        sources = url.seeds();
        source = sources.get(0);
        server = new ReconnectingConnection(connector, source, Future::succeededFuture);
    }

    /** Each master under the first hash slot of a range that it serves. */
    Future<NavigableMap<Integer, Address>> masters() {
        return switch (url.kind()) {
            case STANDALONE -> Future.succeededFuture(allSlotsAt(source));
            case SENTINEL ->
                ask(Request.cmd(Command.SENTINEL).arg("GET-MASTER-ADDR-BY-NAME").arg(url.master()))
                        .map(master -> allSlotsAt(address(master)));
            case CLUSTER -> ask(Request.cmd(Command.CLUSTER).arg("SLOTS")).map(this::slotRanges);
        };
    }

    /**
     * Runs for each new connection. A master that Sentinels have replaced comes back believing that it still is one, and
     * takes writes that are lost when they demote it. A cluster node finds out by itself.
     */
    Future<Void> confirm(Address master) {
        if (url.kind() != RedisUrl.Deployment.SENTINEL) {
            return Future.succeededFuture();
        }
        return masters()
                .compose(named -> named.containsValue(master)
                        ? Future.succeededFuture()
                        : Future.failedFuture("a Sentinel names another"));
    }

    void turnToNextSource() {
        close();
        source = sources.get((sources.indexOf(source) + 1) % sources.size());
        server = new ReconnectingConnection(connector, source, Future::succeededFuture);
    }

    void close() {
        server.close("is no longer asked");
    }

    private Future<Response> ask(Request question) {
        return server.open().send(question).transform(answer -> {
            if (answer.cause() instanceof ErrorReply error) {
                return Future.failedFuture(new RedisUnavailable(source, "answered " + error.getMessage()));
            }
            if (answer.succeeded()
                    && (answer.result() == null || answer.result().size() == 0)) {
                return Future.failedFuture(new RedisUnavailable(source, ("knows no master " + url.master()).strip()));
            }
            return answer.succeeded() ? Future.succeededFuture(answer.result()) : Future.failedFuture(answer.cause());
        });
    }

    private static NavigableMap<Integer, Address> allSlotsAt(Address master) {
        return new TreeMap<>(Map.of(0, master));
    }

    /** A range is its first slot, its last slot, its master and then its replicas. */
    private NavigableMap<Integer, Address> slotRanges(Response ranges) {
        var masters = new TreeMap<Integer, Address>();
        var known = new LinkedHashSet<>(url.seeds());
        for (var range : ranges) {
            masters.put(range.get(0).toInteger(), address(range.get(2)));
            for (int i = 2; i < range.size(); i++) {
                known.add(address(range.get(i)));
            }
        }
        sources = List.copyOf(known);
        return masters;
    }

    /** A node that does not know its own host means the one that we reached it by. */
    private Address address(Response node) {
        var host = Objects.toString(node.get(0), "");
        return new Address(host.isEmpty() ? source.host() : host, node.get(1).toInteger());
    }
}
