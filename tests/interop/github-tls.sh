#!/usr/bin/env bash
# Reaches an Enterprise host on loopback over real TLS, directly and through a proxy.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
certificate() {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 \
        -subj "/CN=$1" -keyout "$work/$1.key" -out "$work/$1.pem" "${@:2}" 2>/dev/null
}
certificate authority
certificate server -CA "$work/authority.pem" -CAkey "$work/authority.key" \
    -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1,DNS:git.test
certificate alone -addext basicConstraints=critical,CA:TRUE -addext subjectAltName=IP:127.0.0.1
certificate remade -addext basicConstraints=critical,CA:FALSE -addext subjectAltName=IP:127.0.0.1
node tests/interop/github/tls.mjs "$work"
