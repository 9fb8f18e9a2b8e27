package dev.roundtrip.turn;

import dev.roundtrip.model.ModelClient;
import dev.roundtrip.runtime.EventLoop;
import dev.roundtrip.security.CredentialSeal;
import dev.roundtrip.telemetry.Telemetry;
import dev.roundtrip.tool.Agents;
import jakarta.inject.Singleton;

/** What every runner works with. */
@Singleton
record Services(
        EventLoop loop,
        Agents agents,
        ModelClient model,
        CredentialSeal seal,
        Admission admission,
        Fleet fleet,
        Telemetry telemetry,
        Restore restore,
        TurnConfig config) {}
