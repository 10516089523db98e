# shellcheck shell=bash
# The shims: alone, and chaining hooks that find a neighbour by their own path.

origin
member plain

clone chaining
mkdir .git/hooks
cat >.git/hooks/helper <<'.'
echo "${0##*/}" >>"$ROOT/ran"
.
for hook in pre-commit pre-push; do
    cat >.git/hooks/$hook <<'HOOK'
#!/bin/sh
. "${0%/*}/helper"
HOOK
    chmod +x .git/hooks/$hook
done
cp -R .git/hooks ../said/hooks
majordomus install
pack origin.git plain chaining said
