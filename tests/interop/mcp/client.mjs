// Two agents join, collide, wait and cancel. The client checks each result, errors too, against the tool's schema.
import assert from "node:assert/strict";
import console from "node:console";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";

const require = createRequire(`${process.argv[2]}/`);
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

const called = new Set();

async function connect(cwd) {
  const client = new Client({ name: "interop", version: "1" });
  // This hears of any line on stdout that is not protocol, and of an answer to a cancelled call.
  client.onerror = (error) => {
    console.error(error);
    process.exitCode = 1;
  };
  await client.connect(new StdioClientTransport({ command: "majordomus", args: ["mcp"], cwd, env: process.env }));
  const { tools } = await client.listTools();
  const call = async (name, given = {}, options = {}) => {
    called.add(name);
    return (await client.callTool({ name, arguments: given }, undefined, options)).structuredContent;
  };
  return { client, tools, call };
}

async function eventually(holds) {
  for (let tries = 0; !holds(); tries++) {
    assert.ok(tries < 1200, `never happened: ${holds}`);
    await sleep(50);
  }
}

function isGone(pid) {
  try {
    return !process.kill(pid, 0);
  } catch {
    return true;
  }
}

const [one, two] = [await connect("one"), await connect("two")];

const joined = await one.call("start", { intent: "upload retry", paths: ["src"] });
assert.ok(joined.data.joined);
assert.equal(joined.data.facts.attached.state, "mcp");

const collision = await two.call("start", { intent: "tidy", paths: ["src/a.rs"] });
assert.equal(collision.findings[0].rule, "claim-conflict");

const stop = new globalThis.AbortController();
const abandoned = two.call("await", { free: "src" }, { signal: stop.signal });
const waiting = two.call("await", { free: "src/a.rs" });
assert.equal((await two.call("board")).data.sessions[0].transport, "mcp");
stop.abort();
await assert.rejects(abandoned);
await one.call("release");
assert.ok((await waiting).data.met);

const ask = await one.call("ask", { text: "Who knows the retry code?" });
for (const [tool, given] of [
  ["start", { intent: "tidy" }],
  ["decline", { why: "busy" }],
  ["claim", { paths: ["src"] }],
  ["take", { item: ask.data.id }],
  ["answer", { item: ask.data.id, text: "I do" }],
  ["review", { branch: "main" }],
  ["handover", { note: "The rest is yours" }],
  ...["context", "collisions", "check", "update", "tasks_list", "tasks_check", "tasks_graph", "explain"].map((tool) => [tool]),
]) {
  const result = await two.call(tool, given);
  assert.ok(result.ok, JSON.stringify(result));
}
assert.match((await two.call("start", { intent: "" })).error.message, /empty/);
assert.equal((await two.call("wait", { kind: "wake-at", timeout: "0" })).state, "satisfied");
assert.equal((await two.call("inspect", { kind: "pr-merged" })).state, "operational-error");

writeFileSync("hold", "");
const halt = new globalThis.AbortController();
const finishing = one.call("finish", {}, { signal: halt.signal });
await eventually(() => existsSync("gate"));
halt.abort();
await assert.rejects(finishing);
await eventually(() => isGone(Number(readFileSync("gate", "utf8"))));
rmSync("hold");
assert.ok((await one.call("finish")).ok);

assert.deepEqual([...called].sort(), one.tools.map((tool) => tool.name).sort());
await Promise.all([one.client.close(), two.client.close()]);
console.log(`mcp: called all ${called.size} tools, joined, collided, waited and cancelled`);
