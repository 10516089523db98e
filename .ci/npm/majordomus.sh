#!/bin/sh
# npm can link a command only to a file of this package, so this becomes the program in the platform's package.
# It may run at every commit: where npm laid the files out, it starts no process.
# shellcheck disable=SC3013
here=${0%/*}
for package in "$here/../majordomus" "$here/../lib/node_modules/majordomus" "$here/.." ''; do
    [ ! "$package/bin/majordomus" -ef "$0" ] || break
done
[ -n "$package" ] || package=$(dirname "$(readlink -f "$0")")/..

for modules in "$package/node_modules" "$package/.."; do
    found=
    for program in "$modules"/majordomus-linux-*/bin/majordomus "$modules"/majordomus-darwin-*/bin/majordomus; do
        [ -x "$program" ] || continue
        # Several are installed only on request, or when two machines share the folder.
        [ -z "$found" ] || program=$modules/majordomus-$(uname -sm | sed 's/Linux /linux-/;s/Darwin /darwin-/;s/x86_64/x64/;s/aarch64/arm64/')/bin/majordomus
        found=$program
    done
    [ -z "$found" ] || exec "$found" "$@"
done
echo "majordomus: the package for $(uname -sm) is not installed. There is one for Linux and for macOS, on x86-64 and" \
    "arm64; it is an optional dependency, so install without --omit=optional" >&2
# A hook takes this for a missing program, and lets the work through.
exit 127
