// The loads, by the names that docs/performance.md gives them.

const TURN = { rounds: 1, tools: 3, toolBytes: 1024, deltas: 200 };

/** @satisfies {Record<string, import("./load.mjs").Load>} */
export const LOADS = {
  short: { sessions: 1000, turns: 4, atOnce: 32, shape: TURN },
  long: { sessions: 8, turns: 50, atOnce: 8, shape: { rounds: 2, tools: 2, toolBytes: 2048, deltas: 50 } },
  paced: { sessions: 128, turns: 2, atOnce: 128, shape: { ...TURN, gapMs: 15 } },
  plain: { sessions: 6000, turns: 1, atOnce: 32, shape: { deltas: 10 } },
  wide: { sessions: 200, turns: 2, atOnce: 8, shape: { rounds: 1, tools: 32, toolBytes: 200, deltas: 20 } },
  deep: { sessions: 128, turns: 1, atOnce: 8, shape: { rounds: 20, tools: 1, toolBytes: 3000, deltas: 20 } },
  bulky: { sessions: 128, turns: 4, atOnce: 8, shape: { rounds: 1, tools: 2, toolBytes: 45_000, deltas: 20 } },
  fanOut: { sessions: 15, turns: 1, atOnce: 1, shape: { rounds: 1, tools: 8, toolMs: 200, deltas: 5 } },
  primer: { sessions: 200, turns: 1, atOnce: 4, shape: { deltas: 50 } },
  held: { sessions: 2000, turns: 1, atOnce: 2000, shape: { deltas: 10, gapMs: 1000 } },
};
