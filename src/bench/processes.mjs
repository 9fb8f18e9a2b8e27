// Starts the programs of a benchmark on loopback, and reads what they use from Linux's /proc.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, openSync, readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";

/** @typedef {{port: number, pid: number, startMs: number, stop: () => Promise<unknown>}} Program */

/** @param {string} path */
export const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** @param {string} name */
const jdkTool = (name) => (process.env.JAVA_HOME ? join(process.env.JAVA_HOME, "bin", name) : name);

const JAR = process.env.JAR ?? here("../../target/quarkus-app/quarkus-run.jar");
const PEERS = `${here("peers/target/classes")}:${here("peers/target/dependency/*")}`;

/** The arguments of `java` for each service. */
export const SERVICES = {
  Roundtrip: ["-jar", JAR],
  LangChain4j: ["-cp", PEERS, "peer.LangChain4j"],
  "anthropic-java": ["-cp", PEERS, "peer.AnthropicSdk"],
  Relay: ["-cp", PEERS, "peer.Relay"],
};

const scratch = mkdtempSync(join(tmpdir(), "roundtrip-bench-"));
/** @type {Set<import("node:child_process").ChildProcess>} */
const children = new Set();
process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
});
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(130));

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  await once(server.close(), "close");
  return port;
}

/** @param {number} port */
async function isListening(port) {
  const socket = connect(port, "127.0.0.1");
  return once(socket, "connect")
    .then(Boolean, () => false)
    .finally(() => socket.destroy());
}

/**
 * @param {(port: string) => string[]} command
 * @param {Record<string, string>} env
 * @returns {Promise<Program>}
 */
async function start(command, env = {}) {
  const port = await freePort();
  const [program, ...args] = command(String(port));
  const cwd = mkdtempSync(join(scratch, "run-"));
  const log = openSync(join(cwd, "log"), "a");
  const began = performance.now();
  const child = spawn(program, args, {
    cwd,
    stdio: ["ignore", log, log],
    env: { PATH: process.env.PATH, PORT: String(port), QUARKUS_HTTP_PORT: String(port), ...env },
  });
  children.add(child);
  const exited = once(child, "exit").then(() => children.delete(child));
  while (!(await isListening(port))) {
    if (!children.has(child) || performance.now() - began > 60_000)
      throw new Error(`${program} failed; see ${cwd}/log`);
    await pause(20);
  }
  const stop = () => {
    child.kill("SIGKILL");
    return exited;
  };
  return { port, pid: child.pid ?? 0, startMs: performance.now() - began, stop };
}

/** @typedef {Program & {env: Record<string, string>}} Model with the variables that lead a service to it */

/** @returns {Promise<Model>} */
export async function startModel() {
  const model = await start(() => [process.execPath, here("model.mjs")]);
  return { ...model, env: { ANTHROPIC_BASE_URL: `http://127.0.0.1:${model.port}` } };
}

/** @returns {Promise<Model>} */
export async function startSecureModel() {
  const [store, password] = [join(scratch, "model.p12"), "benchmark"];
  const certificate = "-genkeypair -keyalg EC -groupname secp256r1 -dname CN=model -ext san=ip:127.0.0.1".split(" ");
  execFileSync(jdkTool("keytool"), [...certificate, "-keystore", store, "-storepass", password], { stdio: "ignore" });
  const model = await start(() => [process.execPath, here("model.mjs"), store, password]);
  const env = {
    ANTHROPIC_BASE_URL: `https://127.0.0.1:${model.port}`,
    JDK_JAVA_OPTIONS: `-Djavax.net.ssl.trustStore=${store} -Djavax.net.ssl.trustStorePassword=${password}`,
  };
  return { ...model, env };
}

/** @param {string[]} options */
export const startRedis = (...options) =>
  start((port) => ["redis-server", "--port", port, "--bind", "127.0.0.1", "--save", "", ...options]);

/**
 * @param {keyof typeof SERVICES} name
 * @param {{model: Model, redis: Program, heap?: string, env?: Record<string, string>, jar?: string}} setup
 *   `jar` is another build to start in its place
 */
export const startService = (name, { model, redis, heap = "1g", env, jar }) =>
  start(() => [jdkTool("java"), `-Xmx${heap}`, ...(jar ? ["-jar", jar] : SERVICES[name])], {
    ANTHROPIC_API_KEY: "bench",
    REDIS_URL: `redis://127.0.0.1:${redis.port}`,
    ROUNDTRIP_REDIS_REQUIRE_DURABLE: "false",
    ROUNDTRIP_AGENTS: here("agents/bench.yaml"),
    ...model.env,
    ...env,
  });

/**
 * @param {Program} redis
 * @param {string[]} command
 */
export const ask = (redis, ...command) =>
  execFileSync("redis-cli", ["-p", String(redis.port), ...command], { encoding: "utf8", maxBuffer: 1 << 28 });

/**
 * User plus system time of all its threads, the compiler's and the collector's included.
 * @param {Program} program
 */
export function cpuMs({ pid }) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13);
  return 10 * (Number(user) + Number(system));
}

/**
 * @param {Program} program
 * @param {"VmHWM" | "Threads"} field
 */
export const status = ({ pid }, field) =>
  Number(readFileSync(`/proc/${pid}/status`, "utf8").match(`${field}:\\s+(\\d+)`)?.[1]);
