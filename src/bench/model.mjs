// A stand-in for the Messages API and for one tool, on loopback. It refuses a history whose calls and results differ.
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createSecureServer } from "node:http2";
import { buffer } from "node:stream/consumers";
import { setTimeout as pause } from "node:timers/promises";
import { answerOf, NARRATION, shapeOf } from "./shape.mjs";
import { overHttp, overMcp } from "./tool.mjs";

/**
 * @typedef {{type: string, text?: string, id?: string, tool_use_id?: string}} Block
 * @typedef {{role: string, content: string | Block[]}} Message
 * @typedef {import("node:http").ServerResponse} Response
 */

/**
 * @param {Message | undefined} message
 * @param {string} type
 * @returns {Block[]}
 */
function blocks(message, type) {
  const content = message?.content ?? [];
  return (typeof content === "string" ? [{ type: "text", text: content }] : content).filter((b) => b.type === type);
}

/** @param {Message[]} messages */
function requireValid(messages) {
  for (let i = 0; i <= messages.length; i++) {
    const calls = blocks(messages[i - 1], "tool_use").map((call) => call.id);
    const results = blocks(messages[i], "tool_result").map((result) => result.tool_use_id);
    if (calls.join() !== results.join()) throw new Error(`messages.${i} does not answer the calls before it`);
    if (i < messages.length && messages[i].role !== (i % 2 ? "assistant" : "user")) {
      throw new Error(`messages.${i} has the wrong role`);
    }
  }
}

/** @param {string[]} pieces */
const textBlock = (pieces) => ({
  start: { type: "text", text: "" },
  deltas: pieces.map((text) => ({ type: "text_delta", text })),
});

/** @param {import("./shape.mjs").Shape} shape */
function toolBlock({ toolMs = 0, toolBytes = 64 }) {
  const key = randomBytes(12).toString("hex");
  const pieces = ["", `{"key":"${key.slice(0, 6)}`, `${key.slice(6)}",`, `"ms":${toolMs},`, `"bytes":${toolBytes}}`];
  return {
    start: { type: "tool_use", id: `toolu_${key}`, name: "lookup", input: {} },
    deltas: pieces.map((partial_json) => ({ type: "input_json_delta", partial_json })),
  };
}

/**
 * Each event is an HTTP chunk of its own, as from the API.
 * @param {Buffer} body
 * @param {Response} response
 */
async function reply(body, response) {
  /** @type {{model: string, messages: Message[], tool_choice?: {type: string}}} */
  const { model, messages, tool_choice } = JSON.parse(body.toString());
  requireValid(messages);
  const asked = messages.findLastIndex((message) => message.role === "user" && blocks(message, "text").length > 0);
  const wantsSummary = tool_choice?.type === "none";
  const shape = wantsSummary ? { deltas: 100 } : shapeOf(blocks(messages[asked], "text").at(-1)?.text ?? "");
  const usesTools = (messages.length - 1 - asked) / 2 < (shape.rounds ?? 0);
  const content = usesTools
    ? [textBlock(NARRATION), ...Array.from({ length: shape.tools ?? 1 }, () => toolBlock(shape))]
    : [textBlock(answerOf(shape))];

  /** @type {(type: string, fields?: object) => void} */
  const emit = (type, fields) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  const usage = { input_tokens: body.length >> 2, output_tokens: 1 };
  const id = `msg_${randomBytes(12).toString("hex")}`;
  response.writeHead(200, { "content-type": "text/event-stream" });
  emit("message_start", {
    message: { id, type: "message", role: "assistant", model, content: [], stop_reason: null, usage },
  });
  for (const [index, { start, deltas }] of content.entries()) {
    emit("content_block_start", { index, content_block: start });
    for (const delta of deltas) {
      emit("content_block_delta", { index, delta });
      if (shape.gapMs) await pause(shape.gapMs);
      if (response.destroyed) return;
    }
    emit("content_block_stop", { index });
  }
  emit("message_delta", {
    delta: { stop_reason: usesTools ? "tool_use" : "end_turn", stop_sequence: null },
    usage: { ...usage, output_tokens: content.flatMap((block) => block.deltas).length },
  });
  emit("message_stop");
  response.end();
}

/** @type {import("node:http").RequestListener} */
async function answer(request, response) {
  try {
    await (request.url === "/v1/messages" ? reply : request.url === "/mcp" ? overMcp : overHttp)(
      await buffer(request),
      response,
    );
  } catch (cause) {
    const error = { type: "invalid_request_error", message: String(cause) };
    response.writeHead(400, { "content-type": "application/json" }).end(JSON.stringify({ type: "error", error }));
  }
}

/** Given a key store, it speaks TLS, and HTTP/2 to a client that asks for it. */
const [store, passphrase] = process.argv.slice(2);
const server = store
  ? createSecureServer({
      pfx: readFileSync(store),
      passphrase,
      allowHTTP1: true,
      noDelay: true,
      settings: { maxConcurrentStreams: 100 },
    })
  : createServer({ keepAliveTimeout: 600_000 });
server.on("request", answer).listen({ host: "127.0.0.1", port: Number(process.env.PORT), backlog: 16_384 });
