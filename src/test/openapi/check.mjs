// Imports every operation of the given OpenAPI documents, and calls each on a loopback server. See docs/openapi.md.
// Prints a line of counts for each document, and writes each finding to standard error.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { calls, input } from "./calls.mjs";
import { operations, read } from "./document.mjs";
import { fault } from "./requests.mjs";
import { Values } from "./values.mjs";

const target = process.env.TARGET ?? resolve(import.meta.dirname, "../../../target");
const classpath = `${target}/classes:${target}/test-classes:${readFileSync(`${target}/classpath`, "utf8")}`;
const driver = spawn("java", ["-cp", classpath, "dev.roundtrip.tool.OpenApiDriver"], {
  stdio: ["pipe", "pipe", "ignore"],
});
const replies = createInterface({ input: driver.stdout })[Symbol.asyncIterator]();

async function ask(command) {
  driver.stdin.write(`${JSON.stringify(command)}\n`);
  return JSON.parse((await replies.next()).value);
}

function load(file, included) {
  const include = included.map((operation) => operation.key);
  const overrides = Object.fromEntries(include.map((key, index) => [key, { name: `t${index}` }]));
  // biome-ignore lint/suspicious/noTemplateCurlyInString: a variable of the agent file
  return ask({ tools: [{ openapi: { spec: resolve(file), url: "${URL}", include }, overrides }] });
}

async function check(file) {
  const root = read(file);
  const values = new Values(root);
  const all = operations(root);
  const counts = { operations: all.length, imported: 0, valid: 0, refused: 0, wrong: 0, unconfirmed: 0 };
  const note = (kind, operation, detail) =>
    console.error(JSON.stringify({ kind, file, key: operation?.key, ...detail }));

  if (all.length === 0) return counts;
  let loaded = await load(file, all);
  const imported = all.filter((_, index) => !loaded.refusals?.[index]);
  for (const [index, cause] of Object.entries(loaded.refusals ?? {})) note("not imported", all[index], { cause });
  if (loaded.refusals && imported.length > 0) loaded = await load(file, imported);
  if (loaded.failure) note("not read", undefined, { cause: loaded.failure });
  if (!loaded.schemas) return counts;

  for (const [index, operation] of imported.entries()) {
    counts.imported++;
    const made = calls(root, values, operation);
    if (!made.some((call) => call.valid)) counts.unconfirmed++;
    for (const call of new Map(made.map((each) => [JSON.stringify(each), each])).values()) {
      const sent = input(operation, call, loaded.schemas[`t${index}`]);
      const reply = await ask({ tool: `t${index}`, input: sent });
      const cause = reply.refusal ?? reply.failure ?? fault(operation, call, reply);
      const kind = reply.refusal ? "refused" : "wrong";
      if (call.valid) counts.valid++;
      if (call.valid && cause) counts[kind]++;
      if (cause) note(call.valid ? kind : `unconfirmed and ${kind}`, operation, { cause, input: sent, reply });
    }
  }
  return counts;
}

for (const file of process.argv.slice(2)) console.log(JSON.stringify({ file, ...(await check(file)) }));
driver.stdin.end();
