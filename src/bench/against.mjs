// Compares the CPU per turn of this build of Roundtrip with that of another: against.mjs OTHER_JAR [LOAD...]
import { median, run, streamed } from "./load.mjs";
import { LOADS } from "./loads.mjs";
import { ask, startModel, startRedis, startService } from "./processes.mjs";

/**
 * @typedef {import("./load.mjs").Load} Load
 * @typedef {import("./processes.mjs").Program} Program
 * @typedef {{service: Program, redis: Program}} Build
 */

const WARM_SECONDS = Number(process.env.WARM_SECONDS ?? 180);
const PAIRS = 5;

/** @type {(reason: string) => never} */
function refuse(reason) {
  console.error(reason);
  process.exit(2);
}

/** @param {string} name */
const loadNamed = (name) =>
  new Map(Object.entries(LOADS)).get(name) ??
  refuse(`There is no load "${name}". The loads are ${Object.keys(LOADS).join(", ")}.`);

const [otherJar, ...names] = process.argv.slice(2);
if (!otherJar) refuse("Name the jar of the other build.");
if (!Number.isFinite(WARM_SECONDS)) refuse("WARM_SECONDS must be a number.");
const loads = (names.length ? names : ["short"]).map((name) => ({ name, load: loadNamed(name) }));
const model = await startModel();

/** @type {(jar?: string) => Promise<Build>} */
async function enter(jar) {
  const redis = await startRedis();
  return { redis, service: await startService("Roundtrip", { model, redis, jar }) };
}

/** @type {(build: Build, load: Load) => Promise<number>} */
async function cpuPerTurn({ service, redis }, load) {
  ask(redis, "flushall");
  return (await run(load, streamed([service], load), [service, redis])).cpu;
}

/**
 * One round of each build. They take turns to go first, so that a drift in the machine's speed favours neither.
 * @type {(builds: Build[], load: Load, round: number) => Promise<number[]>}
 */
async function pair(builds, load, round) {
  const cpu = [0, 0];
  for (const i of round % 2 ? [0, 1] : [1, 0]) cpu[i] = await cpuPerTurn(builds[i], load);
  return cpu;
}

/** @type {(label: string, cpu: number[]) => string} */
const row = (label, [ours, theirs]) =>
  `| ${label} | ${ours.toFixed(2)} | ${theirs.toFixed(2)} | ${(ours / theirs).toFixed(2)}x |`;

console.log("| CPU per turn (ms) | This build | The other | Ratio |\n|---|--:|--:|--:|");
for (const { name, load } of loads) {
  const builds = [await enter(), await enter(otherJar)];
  const warmAt = performance.now() + WARM_SECONDS * 1000;
  for (let round = 1; performance.now() < warmAt; round++) {
    console.error(row(`${name}, warm-up ${round}`, await pair(builds, load, round)));
  }
  const ratios = [];
  for (let round = 1; round <= PAIRS; round++) {
    const cpu = await pair(builds, load, round);
    console.log(row(`${name}, pair ${round}`, cpu));
    ratios.push(cpu[0] / cpu[1]);
  }
  console.log(`| ${name}, median | | | ${median(ratios).toFixed(2)}x |`);
  await Promise.all(builds.flatMap(({ service, redis }) => [service.stop(), redis.stop()]));
}
process.exit();
