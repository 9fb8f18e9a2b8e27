// The shapes that the public API sends, as far as the console reads them.

/**
 * @typedef {object} Agent
 * @property {string} name
 * @property {string | null} description
 * @property {string} model
 * @property {boolean} scripted
 * @property {string[]} vars
 * @property {string[]} examples
 * @property {number} compact_at
 * @property {{name: string, description: string | null}[]} tools
 *
 * @typedef {object} Session
 * @property {string} id
 * @property {string} agent
 * @property {Record<string, unknown> | null} vars
 * @property {string} status
 * @property {number} turns
 * @property {string} updated_at
 *
 * @typedef {object} Usage
 * @property {number} input_tokens
 * @property {number} output_tokens
 * @property {number} cache_read_input_tokens
 * @property {number} cache_creation_input_tokens
 *
 * @typedef {object} Pending
 * @property {string} tool_use_id
 * @property {"approval" | "result"} needs
 * @property {string | null} reason
 * @property {boolean} client
 *
 * @typedef {object} TurnState
 * @property {string} status
 * @property {string | null} stop_reason
 * @property {Pending[]} pending
 * @property {number} model_calls
 * @property {number} tool_calls
 * @property {Usage} usage
 * @property {{code: string, detail: string} | null} error
 *
 * @typedef {{type: string, text?: string, id?: string, name?: string, input?: unknown, content?: Content}} Block
 * @typedef {string | Block[]} Content
 * @typedef {{role: string, content: Content}} Message
 * @typedef {{approve: boolean, reason?: string} | {content: string, is_error: boolean}} Answer
 *
 * @typedef {object} Pair
 * @property {string} tool_use_id
 * @property {string | null} name
 * @property {number | null} call_message
 * @property {number | null} result_message
 * @property {boolean} is_error
 *
 * @typedef {object} Label
 * @property {number} number
 * @property {string} role
 * @property {string} kind
 * @property {number | null} from_call
 * @property {number | null} into_call
 * @property {Pair[]} pairs
 * @property {string} preview
 *
 * @typedef {{messages: (Label & {in_context: boolean})[], next_cursor: string | null}} Transcript
 * @typedef {{rule: string, path: string, detail: string}} Violation
 * @typedef {{valid: boolean, model_calls: number, tool_calls: number, problems: Violation[], messages: Label[]}} Check
 *
 * @typedef {{id: string, turn: string, at: number} & (
 *   | {type: "turn.accepted", message: Content}
 *   | {type: "turn.started" | "model.started"}
 *   | {type: "text.delta" | "thinking.delta", text: string}
 *   | {type: "model.discarded", reason: string}
 *   | {type: "model.completed", content: Block[], stop_reason: string | null, usage: Usage}
 *   | {type: "tool.started", tool_use_id: string}
 *   | {type: "tool.answered", tool_use_id: string, by: string | null, approve: boolean | null, reason: string | null}
 *   | {type: "tool.completed", tool_use_id: string, content: Content, is_error: boolean, outcome: string}
 *   | {type: "context.compacted", summary: string | null}
 *   | {type: "context.repaired", repair: string}
 *   | {type: "turn.waiting" | "turn.completed" | "turn.incomplete" | "turn.cancelled" | "turn.failed"} & TurnState
 * )} SessionEvent `id` and `type` are the SSE frame's; deltas have no `at`
 */

export {};
