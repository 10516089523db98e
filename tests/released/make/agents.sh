# shellcheck shell=bash
# Each agent's entries, uncommitted: in new files, in a team's files, and in files that only `agent-*.json` can restore.

git init -q one && cd one || exit
policy >policy.toml
mkdir .claude .codex .gemini
printf '{"permissions":{"allow":["Bash(ls)"]},"hooks":{}}' >.claude/settings.json
printf '{}\n' >.mcp.json
printf '# The team.\nmodel = "m"\n' >.codex/config.toml
printf '{\n  // The team.\n  "theme": "dark"\n}\n' >.gemini/settings.json
git add . && git commit -qm Begin
majordomus install
majordomus install --agent claude,codex,gemini,cursor
git worktree add -q ../holder
majordomus -C ../holder start 'Hold the sources' --path src
ls .git/majordomus/agent-*.json
pack one holder
