# shellcheck shell=bash
# Our own hooks folder, forwarding to one that the user's configuration names, and to one that the clone's did.

origin
mkdir -p "$HOME/hooks" "$HOME/.config/git"
for hook in pre-commit commit-msg pre-push; do
    cat >"$HOME/hooks/$hook" <<'.'
#!/bin/sh
echo "${0##*/}" >>"$ROOT/ran"
.
    chmod +x "$HOME/hooks/$hook"
done
cp -R "$HOME/hooks" "$HOME/other-hooks"
git config --file "$HOME/.config/git/config" core.hooksPath "$HOME/hooks"
member global

clone local
git config core.hooksPath "$HOME/other-hooks"
majordomus install
pack origin.git global local .home/hooks .home/other-hooks .home/.config
