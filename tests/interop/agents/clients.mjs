// The clients: how each is pointed at the scripted model, and what its tools are called.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

import { prompt } from "./model.mjs";

const KEY = "made-up";

function save(file, content) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content));
}

// `prepare` gives only the consent that a person gives once, in the client. Nothing here allows a majordomus tool.
export const claude = {
  name: "claude",
  prepare({ home, top, url }) {
    save(join(home, ".claude.json"), { projects: { [top]: { hasTrustDialogAccepted: true } } });
    return {
      args: ["-p", prompt("main"), "--permission-mode", "acceptEdits"],
      env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1", CLAUDE_CODE_TMPDIR: join(home, "..", "tmp") },
    };
  },
  write: (file) => ({ name: "Write", input: { file_path: file, content: "new\n" } }),
  shell: (command) => ({ name: "Bash", input: { command } }),
  tool: (verb, input = {}) => ({ name: `mcp__majordomus__${verb}`, input }),
  delegate: (script, more) => ({
    name: "Agent",
    input: { description: "Help", subagent_type: "general-purpose", prompt: prompt(script), run_in_background: false, ...more },
  }),
};

// Codex answers a slow call with "still running", and starts without the tools of a slow server. A script cannot allow for either.
const PATIENCE_MS = 120_000;
const exec = (call) => ({ name: "exec", input: `// @exec: {"yield_time_ms": ${PATIENCE_MS}}\ntext(JSON.stringify(await tools.${call}));` });

export const codex = {
  name: "codex",
  prepare({ home, top, url }) {
    const provider = `name = "scripted"\nbase_url = "${url}/v1"\nenv_key = "SCRIPTED_KEY"\nwire_api = "responses"`;
    const general = `model_provider = "scripted"\nmcp_optional_startup_grace_ms = ${PATIENCE_MS}`;
    save(join(home, ".codex/config.toml"), `${general}\n[model_providers.scripted]\n${provider}\n[projects."${top}"]\ntrust_level = "trusted"\n`);
    // The flag stands for approving the hooks in /hooks.
    return { args: ["exec", "--dangerously-bypass-hook-trust", "--sandbox", "workspace-write", prompt("main")], env: { SCRIPTED_KEY: KEY } };
  },
  write: (file) => exec(`apply_patch(${JSON.stringify(`*** Begin Patch\n*** Add File: ${file}\n+new\n*** End Patch`)})`),
  shell: (cmd) => exec(`exec_command(${JSON.stringify({ cmd, login: false, yield_time_ms: PATIENCE_MS })})`),
  tool: (verb, input = {}) => exec(`mcp__majordomus__${verb}(${JSON.stringify(input)})`),
  delegate: (script) => ({ namespace: "collaboration", name: "spawn_agent", input: { task_name: script, message: prompt(script), fork_turns: "none" } }),
  join: { namespace: "collaboration", name: "wait_agent", input: { timeout_ms: PATIENCE_MS } },
};

export const gemini = {
  name: "gemini",
  prepare({ home, top, url, settings }) {
    save(join(home, ".gemini/settings.json"), { ...settings, security: { auth: { selectedType: "gemini-api-key" } }, privacy: { usageStatisticsEnabled: false } });
    save(join(home, ".gemini/trustedFolders.json"), { [top]: "TRUST_FOLDER" });
    return {
      args: ["-m", "gemini-2.5-pro", "--approval-mode", "auto_edit", "-p", prompt("main")],
      env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY },
    };
  },
  write: (file) => ({ name: "write_file", input: { file_path: file, content: "new\n" } }),
  shell: (command) => ({ name: "run_shell_command", input: { command } }),
  tool: (verb, input = {}) => ({ name: `mcp_majordomus_${verb}`, input }),
};

/** Copilot CLI in its offline mode, which needs no account. `provider` gives the variables that choose the model. */
const copilotWith = (provider) => ({
  name: "copilot",
  prepare({ home, top, url }) {
    save(join(home, ".copilot/config.json"), { trustedFolders: [top] });
    // It unpacks itself into the cache, so all scenarios share one.
    const env = { COPILOT_OFFLINE: "true", COPILOT_PROVIDER_API_KEY: KEY, XDG_CACHE_HOME: join(process.env.SCRATCH, "cache"), ...provider(url) };
    return { args: ["-p", prompt("main"), "--allow-tool", "write"], env };
  },
  shell: (command) => ({ name: "bash", input: { command, description: "Run" } }),
  tool: (verb, input = {}) => ({ name: `majordomus-${verb}`, input }),
});

export const copilot = {
  ...copilotWith((url) => ({ COPILOT_PROVIDER_BASE_URL: url, COPILOT_PROVIDER_TYPE: "anthropic", COPILOT_MODEL: "claude-sonnet-4.5" })),
  write: (file) => ({ name: "create", input: { path: file, file_text: "new\n" } }),
  delegate: (script) => ({ name: "task", input: { name: script, agent_type: "general-purpose", description: "Help", prompt: prompt(script), mode: "sync" } }),
};

export const copilotWithGpt = {
  ...copilotWith((url) => ({ COPILOT_PROVIDER_BASE_URL: `${url}/v1`, COPILOT_PROVIDER_WIRE_API: "responses", COPILOT_MODEL: "gpt-5.4" })),
  write: (file) => ({ name: "apply_patch", input: `*** Begin Patch\n*** Add File: ${file}\n+new\n*** End Patch` }),
};
