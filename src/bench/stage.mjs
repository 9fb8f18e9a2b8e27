// What the measurements of single features share.
import { run, streamed } from "./load.mjs";
import { LOADS } from "./loads.mjs";
import { here, startModel, startRedis, startSecureModel, startService } from "./processes.mjs";

/**
 * @typedef {import("./processes.mjs").Program} Program
 * @typedef {(...cells: (string | number)[]) => void} Row
 * @typedef {Record<string, (row: Row) => Promise<void>>} Measurements
 */

/**
 * Runs the work against fresh processes, and stops them.
 * @param {{replicas?: number, heap?: string, env?: Record<string, string>, redisOptions?: string[], tls?: boolean}} setup
 * @param {(stage: {service: Program, replicas: Program[], redis: Program}) => Promise<void>} work
 */
export async function staged({ replicas: count = 1, heap, env, redisOptions = [], tls }, work) {
  const [model, redis] = [await (tls ? startSecureModel() : startModel()), await startRedis(...redisOptions)];
  const replicas = [];
  while (replicas.length < count) {
    replicas.push(
      await startService("Roundtrip", { model, redis, heap, env: { ROUNDTRIP_AGENTS: here("agents"), ...env } }),
    );
  }
  await work({ service: replicas[0], replicas, redis });
  await Promise.all([...replicas, model, redis].map((program) => program.stop()));
}

/**
 * Enough turns for the JIT to have compiled the loop.
 * @param {Program[]} replicas
 * @param {Record<string, string>} [headers]
 */
export const warmUp = (replicas, headers) =>
  run({ ...LOADS.short, sessions: 6000 * replicas.length }, streamed(replicas, LOADS.short, { headers }), []);

/** @param {() => Promise<unknown>} work */
export async function millis(work) {
  const began = performance.now();
  await work();
  return Math.round(performance.now() - began);
}
