// Things that could grow faster than their input, each at two sizes.
import { randomBytes } from "node:crypto";
import { connect } from "node:http2";
import { call, callForJson, hear, median, run, streamed } from "./load.mjs";
import { LOADS } from "./loads.mjs";
import { ask, status } from "./processes.mjs";
import { messageOf, speechOf } from "./shape.mjs";
import { millis, staged, warmUp } from "./stage.mjs";

/** @typedef {import("./processes.mjs").Program} Program */

const headers = { accept: "application/json" };

/** @type {(service: Program, path: string, parameter: string) => Promise<void>} */
async function readAllPages(service, path, parameter) {
  let page = await callForJson(service, path, { headers });
  while (page.next_cursor) page = await callForJson(service, `${path}?${parameter}=${page.next_cursor}`, { headers });
}

/** @type {(times: number, work: () => Promise<unknown>) => Promise<number>} */
async function medianMillis(times, work) {
  const figures = [];
  while (figures.length < times) figures.push(await millis(work));
  return median(figures);
}

/** A PNG header, which is all that is read of it, and then noise. @param {number} base64Bytes */
function image(base64Bytes) {
  const header = Buffer.from("89504e470d0a1a0a0000000d4948445200000400000004000806000000", "hex");
  const data = Buffer.concat([header, randomBytes(base64Bytes * 0.75 - header.length)]).toString("base64");
  return { type: "image", source: { type: "base64", media_type: "image/png", data } };
}

/**
 * Holds this many streams open at the same time. HTTP/2 spares the service a file descriptor for each.
 * @type {(streams: number) => (row: import("./stage.mjs").Row) => Promise<void>}
 */
const held = (streams) => (row) =>
  staged({ heap: "512m" }, async ({ service }) => {
    await run(LOADS.primer, streamed([service], LOADS.primer), []);
    const shape = { deltas: 45, gapMs: 1000 };
    const body = JSON.stringify({ agent: "bench", message: messageOf(shape) });
    const links = Array.from({ length: streams / 50 }, () => connect(`http://127.0.0.1:${service.port}`));
    let [sent, lastBegan, firstEnded, threads] = [0, 0, Infinity, 0];
    await run(
      { sessions: streams, turns: 1, atOnce: streams, shape },
      async (session) => {
        const request = { ":method": "POST", ":path": `/v1/sessions/${session}/turns`, accept: "text/event-stream" };
        const stream = links[sent++ % links.length].request(request).setEncoding("utf8").end(body);
        const began = await hear(/** @type {any} */ (stream), speechOf(shape));
        threads ||= status(service, "Threads");
        [lastBegan, firstEnded] = [Math.max(lastBegan, began), Math.min(firstEnded, performance.now())];
        return began;
      },
      [],
    );
    if (lastBegan > firstEnded) throw new Error("the streams were not all open at once");
    for (const link of links) link.close();
    row(`${streams} open streams, 512 MB heap`, `${threads} threads`, `peak RSS ${status(service, "VmHWM") >> 10} MB`);
  });

/** @type {import("./stage.mjs").Measurements} */
export const SIZES = {
  "long session": (row) =>
    staged({ replicas: 2 }, async ({ replicas: [service, other] }) => {
      await warmUp([service]);
      // The first round only warms up.
      for (const [i, turns] of [500, 500, 5000].entries()) {
        const load = { sessions: 1, turns, atOnce: 1, shape: { ...LOADS.short.shape, deltas: 50 } };
        const { ids, latency } = await run(load, streamed([service], load, { agent: "guarded" }), []);
        const path = `/v1/sessions/${ids[0]}`;
        const cells = [
          `turn p50 ${latency.toFixed(1)}`,
          `first read elsewhere ${await millis(() => callForJson(other, `${path}/messages`))}`,
          `transcript ${await millis(() => readAllPages(service, `${path}/transcript`, "cursor"))}`,
          `replay ${await millis(() => readAllPages(service, `${path}/events`, "after"))}`,
          `fork ${await millis(() => callForJson(service, `${path}/fork`, { body: {} }))}`,
        ];
        if (i > 0) row(`${turns} turns (ms)`, ...cells);
      }
    }),

  "many calls": (row) =>
    staged({}, async ({ service, redis }) => {
      await warmUp([service]);
      // The first two rounds only warm up.
      for (const [i, tools] of [320, 3200, 320, 3200].entries()) {
        const load = { sessions: 32_000 / tools, turns: 1, atOnce: 2, shape: { rounds: 1, tools, deltas: 20 } };
        const { cpu } = await run(load, streamed([service], load), [service, redis]);
        if (i > 1) row(`CPU of a turn with ${tools} tool calls in one reply (ms)`, Math.round(cpu));
      }
    }),

  listing: (row) =>
    staged({}, async ({ service }) => {
      const create = () => callForJson(service, "/v1/sessions", { body: { agent: "bench" } }).then(() => undefined);
      let count = 0;
      for (const sessions of [10_000, 1_000_000]) {
        await run({ sessions: sessions - count, turns: 1, atOnce: 64, shape: { deltas: 0 } }, create, []);
        count = sessions;
        row(
          `A page of 50 among ${sessions} sessions (ms)`,
          await medianMillis(501, () => callForJson(service, "/v1/sessions")),
        );
      }
    }),

  image: (row) =>
    staged({}, async ({ service }) => {
      for (const bytes of [500_000, 5_000_000]) {
        const body = { agent: "bench", message: [image(bytes), { type: "text", text: messageOf({ deltas: 5 }) }] };
        row(
          `A turn with a ${bytes / 1e6} MB image (ms)`,
          await medianMillis(21, () => callForJson(service, "/v1/turns", { body })),
        );
      }
      row("From start to listening (ms)", Math.round(service.startMs));
    }),

  memory: (row) =>
    staged({}, async ({ service, redis }) => {
      const { ids } = await run(LOADS.long, streamed([service], LOADS.long), []);
      let json = 0;
      for (const id of ids)
        json += (await (await call(service, `/v1/sessions/${id}/messages`)).toArray()).join("").length;
      const keys = ask(redis, "keys", "*").trim().split("\n");
      const used = keys.reduce((sum, key) => sum + Number(ask(redis, "memory", "usage", key, "samples", "0")), 0);
      row("Redis memory against the messages' JSON, long load", `${(used / json).toFixed(2)}x`);
    }),

  handshakes: (row) =>
    staged({ tls: true }, async ({ service }) => {
      await warmUp([service]);
      for (const connections of ["new", "open"]) {
        const { firstText } = await run(LOADS.held, streamed([service], LOADS.held), []);
        row(`Held load over TLS, first text p50 on ${connections} connections (ms)`, Math.round(firstText));
      }
    }),

  streams: held(10_000),
};
