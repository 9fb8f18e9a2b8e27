/** @import {Answer} from "../types.js" */
/** @import {ModelCall, Step, ToolCall, Turn} from "./history.js" */
import { extend, fill, followEnd, h, oncePer } from "../dom.js";
import { contextTokens, plural, textOf, words } from "../format.js";
import { badge, button, empty } from "../widgets.js";
import { isOpen, statusOf } from "./history.js";
import { pendingCard } from "./pending.js";

const SHOWN_INPUT_CHARACTERS = 200;

/**
 * @typedef {object} Commands
 * @property {(turn: Turn) => void} cancel
 * @property {(turn: Turn) => void} fork
 * @property {(call: ToolCall, given: Answer) => Promise<unknown>} answer
 * @property {(step: Step) => void} inspect
 */

/**
 * The conversation. Each turn and step has an element of its own, so a delta touches one text node.
 *
 * @param {Commands} commands
 */
export function chat(commands) {
  const turns = h("div", "turns", empty("No turns yet", "Send a message to begin."));
  const element = h("div", { className: "scroller", tabIndex: 0, role: "region", ariaLabel: "Messages" }, turns);

  const turnView = oncePer((/** @type {Turn} */ turn) => {
    const steps = h("div", "steps");
    const footer = h("footer");
    const message = h("p", "text user", textOf(turn.message));
    extend(turns, h("article", { ariaLabel: `Turn ${turn.number}` }, message, steps, footer));
    let shown = "";
    function update() {
      if (shown !== turn.status) fill(footer, ...ending(turn, commands));
      shown = turn.status;
    }
    return { steps, update };
  });

  const stepView = oncePer((/** @type {Step} */ step) => {
    const { steps } = turnView(step.turn);
    if (step.kind === "model") return modelView(step, steps);
    if (step.kind === "tool") return toolView(step, steps, commands);
    if (step.kind === "compaction") steps.append(h("p", "note", "The context was compacted."));
    return undefined;
  });

  /** @param {Turn | Step} item */
  const show = (item) => (item.kind === "turn" ? turnView(item).update() : stepView(item)?.());
  return { element, show, follow: followEnd(element, turns).resume };
}

/**
 * @param {ModelCall} call
 * @param {HTMLElement} parent
 */
function modelView(call, parent) {
  const [text, thinking] = [new Text(), new Text()];
  const thoughts = h("details", "thinking", h("summary", "", "Thinking"), h("p", "text", thinking));
  const element = h("div", "", thoughts, h("p", "text said", text));
  parent.append(element);
  return () => {
    if (call.discarded) return fill(element, h("p", "note", `A reply was discarded: ${words(call.discarded)}.`));
    text.appendData(call.text.slice(text.length));
    thinking.appendData(call.thinking.slice(thinking.length));
    thoughts.hidden = !call.thinking;
    element.hidden = !call.text && !call.thinking;
  };
}

/**
 * @param {ToolCall} call
 * @param {HTMLElement} parent
 * @param {Commands} commands
 */
function toolView(call, parent, commands) {
  const chip = button("", () => commands.inspect(call), "tool");
  const input = JSON.stringify(call.input ?? {}).slice(0, SHOWN_INPUT_CHARACTERS);
  /** @type {HTMLElement | undefined} */
  let card;
  /** @type {string | undefined} */
  let asked;
  parent.append(chip);
  return () => {
    fill(chip, h("code", "", call.name), h("code", "muted", input), badge(statusOf(call)));
    // An unchanged question keeps its card, and with it what has been typed there.
    const question = call.pending && `${call.pending.needs} ${call.pending.reason}`;
    if (asked === question) return;
    asked = question;
    if (card?.contains(document.activeElement)) chip.focus();
    card?.remove();
    card = call.pending && pendingCard(call, call.pending, (given) => commands.answer(call, given));
    if (card) chip.after(card);
  };
}

/**
 * @param {Turn} turn
 * @param {Commands} commands
 */
function ending(turn, commands) {
  const { state } = turn;
  if (isOpen(turn) || !state) return [badge(turn.status), button("Cancel", () => commands.cancel(turn), "link")];
  const totals = [
    plural(state.model_calls, "model call"),
    plural(state.tool_calls, "tool call"),
    plural(contextTokens(state.usage) + state.usage.output_tokens, "token"),
  ];
  return [
    state.error && h("p", "alert text", h("code", "", state.error.code), h("br"), state.error.detail),
    turn.status === "incomplete" && h("p", "note", `The turn stopped early: ${words(state.stop_reason ?? "")}.`),
    badge(turn.status),
    h("small", "", totals.join(" · ")),
    button("Fork from here", () => commands.fork(turn), "link"),
  ];
}
