package dev.roundtrip.model;

import static dev.roundtrip.model.ModelOutcome.FailureKind.FATAL;
import static dev.roundtrip.model.ModelOutcome.FailureKind.REJECTED;
import static dev.roundtrip.model.ModelOutcome.FailureKind.TOO_LONG;
import static dev.roundtrip.model.ModelOutcome.FailureKind.TRANSIENT;

import dev.roundtrip.model.ModelOutcome.FailureKind;
import org.jspecify.annotations.Nullable;

/** What each code that a model call can be refused with means for the turn. A code outlasts any change of wording. */
final class ErrorCodes {
    /** A 429 that concerns one request's schemas, and no other call to the model. */
    static final String SCHEMA_RATE_LIMIT = "schema_compilation_rate_limit_exceeded";

    private ErrorCodes() {}

    /** Null for a code that is not known here. */
    static @Nullable FailureKind kindOf(String code) {
        return switch (code) {
            case "document_text_limit_exceeded",
                    "request_body_too_large_after_decoding",
                    "request_json_values_limit_exceeded",
                    // From gateways.
                    "context_length_exceeded",
                    "context_window_exceeded",
                    "exceed_context_size_error" -> TOO_LONG;
            case "available_tools_limit_exceeded",
                    "compaction_block_ambiguous",
                    "compaction_block_misplaced",
                    "compaction_content_mismatch",
                    "compaction_incomplete_turn",
                    "compaction_nothing_to_summarize",
                    "compaction_signature_invalid",
                    "compaction_too_many_tool_references",
                    "compaction_tool_changes_mismatch",
                    "file_expired",
                    "image_dimensions_too_large",
                    "mcp_server_name_invalid",
                    "media_download_failed",
                    "media_processing_failed",
                    "organization_media_urls_disabled",
                    "organization_url_fetch_disabled",
                    "tool_name_conflict",
                    "tool_reference_unresolved",
                    // From gateways.
                    "content_filter",
                    "content_policy_violation" -> REJECTED;
            case "cmek_context_unavailable",
                    "cmek_key_unreachable",
                    "compaction_unavailable",
                    "ramp_limit_exceeded",
                    "request_body_timeout",
                    "resumption_token_check_unavailable",
                    SCHEMA_RATE_LIMIT,
                    "storage_not_ready" -> TRANSIENT;
            // These concern the account or the agent's settings, so no change to the messages helps.
            case "claude_code_key_creator_not_member",
                    "claude_code_version_too_old",
                    "cmek_key_disabled",
                    "cmek_key_network_blocked",
                    "cmek_not_approved",
                    "contract_spend_limit_reached",
                    "enforced_spend_limit_reached",
                    "inference_geo_required",
                    "ip_not_in_allowed_range",
                    "linked_billing_required",
                    "linked_organization_billing_unavailable",
                    "linked_organization_spend_limit_reached",
                    "organization_mcp_servers_disabled",
                    "organization_not_enrolled_in_beta",
                    "organization_on_hold",
                    "request_body_encoding_invalid",
                    "request_body_encoding_unsupported",
                    "resumption_request_changed",
                    "resumption_token_invalid",
                    "resumption_token_required",
                    "resumption_token_unusable",
                    "sandbox_egress_restricted",
                    "skill_read_blocked_undecryptable",
                    "thread_already_continued",
                    "thread_continue_in_flight",
                    "thread_fingerprint_mismatch",
                    "thread_not_found",
                    "thread_unsupported_request",
                    "unsupported_charset",
                    "user_profile_billing_not_authorized",
                    "user_profile_not_billable",
                    "user_profile_not_found",
                    "user_profile_required",
                    // From gateways.
                    "budget_exceeded",
                    "insufficient_quota",
                    // From the scripted model.
                    "script_error" -> FATAL;
            default -> code.endsWith("spend_limit_reached") ? FATAL : null;
        };
    }
}
