// A scratch team for one scenario: the clones `one` and `two` of an origin that is served on loopback.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";

import { serve } from "./model.mjs";

const { SCRATCH, CLIENTS, PATH } = process.env;
assert.deepEqual(Object.keys(networkInterfaces()), ["lo"], "run this through tests/interop/agents.sh");

// A remote on the network, so that a sandbox without one cannot reach it.
spawn("git", ["daemon", "--listen=127.0.0.1", "--export-all", "--enable=receive-pack", `--base-path=${SCRATCH}`], { stdio: "ignore" }).unref();

async function run(program, args, options) {
  const child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"], timeout: 420_000 });
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  return { code, stdout, output: stdout + stderr };
}

/** `install` holds the arguments of the `majordomus install` whose files are on the trunk. */
export async function team(install, policy = "") {
  const root = mkdtempSync(join(SCRATCH, "t"));
  const home = join(root, "home");
  const env = { PATH, ROOT: root, HOME: home, TMPDIR: join(root, "tmp"), GIT_CONFIG_NOSYSTEM: "1", SHELL: "/bin/bash" };
  [home, env.TMPDIR].forEach((folder) => mkdirSync(folder));
  writeFileSync(join(home, ".gitconfig"), "[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n");

  async function sh(folder, script) {
    const ran = await run("sh", ["-ec", `. ${resolve("tests/support/prelude.sh")}\n${script}`], { cwd: join(root, folder), env });
    assert.equal(ran.code, 0, `${script}\n${ran.output}`);
    return ran.stdout;
  }

  await sh("", `git init -q seed; majordomus -C seed install ${install}
    printf '[trunk]\nfetch_timeout = "30s"\n${policy}' | team one two
    for clone in one two; do git -C $clone remote set-url origin "git://127.0.0.1/\${ROOT##*/}/origin.git"; done`);

  return {
    sh,
    path: (name) => join(root, name),
    /** The sessions, by name. */
    async sessions() {
      const { sessions } = JSON.parse(await sh("one", "majordomus board --json")).data;
      return Object.fromEntries(sessions.map((session) => [session.name, session]));
    },
    async eventually(holds) {
      for (let tries = 0; !(await holds()); tries++) {
        assert.ok(tries < 300, `it never came true: ${holds}`);
        await setTimeout(100);
      }
    },
    /** Runs the client to its end, with the model following `scripts`. */
    async agent(client, scripts, { clone = "two", folder = "", args = [], settings } = {}) {
      const [model, top] = [await serve(scripts), join(root, clone)];
      const given = client.prepare({ home, top, url: model.url, settings });
      const ran = await run(join(CLIENTS, client.name), [...given.args, ...args], { cwd: join(top, folder), env: { ...env, ...given.env } });
      model.finish(ran.output);
      assert.equal(ran.code, 0, ran.output);
    },
  };
}
