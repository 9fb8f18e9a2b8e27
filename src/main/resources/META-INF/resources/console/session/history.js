/** @import {Block, Content, Pending, SessionEvent, TurnState, Usage} from "../types.js" */

/**
 * @typedef {object} Turn
 * @property {"turn"} kind
 * @property {string} id
 * @property {number} number
 * @property {Content} message
 * @property {string} status
 * @property {Step[]} steps
 * @property {number} worked milliseconds up to its last event, without the time spent queued or waiting
 * @property {number} lastAt
 * @property {TurnState} [state] as of its last wait or its end
 *
 * @typedef {{at: number, worked: number}} Moment
 * @typedef {{turn: Turn, start?: Moment, end?: Moment}} Span
 *
 * @typedef {Span & {
 *   kind: "model", number: number, event: string, text: string, thinking: string, discarded?: string,
 *   reply?: {content: Block[], stop_reason: string | null, usage: Usage}
 * }} ModelCall
 * @typedef {Span & {
 *   kind: "tool", id: string, name: string, input: unknown, pending?: Pending,
 *   answer?: {by: string | null, approve: boolean | null, reason: string | null},
 *   result?: {content: Content, is_error: boolean, outcome: string}
 * }} ToolCall
 * @typedef {Span & {kind: "wait", pending: Pending[]}} Wait
 * @typedef {Span & {kind: "compaction", summary: string | null}} Compaction
 * @typedef {ModelCall | ToolCall | Wait | Compaction} Step
 */

/** @param {Turn} turn */
export const isOpen = (turn) => ["queued", "running", "waiting"].includes(turn.status);

/** Folds a session's events into turns and their steps, and remembers which of them have changed. */
export class History {
  /** @type {Map<string, Turn>} */
  turns = new Map();
  /** @type {Set<Turn | Step>} */
  #changed = new Set();
  /** Counted as the transcript does: a summary or a refusal is a call, and another discarded attempt is not. */
  #modelCalls = 0;

  /** What has changed since the last call. New items come in the order in which they began. */
  takeChanges() {
    const changes = [...this.#changed];
    this.#changed.clear();
    return changes;
  }

  /** @param {SessionEvent} event */
  apply(event) {
    if (event.type === "turn.accepted") {
      const begun = { number: this.turns.size + 1, status: "queued", steps: [], worked: 0, lastAt: event.at };
      this.turns.set(event.turn, { kind: "turn", id: event.turn, message: event.message, ...begun });
    }
    const turn = this.turns.get(event.turn);
    if (!turn) return;
    if (event.type === "text.delta" || event.type === "thinking.delta") {
      const call = this.#openCall(turn);
      if (call) call[event.type === "text.delta" ? "text" : "thinking"] += event.text;
    } else {
      this.#changed.add(turn);
      this.#record(turn, event, this.#advance(turn, event.at));
    }
  }

  /**
   * Moves the turn's clock, which stands still while it waits. Any event ends a wait.
   *
   * @param {Turn} turn
   * @param {number} at
   */
  #advance(turn, at) {
    if (turn.status === "running") turn.worked += Math.max(0, at - turn.lastAt);
    turn.lastAt = at;
    const now = { at, worked: turn.worked };
    const last = turn.steps.at(-1);
    if (last?.kind === "wait" && !last.end) {
      this.#change(last, { end: now });
      turn.status = "running";
    }
    return now;
  }

  /**
   * @param {Turn} turn
   * @param {SessionEvent} event
   * @param {Moment} now
   */
  #record(turn, event, now) {
    switch (event.type) {
      case "turn.started":
        turn.status = "running";
        break;
      case "model.started": {
        const number = this.#modelCalls + 1;
        this.#add({ kind: "model", turn, number, event: event.id, text: "", thinking: "", start: now });
        break;
      }
      case "model.discarded":
        if (event.reason === "refusal") this.#modelCalls++;
        this.#change(this.#openCall(turn), { discarded: event.reason, end: now });
        break;
      case "model.completed":
        this.#modelCalls++;
        this.#change(this.#openCall(turn), { reply: event, end: now });
        for (const { type, id = "", name = "", input } of event.content) {
          if (type === "tool_use") this.#add({ kind: "tool", turn, id, name, input });
        }
        break;
      case "tool.started":
        this.#change(toolCall(turn, event), { start: now });
        break;
      case "tool.answered":
        this.#change(toolCall(turn, event), { answer: event, pending: undefined });
        break;
      case "tool.completed":
        this.#change(toolCall(turn, event), { result: event, pending: undefined, end: now });
        break;
      case "context.compacted":
        this.#modelCalls++;
        this.#add({ kind: "compaction", turn, summary: event.summary, end: now });
        break;
      case "turn.waiting":
        Object.assign(turn, { status: event.status, state: event });
        for (const pending of event.pending) this.#change(toolCall(turn, pending), { pending });
        this.#add({ kind: "wait", turn, pending: event.pending, start: now });
        break;
      case "turn.completed":
      case "turn.incomplete":
      case "turn.cancelled":
      case "turn.failed":
        Object.assign(turn, { status: event.status, state: event });
        for (const step of turn.steps) if (!step.end) this.#change(step, { end: now, pending: undefined });
    }
  }

  /** @param {Step} step */
  #add(step) {
    step.turn.steps.push(step);
    this.#changed.add(step);
  }

  /**
   * @template {Step} S
   * @param {S | undefined} step
   * @param {Partial<S>} fields
   */
  #change(step, fields) {
    if (step) this.#changed.add(Object.assign(step, fields));
  }

  /**
   * The model call in progress. Whoever asks for it changes it.
   *
   * @param {Turn} turn
   */
  #openCall(turn) {
    const call = turn.steps.findLast((step) => step.kind === "model");
    this.#change(call, {});
    return call;
  }
}

/** @type {(turn: Turn, named: {tool_use_id: string}) => ToolCall | undefined} */
const toolCall = (turn, named) =>
  turn.steps.findLast(
    /** @returns {step is ToolCall} */ (step) => step.kind === "tool" && step.id === named.tool_use_id,
  );

/**
 * One word for where a step stands.
 *
 * @param {Step} step
 */
export function statusOf(step) {
  if (step.kind === "wait") return "waiting";
  if (step.kind === "model") return step.discarded ? "discarded" : step.end ? "done" : "running";
  if (step.kind === "compaction") return "done";
  if (step.pending) return "waiting";
  if (step.answer?.approve === false) return "denied";
  if (step.result) return step.result.is_error ? step.result.outcome : "done";
  return step.end ? "not_run" : step.start ? "running" : "queued";
}
