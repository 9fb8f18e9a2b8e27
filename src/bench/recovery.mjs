// How long a turn takes to stop, and to go on after its replica has died.
import { callForJson, median } from "./load.mjs";
import { messageOf } from "./shape.mjs";
import { millis, staged } from "./stage.mjs";

/** @typedef {import("./processes.mjs").Program} Program */

/**
 * @param {Program} replica
 * @param {import("./shape.mjs").Shape} shape
 * @returns {Promise<string>} the path of a turn that is running
 */
async function begin(replica, shape) {
  const request = { body: { agent: "bench", message: messageOf(shape) }, headers: { prefer: "respond-async" } };
  const { session, id } = await callForJson(replica, "/v1/turns", request);
  return `/v1/sessions/${session}/turns/${id}`;
}

/** @type {(expected: string, ...request: Parameters<typeof callForJson>) => Promise<number>} */
const millisUntil = (expected, ...request) =>
  millis(async () => {
    const { status } = await callForJson(...request);
    if (status !== expected) throw new Error(`the turn is ${status}`);
  });

/** @type {import("./stage.mjs").Measurements} */
export const RECOVERY = {
  recovery: (row) =>
    staged({ replicas: 2 }, async ({ replicas: [owner, other] }) => {
      const cancels = [];
      while (cancels.length < 21) {
        const turn = await begin(owner, { deltas: 60, gapMs: 1000 });
        cancels.push(await millisUntil("cancelled", other, `${turn}/cancel`, { body: {} }));
      }
      row("A cancel through another replica (ms)", `p50 ${median(cancels)}`, `worst ${Math.max(...cancels)}`);

      const turn = await begin(owner, { deltas: 1, gapMs: 200 });
      await owner.stop();
      const takeover = await millisUntil("completed", other, turn, { headers: { prefer: "wait=60" } });
      row("From kill -9 to the end of a 200 ms turn on another replica (ms)", takeover);
    }),
};
