#!/usr/bin/env bash
# Runs the packaged program where the only C library is glibc 2.17, and where there is none.
set -euo pipefail

old=$(tests/interop/support/tools.sh git)/conda
busybox=$(tests/interop/support/tools.sh busybox)
pip=$(tests/interop/support/tools.sh pip)/bin/pip

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir "$work/bin"
cp "$(find "$busybox" -type f -name busybox -path '*/bin/*')" "$MAJORDOMUS" "$work/bin"
for name in $("$work/bin/busybox" --list); do [ -e "$work/bin/$name" ] || ln -s busybox "$work/bin/$name"; done
printf 'glibc 2.17 and BusyBox: '
bwrap --unshare-pid --unshare-net --clearenv --setenv PATH "/bin:$old/bin" --proc /proc --dev /dev --tmpfs /tmp \
    --ro-bind "$old/x86_64-conda-linux-gnu/sysroot/lib64" /lib64 --ro-bind "$old" "$old" --ro-bind "$work/bin" /bin \
    --ro-bind tests /tests sh /tests/interop/install/main-job.sh /tmp/team

install -D "$MAJORDOMUS" "$work/empty/majordomus"
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=authority -keyout /dev/null \
    -out "$work/empty/authority.pem" 2>/dev/null
# shellcheck disable=SC2016
unshare --net sh -ec 'ip link set lo up && node tests/interop/install/names.mjs "$1"' sh "$work/empty"

# pip on Alpine takes only wheels with this tag.
"$pip" install -q --no-index --no-deps --platform musllinux_1_1_x86_64 --target "$work/musl" "${PACKAGES:?}"/*.whl
cmp "$work/musl/bin/majordomus" "$MAJORDOMUS"
