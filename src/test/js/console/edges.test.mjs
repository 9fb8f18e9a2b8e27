import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { startService } from "../service.mjs";
import { openPage, openStep, picture, press, say, startBrowser, turnThatIs } from "./browser.mjs";

const KEY = "console-test-key-0123456789abcdef";
const READ_KEY = "console-read-key-0123456789abcdef";
const HTML = `<img src=x onerror="document.title='ran'"><script>document.title='ran'</script></pre><marquee>&amp;`;
/** It takes minutes to say, so a test is always in the middle of it. */
const SPEECH = Array.from({ length: 8000 }, (_, index) => `wörd${index}`).join(" ");
const SCRIPT = `
pace: 20ms
rules:
  - contains: page
    steps:
      - {say: Let me read it., call: {tool: fetch_page, input: {note: "{message}"}}}
      - say: "It says {result.fetch_page}"
  - contains: address
    steps:
      - call:
          - {tool: pick_address, as: from, input: {parcel: 12345678901234567890, note: "{message}"}}
          - {tool: pick_address, as: to, input: {}}
      - say: From {result.from} to {result.to}.
  - contains: refunds
    steps:
      - call: [{tool: refund, as: first, input: {}}, {tool: refund, as: second, input: {}}]
      - say: Done.
  - contains: speech
    steps: [{say: ${SPEECH}}]
  - contains: fail
    steps:
      - call: {tool: pick_address, input: {}}
      - say: "{result.pick_address.missing}"
`;

/** Each test answers the tool's requests itself, when it is ready. */
const tools = createServer();
let folder;
let service;
let browser;
before(async () => {
  folder = await mkdtemp(join(tmpdir(), "roundtrip-console-"));
  await writeFile(join(folder, "script.yaml"), SCRIPT);
  await once(tools.listen(0, "127.0.0.1"), "listening");
  browser = await startBrowser();
  service = await startService({
    ROUNDTRIP_AGENTS: fileURLToPath(new URL("agent.yaml", import.meta.url)),
    ROUNDTRIP_MODEL_SCRIPT: join(folder, "script.yaml"),
    ROUNDTRIP_API_KEYS: `shop:${KEY},shop:${READ_KEY}:read`,
    TOOLS_URL: `http://127.0.0.1:${tools.address().port}`,
  });
});
after(async () => {
  tools.close().closeAllConnections();
  await Promise.all([browser?.close(), service?.stop()]);
  await rm(folder, { recursive: true });
});

async function enterKey(page, key) {
  await page.getByRole("dialog").getByLabel("Key", { exact: true }).fill(key);
  await press(page, "Continue");
}

async function begin(t, message, { key = KEY, customer = "c-1" } = {}) {
  const page = await openPage(t, browser, service.url);
  await enterKey(page, key);
  await page.getByLabel("customer_id").fill(customer);
  await say(page, message);
  return page;
}

const toolRequest = () => once(tools, "request", { signal: AbortSignal.timeout(60_000) });

test("the key is asked for until it is right, lasts through a reload and is in no URL", async (t) => {
  const page = await openPage(t, browser, service.url);
  const urls = [];
  page.on("request", (request) => urls.push(request.url()));
  await enterKey(page, "not-the-key");
  await page.getByRole("dialog").getByText("The key is not known.").waitFor();
  await picture(page, "key");
  await enterKey(page, ` ${KEY} `);
  await page.getByRole("radio", { name: "clerk" }).waitFor();
  await page.reload();

  await say(page, "Hello");
  await page.getByText("This agent needs a value for customer_id.").waitFor();
  await picture(page, "vars");
  await page.getByLabel("customer_id").fill("c-7");
  await press(page, "Send");
  await turnThatIs(page, "completed");
  assert.match(await page.locator("main header").innerText(), /customer_id="c-7"/);
  assert.ok(urls.some((url) => url.endsWith("/events")));
  assert.ok(!urls.join().includes(KEY));

  await press(page, "Forget the key");
  await page.getByRole("dialog").waitFor();
});

test("a key that may only read is told why it cannot send", async (t) => {
  const page = await begin(t, "Hello", { key: READ_KEY });
  await page.getByRole("alert").getByText(/chat/).waitFor();
  assert.equal(await page.getByLabel("Message", { exact: true }).inputValue(), "Hello");
});

