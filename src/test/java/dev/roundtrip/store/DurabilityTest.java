package dev.roundtrip.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.roundtrip.log.Ending;
import dev.roundtrip.log.Entry;
import dev.roundtrip.log.LeaseAction;
import dev.roundtrip.log.SessionKey;
import dev.roundtrip.redis.RedisUnavailable;
import dev.roundtrip.testing.RedisServer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Sessions in a Redis that has a replica. */
class DurabilityTest {
    private final RedisServer master = RedisServer.start();
    private final RedisServer standby = master.startReplica();
    private final TestReplica replica = new TestReplica(master.url());
    private final Session session = replica.open(new SessionKey("shop", "one"));

    @AfterEach
    void stop() {
        replica.close();
        standby.close();
        master.close();
    }

    @Test
    void whatOnlyTheMasterHasIsNotConfirmedToARepeatedRequestAndNeitherIsADelete() {
        standby.freeze();
        assertThatThrownBy(() -> replica.append(session, TestReplica.created(1)))
                .hasMessageContaining("0 of 1");
        replica.await(session::sync);
        assertThat(session.state().exists()).isTrue();

        assertThatThrownBy(() -> replica.await(session.writer()::confirmDurable))
                .hasMessageContaining("0 of 1");
        standby.thaw();
        replica.await(session.writer()::confirmDurable);
        assertThat(standby.call("EXISTS", Keys.session(session.key()))).isEqualTo("1");

        standby.freeze();
        assertThatThrownBy(() -> replica.await(session.writer()::delete)).hasMessageContaining("0 of 1");
    }

    @Test
    void anOwnerStillCommitsDurablyAtTheMemoryLimit() {
        replica.append(session, TestReplica.created(1));
        master.call("CONFIG", "SET", "maxmemory", "100kb");

        replica.append(session, TestReplica.accepted("turn"));

        assertThat(standby.call("LLEN", session.keys().get(1))).isEqualTo("2");
    }

    @Test
    void atTheMemoryLimitAnyoneCanCancelButOnlyTheOwnerAddsWork() {
        replica.append(session, TestReplica.created(1), TestReplica.accepted("turn"));
        replica.get(() -> {
            session.writer().giveUp();
            return true;
        });
        master.call("CONFIG", "SET", "maxmemory", "100kb");

        replica.append(session, new LeaseAction.Guest(), new Entry.TurnEnded("turn", 2, Ending.CANCELLED));

        assertThatThrownBy(() -> replica.append(session, new LeaseAction.Guest(), TestReplica.accepted("next")))
                .isInstanceOf(RedisUnavailable.class);
        assertThat(standby.call("LLEN", session.keys().get(1))).isEqualTo("3");
    }
}
