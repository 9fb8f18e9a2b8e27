// Measures Roundtrip beside its peers, and prints the tables of docs/performance.md.
import { writeFileSync } from "node:fs";
import { median, run, streamed } from "./load.mjs";
import { LOADS } from "./loads.mjs";
import { plot } from "./plot.mjs";
import { ask, here, startModel, startRedis, startSecureModel, startService } from "./processes.mjs";

/**
 * @typedef {keyof typeof import("./processes.mjs").SERVICES} Name
 * @typedef {import("./processes.mjs").Program} Program
 * @typedef {{name: Name, service: Program, redis: Program}} Contender
 */

const TLS = process.argv[2] === "tls";
const WARM_SECONDS = Number(process.env.WARM_SECONDS ?? 60);
const ROUNDS = 3;
/** @type {Name[]} */
const NAMES = ["Roundtrip", "LangChain4j", "anthropic-java"];
/** @type {(keyof typeof LOADS)[]} The stand-in takes anthropic-java's larger HTTP/2 requests too slowly for more. */
const CPU_LOADS = TLS ? ["short", "paced"] : ["short", "long", "paced", "plain", "wide", "deep", "bulky"];

const model = await (TLS ? startSecureModel() : startModel());

/** @type {(name: Name) => Promise<Contender>} */
async function enter(name) {
  const redis = await startRedis();
  return { name, redis, service: await startService(name, { model, redis }) };
}

/** @param {Contender} contender */
const leave = ({ service, redis }) => Promise.all([service.stop(), redis.stop()]);

/**
 * @param {Contender} contender
 * @param {keyof typeof LOADS} load
 */
async function once({ name, service, redis }, load) {
  ask(redis, "flushall");
  const result = await run(LOADS[load], streamed([service], LOADS[load]), [service, redis]);
  const [cpu, latency, firstText] = [result.cpu, result.latency, result.firstText].map((ms) => ms.toFixed(2));
  console.error(`${name} ${load}: CPU ${cpu}, turn p50 ${latency}, first text p50 ${firstText}`);
  return result;
}

/**
 * The median for each. They take turns, so that a slow minute of the machine does not fall on one alone.
 * @template T
 * @param {T[]} all
 * @param {number} warmUps rounds that do not count
 * @param {(one: T) => Promise<number>} measure
 */
async function inRotation(all, warmUps, measure) {
  const figures = all.map(() => /** @type {number[]} */ ([]));
  for (let round = 0; round < warmUps + ROUNDS; round++) {
    for (const [i, one] of all.entries()) figures[i].push(await measure(one));
  }
  return figures.map((rounds) => median(rounds.slice(warmUps)));
}

/** @param {Name} name */
async function heldWhenFresh(name) {
  const fresh = await enter(name);
  await once(fresh, "primer");
  const { firstText } = await once(fresh, "held");
  await leave(fresh);
  return firstText;
}

/** @type {Contender[]} */
const warm = [];
for (const name of NAMES) {
  const contender = await enter(name);
  for (let seconds = 0; seconds < WARM_SECONDS; ) seconds += (await once(contender, "short")).seconds;
  warm.push(contender);
}

/** @type {(load: keyof typeof LOADS, figure: "cpu" | "latency" | "firstText", warmUps: number) => Promise<number[]>} */
const whenWarm = (load, figure, warmUps) => inRotation(warm, warmUps, async (one) => (await once(one, load))[figure]);

/**
 * @param {string} label
 * @param {number[]} figures Roundtrip's, then the peers'
 * @param {number} digits
 */
function printRow(label, figures, digits) {
  const ratio = figures[0] / Math.min(...figures.slice(1));
  console.log(`| ${label} | ${figures.map((ms) => ms.toFixed(digits)).join(" | ")} | ${ratio.toFixed(2)}x |`);
}

console.log(`| Load (ms) | ${NAMES.join(" | ")} | Against the best peer |\n|---|${"--:|".repeat(NAMES.length + 1)}`);
/** @type {Parameters<typeof plot>[0]} */
const bars = {};
for (const load of CPU_LOADS) {
  const label = load[0].toUpperCase() + load.slice(1);
  const cpu = await whenWarm(load, "cpu", 2);
  printRow(`${label}, CPU per turn`, cpu, 2);
  bars[label] = Object.fromEntries(NAMES.map((name, i) => [name, cpu[i]]));
}
if (TLS) process.exit();
const { Short, Long, Paced } = bars;
writeFileSync(here("../../target/performance.svg"), plot({ Short, Long, Paced }));

printRow("Fan-out, turn p50", await whenWarm("fanOut", "latency", 1), 1);
printRow("Held, first text p50, warm process", await whenWarm("held", "firstText", 1), 0);
await Promise.all(warm.map(leave));
const [relay, ...fresh] = await inRotation(["Relay", ...NAMES], 0, heldWhenFresh);
printRow("Held, first text p50, fresh process", fresh, 0);
printRow("The same, with a bare relay in Roundtrip's place", fresh.with(0, relay), 0);
process.exit();