test("markup from a user, a tool or the model stays text", async (t) => {
  const request = toolRequest();
  const page = await begin(t, `page ${HTML}`, { customer: HTML });
  const [, response] = await request;
  response.writeHead(200, { "Content-Type": "text/html" }).end(HTML);
  const turn = await turnThatIs(page, "completed");
  assert.equal(await turn.locator(".user").innerText(), `page ${HTML}`);
  assert.equal(await turn.locator(".said").last().innerText(), `It says ${HTML}`);
  const step = await openStep(page, "fetch_page");
  assert.equal(await step.getByRole("figure", { name: "Result" }).locator("pre").innerText(), HTML);
  await picture(page, "markup");
  await press(await openStep(page, "Model call 2"), "Show the context sent");
  await page.getByRole("figure", { name: "Context sent" }).getByText("marquee").waitFor();
  assert.equal(await page.locator("main :is(img, script, marquee)").count(), 0);
  assert.equal(await page.title(), "clerk · Roundtrip");
});

test("an open approval shows that another call to its tool has an unknown outcome", async (t) => {
  const page = await begin(t, "Two refunds");
  await turnThatIs(page, "waiting");
  const cards = page.getByRole("region", { name: "refund needs approval" });
  const request = toolRequest();
  await press(cards.first(), "Approve");
  const [, response] = await request;
  response.writeHead(504).end();
  await cards.getByText(/has an unknown outcome.*A manager must approve/).waitFor();
  await page.getByRole("button", { name: "refund {} unknown" }).waitFor();
});

test("client tools are answered one by one, and show their input as it is", async (t) => {
  const page = await begin(t, "Change the address \u202eback");
  await turnThatIs(page, "waiting");
  const cards = page.getByRole("region", { name: "pick_address needs a result" });
  assert.match(await cards.first().innerText(), /"parcel": 12345678901234567890,.*address \\u202eback/s);
  await cards.first().getByLabel("Result").fill("Oslo");
  await cards.last().getByLabel("Result").fill("Bergen");
  await picture(page, "client-tools");
  await press(cards.first(), "Send result");
  await cards.nth(1).waitFor({ state: "detached" });
  await turnThatIs(page, "waiting");
  await press(cards, "Send result");
  assert.match(await (await turnThatIs(page, "completed")).innerText(), /From Oslo to Bergen\./);
});

test("streaming text has no gap or repeat after a reload, a hidden tab or a lost connection", async (t) => {
  const page = await begin(t, "Give a speech");
  const said = page.locator(".said");
  async function goesOn() {
    const words = (await said.innerText()).split(" ").length;
    await said.getByText(`wörd${words + 10} `).waitFor();
    const text = await said.innerText();
    assert.equal(text, SPEECH.slice(0, text.length));
  }
  await goesOn();
  await page.reload();
  await goesOn();

  const hide = (value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  };
  const closed = page.waitForEvent("requestfailed", (request) => request.url().endsWith("/events"));
  await Promise.all([closed, page.evaluate(hide, true)]);
  await page.evaluate(hide, false);
  await goesOn();

  await page.route("**/events", (route) => route.abort());
  await page.evaluate(() => window.stop());
  await page.getByText("The connection is lost.").waitFor();
  await picture(page, "offline");
  await page.unroute("**/events");
  await goesOn();
  assert.equal(await page.getByText("The connection is lost.").count(), 0);

  await press(page, "Cancel");
  assert.match(await (await turnThatIs(page, "cancelled")).innerText(), /A reply was discarded/);
  assert.equal(await said.count(), 0);
});

test("a turn that is reloaded while its tool runs goes on to its end", async (t) => {
  const request = toolRequest();
  const page = await begin(t, "Read the page");
  const [, response] = await request;
  await turnThatIs(page, "running");
  await page.reload();
  await page.getByRole("button", { name: /fetch_page.*running/ }).waitFor();
  response.end("hello");
  const turn = await turnThatIs(page, "completed");
  assert.deepEqual(await turn.locator(".said").allInnerTexts(), ["Let me read it.", "It says hello"]);
});

test("a cancelled wait asks no more, and a failed turn shows its cause", async (t) => {
  const page = await begin(t, "Change the address");
  await press(await turnThatIs(page, "waiting"), "Cancel");
  await turnThatIs(page, "cancelled");
  assert.equal(await page.getByLabel("Result", { exact: true }).count(), 0);

  await say(page, "Now fail");
  await page.getByLabel("Result", { exact: true }).fill("{}");
  await press(page, "Send result");
  assert.match(await (await turnThatIs(page, "failed", 2)).innerText(), /script_error/);
  await picture(page, "failed");
});
