// What the model receives inside each real client. The agent works in the clone `two`, and a colleague in `one`.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { claude, codex, copilot, copilotWithGpt, gemini } from "./clients.mjs";
import { team } from "./team.mjs";

const BRIEFING = /That is the majordomus briefing/;
const OK = /"ok\\*":true/;
const times = (text, phrase) => text.split(phrase).length - 1;

/** `one` holds `src`, and `notes`, where the policy only warns. */
async function busyTeam(client, flags = "--headless") {
  const scene = await team(`--agent ${client.name} ${flags}`, '[trivial]\npaths = ["notes"]\n[gate]\ncommands = ["touch .git/gate-ran"]\n');
  await scene.sh("one", "majordomus start 'upload retry' --path src --path notes");
  return scene;
}

/** Does in `one` what becomes news in `two`, and has it reach that clone as the next minute's refresh would. */
const meanwhile = (scene, script) => scene.sh("one", `${script} >/dev/null; MAJORDOMUS_SESSION=onlooker majordomus -C ../two context`);

describe("agents", { concurrency: 3 }, () => {
  // It runs on the real clock, and mostly sleeps.
  test("two agents that edit the same line are each told, with nothing declared", async (context) => {
    const scene = await team("--agent codex,gemini", '[board]\nannounce = "auto"\n');
    await scene.sh("", "git -C one switch -qc tax; git -C two switch -qc discount");
    const edited = [];
    const worker = (edit, potter, other) =>
      async function* () {
        let heard = yield edit;
        edited.push(Date.now());
        while (!heard.added.includes("may conflict")) {
          await setTimeout(5000);
          heard = yield potter;
        }
        context.diagnostic(`told of ${other} ${Math.round((Date.now() - edited.at(-1)) / 1000)} s after the later edit`);
        // Both edits have one range and length, and neither worker has typed or pushed a name.
        assert.match(heard.added, /README:1 may conflict with the unpushed work of tester-\w+.*; (yours|theirs) lands first/);
        assert.equal(times((yield potter).all, "README:1 may conflict"), 1);
      };
    // Gemini stops a model that repeats one call.
    let notes = 0;
    const note = { ...gemini.write(""), get input() { return gemini.write(scene.path(`two/note-${notes++}`)).input; } };
    await Promise.all([
      scene.agent(codex, { main: worker(codex.shell("echo tax >README"), codex.shell("true"), "two") }, { clone: "one" }),
      scene.agent(gemini, { main: worker(gemini.write(scene.path("two/README")), note, "one") }),
    ]);
  });

  // It runs on the real clock too.
  test("codex hears that claude's change to its line has landed, pastes the repair, resolves and lands", async (context) => {
    const scene = await team("--agent claude,codex", '[board]\nannounce = "auto"\n');
    await scene.sh("", "git -C one switch -qc tax; git -C two switch -qc discount");
    const propose = (word) => `echo ${word} >README && git commit -qam ${word} && git push -q origin HEAD && echo pushed`;
    async function* first() {
      assert.match((yield claude.shell(propose("tax"))).added, /^pushed/m);
    }
    async function* hears(news, heard) {
      while (!news.test(heard.added)) {
        await setTimeout(3000);
        heard = yield codex.shell("true");
      }
      return heard.added;
    }
    async function* second() {
      const committed = yield codex.shell("echo discount >README && git commit -qam Discount");
      yield* hears(/README:1 will conflict with .* on tax; theirs lands first/, committed);
      // A review outlasts the delay with which the board is told of a push.
      await scene.sh("one", "settle; squash tax");
      const landedAt = Date.now();
      const news = yield* hears(/README:1 will conflict with what has landed/, yield codex.shell("true"));
      context.diagnostic(`told of the landing after ${Math.round((Date.now() - landedAt) / 1000)} s`);

      const stopped = yield codex.shell(news.match(/to resolve it now: (.*)/)[1]);
      assert.match(await scene.sh("two", "cat README"), /^<{7}[^]*^>{7}/m);
      const [, goOn] = stopped.added.match(/to go on: .*?run `(.*?)`/);
      yield codex.shell("sed -i '/^[<=>]\\{7\\}/d' README && git add README");
      assert.match((yield codex.shell(`${goOn} && git push -q origin HEAD`)).added, /"exit_code":0/);
    }
    await scene.agent(claude, { main: first }, { clone: "one", args: ["--allowedTools", "Bash"] });
    const mayPush = ["--add-dir", scene.path("two/.git"), "--config", "sandbox_workspace_write.network_access=true"];
    await scene.agent(codex, { main: second }, { args: mayPush });
    assert.equal(await scene.sh("two", "squash discount; git -C ../origin.git show main:README | sort"), "discount\ntax\n");
    assert.equal(await scene.sh("two", "work | cut -d' ' -f1,3"), "discount landed\ntax landed\n");
  });

  test("claude hands its work over to codex, which hears of it and takes it", async () => {
    const scene = await team("--agent claude,codex --headless");
    await scene.sh("two", "git switch -qc manual; majordomus start 'new docs' --path docs; save docs/a; git push -q origin manual");
    async function* giver() {
      assert.match((yield claude.tool("handover", { note: "The index is left", to: "one" })).added, OK);
    }
    async function* taker() {
      yield codex.tool("start", { intent: "anything" });
      await scene.agent(claude, { main: giver });
      await scene.sh("one", "MAJORDOMUS_SESSION=onlooker majordomus board");
      const [, item] = (yield codex.shell("true")).added.match(/two hands manual over to you \((handover-\w+)\): "The index is left"/);
      assert.match((yield codex.tool("take", { item })).added, OK);
    }
    await scene.agent(codex, { main: taker }, { clone: "one" });
    const { one, two } = await scene.sessions();
    assert.deepEqual([one.paths, two.paths], [["docs"], []]);
  });

  for (const client of [gemini, codex, claude]) {
    test(`${client.name} is briefed, denied, warned and told its news once, and finishes headless`, async () => {
      const scene = await busyTeam(client);
      const file = (name) => scene.path(`two/${name}`);
      await scene.agent(client, {
        async *main(first) {
          assert.match(first.all, BRIEFING);
          assert.match(first.all, /one +active +"upload retry"/);
          assert.match((yield client.tool("start", { intent: "new docs", paths: ["docs"] })).added, OK);
          assert.match((yield client.tool("claim", { paths: ["site"] })).added, OK);

          const denial = yield client.write(file("src/a"));
          assert.match(denial.added, /refused\[claim-conflict\]: src\/a is held by one/);
          assert.match(denial.added, /repair: majordomus await --free src\/a/);
          assert.match((yield client.write(file("notes/a"))).added, /warning\[claim-conflict\]: notes\/a is held by one/);
          await scene.sh("two", "test ! -e src/a; rm notes/a");

          await meanwhile(scene, "majordomus claim site --take-over 'a release is due' && majordomus ask 'Which port?' --to two");
          const news = yield client.write(file("docs/a"));
          assert.match(news.added, /one took over site from two: "a release is due"/);
          const [, ask] = news.added.match(/one asks you \((ask-\w+)\): "Which port\?"/);
          yield client.write(file("docs/b"));
          const later = yield client.tool("check");
          assert.deepEqual([times(later.all, "Which port?"), times(later.all, "a release is due")], [1, 1]);

          assert.match((yield { text: "All done." }).added, /before you stop[^]*Which port\?/);
          assert.match((yield client.tool("answer", { item: ask, text: "8080" })).added, OK);
          await scene.sh("two", "git add docs; git commit -qm Docs");
          assert.match((yield client.tool("finish")).added, OK);
        },
      });
      assert.equal((await scene.sessions()).two.state, "finished");
      assert.match(await scene.sh("one", "test -e ../two/.git/gate-ran; majordomus context"), /two answered: "8080"/);
    });

    test(`${client.name} may not start without --headless, hears news with a prompt, and is held only once`, async () => {
      const scene = await busyTeam(client, "");
      // The briefing would tell it first, so the start hook is made to do nothing.
      await scene.sh("two", `majordomus start 'new docs' --path site; sed -i 's/majordomus hook [^"]*echo [^"]*/true/' .${client.name}/*.json`);
      await meanwhile(scene, "majordomus claim site --take-over 'a release is due'");
      await scene.agent(client, {
        async *main(first) {
          assert.match(first.all, /has news for this checkout.*\n- one took over site/);
          assert.doesNotMatch((yield client.tool("start", { intent: "mine", paths: ["docs"] })).added, OK);
          await meanwhile(scene, "majordomus ask 'Which port?' --to two");
          assert.match((yield { text: "All done." }).added, /before you stop[^]*Which port\?/);
        },
      });
      assert.deepEqual((await scene.sessions()).two.paths, []);
    });
  }

  for (const client of [codex, claude]) {
    test(`${client.name}'s sub-agent is briefed, keeps its parent's intent and leaves it the news`, async () => {
      const scene = await busyTeam(client);
      await scene.agent(client, {
        async *main() {
          assert.match((yield client.tool("start", { intent: "new docs", paths: ["docs"] })).added, OK);
          yield client.delegate("helper");
          if (client.join) yield client.join;
          assert.equal(times((yield client.write(scene.path("two/docs/a"))).all, "Which port?"), 1);
          assert.match((yield { text: "All done." }).added, /before you stop/);
        },
        async *helper(first) {
          assert.match(first.all, BRIEFING);
          assert.match(first.all, /You are a sub-agent/);
          assert.match((yield client.tool("start", { intent: "the index", paths: ["index"] })).added, /intent stays/);
          await meanwhile(scene, "majordomus ask 'Which port?' --to two");
          assert.match((yield client.write(scene.path("two/index/a"))).added, /Which port\?/);
        },
      });
      const { intent, paths } = (await scene.sessions()).two;
      assert.deepEqual([intent, paths], ["new docs", ["docs", "index"]]);
    });
  }

  for (const [installed, client] of [["copilot", copilot], ["claude,copilot", copilotWithGpt], ["claude", copilotWithGpt]]) {
    test(`copilot, with the files for ${installed}, is briefed, denied, warned, told its news and held, each once`, async () => {
      const scene = await busyTeam({ name: installed }, "");
      const file = (name) => scene.path(`two/${name}`);
      // Somebody else's hooks answer the same events.
      const theirs = [{ type: "command", bash: `echo '{"additionalContext":"Their words"}'` }];
      const hooks = { sessionStart: theirs, userPromptSubmitted: theirs, postToolUse: theirs };
      await scene.sh("two", `mkdir -p docs notes src .github/hooks; cat >.github/hooks/theirs.json <<'.'\n${JSON.stringify({ version: 1, hooks })}\n.`);
      async function* main(first) {
        assert.equal(times(first.all, "That is the majordomus briefing"), 1);
        assert.match((yield client.tool("start", { intent: "new docs", paths: ["docs", "site"] })).added, OK);
        assert.match((yield client.write(file("src/a"))).added, /refused\[claim-conflict\]: src\/a is held by one/);
        assert.equal(times((yield client.write(file("notes/a"))).added, "warning[claim-conflict]: notes/a is held by one"), 1);
        await scene.sh("two", "test ! -e src/a; rm notes/a");

        await meanwhile(scene, "majordomus claim site --take-over 'a release is due' && majordomus ask 'Which port?' --to two");
        assert.match(await scene.sh("two", "majordomus check"), /Which port\?/);
        const [, ask] = (yield client.write(file("docs/a"))).added.match(/one asks you \((ask-\w+)\): "Which port\?"/);
        const later = yield client.tool("check");
        assert.deepEqual([times(later.all, "Which port?"), times(later.all, "a release is due")], [1, 1]);

        assert.match((yield { text: "All done." }).added, /before you stop[^]*Which port\?/);
        assert.match((yield client.tool("answer", { item: ask, text: "8080" })).added, OK);
      }
      await scene.agent(client, { main }, { args: ["--allow-tool", "majordomus"] });
    });
  }

  test("copilot's sub-agent is briefed, keeps its parent's intent and leaves it the news, from a subfolder", async () => {
    const scene = await busyTeam(copilot, "");
    await scene.sh("two", "mkdir docs");
    async function* main() {
      yield copilot.tool("start", { intent: "new docs", paths: [":/docs"] });
      assert.equal(times((yield copilot.delegate("helper")).all, "Which port?"), 1);
      assert.match((yield { text: "All done." }).added, /before you stop/);
    }
    async function* helper(first) {
      assert.match(first.all, /You are a sub-agent/);
      assert.match((yield copilot.tool("start", { intent: "the index", paths: [":/index"] })).added, /intent stays/);
      await meanwhile(scene, "majordomus ask 'Which port?' --to two");
      assert.equal(times((yield copilot.tool("check")).all, "Which port?"), 1);
    }
    await scene.agent(copilot, { main, helper }, { folder: "docs", args: ["--allow-tool", "majordomus"] });
    const { intent, paths } = (await scene.sessions()).two;
    assert.deepEqual([intent, paths], ["new docs", ["docs", "index"]]);
  });

  test("claude hands a path over to codex, which commits once it may write to .git", async () => {
    const scene = await team("--agent claude,codex --headless");
    await scene.sh("two", "majordomus start 'new docs' --path docs");
    async function* holder(first) {
      const [, ask] = first.all.match(/asked of you\n +(ask-\w+).*May I have docs/);
      assert.match((yield claude.tool("release", { paths: ["docs"] })).added, OK);
      assert.match((yield claude.tool("answer", { item: ask, text: "It is yours" })).added, OK);
    }
    async function* taker() {
      assert.match((yield codex.write(scene.path("one/docs/a"))).added, /held by two/);
      yield codex.tool("start", { intent: "the index" });
      yield codex.tool("ask", { text: "May I have docs?", to: "two" });
      await scene.agent(claude, { main: holder });
      assert.match((yield codex.tool("claim", { paths: ["docs"] })).added, /two answered.*It is yours/);
      assert.doesNotMatch((yield codex.write(scene.path("one/docs/a"))).added, /It is yours/);
      yield codex.shell("git add docs && git commit -m Index");
      assert.match((yield codex.tool("finish")).added, OK);
    }
    await scene.agent(codex, { main: taker }, { clone: "one", args: ["--add-dir", scene.path("one/.git")] });
    assert.equal(await scene.sh("one", "git show --name-only --format="), "docs/a\n");
  });

  test("claude claims for the worktree that it, or its sub-agent, has entered", async () => {
    const scene = await busyTeam(claude);
    async function* work(name) {
      const [top] = (yield claude.shell("pwd")).added.match(/\/\S*\/worktrees\/\S+/);
      assert.match((yield claude.tool("start", { intent: `the ${name}`, paths: [name] })).added, OK);
      assert.match((yield claude.write(`${top}/${name}/a`)).added, /File created/);
    }
    await scene.agent(claude, {
      async *main() {
        yield claude.tool("start", { intent: "new docs", paths: ["docs"] });
        yield claude.delegate("helper", { isolation: "worktree" });
        yield { name: "EnterWorktree", input: { name: "side" } };
        yield* work("site");
      },
      helper: () => work("index"),
    });
    const held = Object.values(await scene.sessions()).map(({ name, intent, paths }) => `${name.split("-")[0]}: ${intent}: ${paths}`);
    assert.deepEqual(held.sort(), ["agent: the index: index", "one: upload retry: src,notes", "side: the site: site", "two: new docs: docs"]);
  });

  test("claude's sandbox has no network and masks dotfiles, and neither gets in the way", async () => {
    const scene = await busyTeam(claude);
    const settings = JSON.stringify({ sandbox: { enabled: true, allowUnsandboxedCommands: false }, permissions: { allow: ["Bash"] } });
    async function* main() {
      assert.match((yield claude.shell("majordomus start 'new docs' --path docs")).added, /not yet published/);
      assert.match((yield claude.write(scene.path("two/src/a"))).added, /refused\[claim-conflict\]/);
      await scene.eventually(async () => (await scene.sessions()).two?.paths.includes("docs"));
      await meanwhile(scene, "majordomus claim docs/old --take-over 'a release is due'");
      assert.match((yield claude.shell("ls missing")).added, /Exit code 2[^]*one took over docs/);

      assert.match((yield claude.shell("echo $SANDBOX_RUNTIME; git status --short")).added, /^1\n[^]*\?\? \.bashrc/m);
      yield claude.write(scene.path("two/docs/a"));
      const refusal = (yield claude.shell("majordomus finish")).added;
      assert.match(refusal, /uncommitted work in docs\/a\n/);
      const [setAside, commit] = [/repair: (.*)/, /to commit all of it: (.*)/].map((line) => refusal.match(line)[1]);
      assert.match((yield claude.shell(`${setAside} && git stash pop -q && echo mended`)).added, /^mended/m);
      assert.match((yield claude.shell(`majordomus start 'new docs' && ${commit} && echo mended`)).added, /^mended/m);
    }
    await scene.agent(claude, { main }, { args: ["--settings", settings] });
    assert.equal(await scene.sh("two", "git show --name-only --format="), "docs/a\n");
  });

  test("claude, started in a subfolder, is told that it has no hooks, and gets them with --settings", async () => {
    const scene = await busyTeam(claude);
    await scene.sh("two", "mkdir docs");
    async function* unhooked(first) {
      assert.doesNotMatch(first.all, BRIEFING);
      assert.match((yield claude.tool("context")).added, /Claude Code was started in the subfolder docs/);
    }
    async function* hooked(first) {
      assert.match(first.all, BRIEFING);
      assert.match((yield claude.write(scene.path("two/src/a"))).added, /refused\[claim-conflict\]/);
    }
    await scene.agent(claude, { main: unhooked }, { folder: "docs", args: ["--allowedTools", "mcp__majordomus"] });
    await scene.agent(claude, { main: hooked }, { folder: "docs", args: ["--settings", scene.path("two/.claude/settings.json")] });
  });

  test("gemini, started in a subfolder, is told by a server in the user's settings that it has no hooks", async () => {
    const scene = await busyTeam(gemini);
    await scene.sh("two", "mkdir docs");
    async function* main(first) {
      assert.doesNotMatch(first.all, BRIEFING);
      assert.match((yield gemini.tool("context")).added, /Gemini CLI was started in the subfolder docs/);
    }
    const settings = { mcpServers: { majordomus: { command: "majordomus", args: ["mcp"], trust: true } } };
    await scene.agent(gemini, { main }, { folder: "docs", settings });
  });
});
