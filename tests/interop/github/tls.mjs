// Usage: tls.mjs WORK, which holds authority.pem, and a .pem and a .key each for server, alone and remade.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import process from "node:process";
import { gzipSync } from "node:zlib";

import { expect, listen } from "./run.mjs";

const [work] = process.argv.slice(2);
const head = "a".repeat(40);
const pull = { headRefOid: head, state: "MERGED", merged: true };
let body = JSON.stringify({ data: { repository: { pullRequest: pull } } });

const requests = [];
const identity = (name) => ({ key: readFileSync(join(work, `${name}.key`)), cert: readFileSync(join(work, `${name}.pem`)) });
const server = https.createServer(identity("server"), (request, response) => {
  requests.push(`${request.headers.host}${request.url} ${request.headers.authorization}`);
  response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(body));
});
const host = await listen(server);

// Whatever it is asked for, this proxy leads to our own server.
const proxy = http.createServer().on("connect", (_, client) => {
  const tunnel = connect(server.address().port, "127.0.0.1").on("error", () => client.destroy());
  client.on("error", () => tunnel.destroy()).write("HTTP/1.1 200 OK\r\n\r\n");
  client.pipe(tunnel).pipe(client);
});

const tokens = { GH_TOKEN: "for-github", GH_ENTERPRISE_TOKEN: "for-enterprise", GH_HOST: host };
const trusting = { ...tokens, SSL_CERT_FILE: join(work, "authority.pem") };
const proxied = { ...trusting, HTTPS_PROXY: `http://${await listen(proxy)}` };
const merged = (on) => ["wait", "pr-merged", `--repo=${on}/acme/app`, "--pr=1", `--head=${head}`, "--timeout=60"];

await expect(work, tokens, merged(host), "operational-error", /certificate .* is not trusted/);
await expect(work, proxied, merged("other.test"), "operational-error", /certificate .* is not trusted/);
await expect(work, trusting, merged(host), "satisfied", /merged/);
await expect(work, { ...proxied, GH_HOST: "git.test" }, merged("git.test"), "satisfied", /merged/);
assert.deepEqual(requests, [host, "git.test"].map((name) => `${name}/api/graphql Bearer for-enterprise`));

// A host that only --repo names is asked without a token. This server knows no REST.
await expect(work, proxied, merged("git.test"), "operational-error", /not of the expected shape/);
assert.equal(requests.at(-1), "git.test/api/v3/repos/acme/app/pulls/1 undefined");
const viaOverride = { ...proxied, GITHUB_API_URL: "https://git.test/api/v3" };
await expect(work, viaOverride, merged("git.test"), "satisfied", /merged/);
assert.equal(requests.at(-1), "git.test/api/graphql Bearer for-enterprise");

const trustingOnly = (file) => ({ ...tokens, SSL_CERT_FILE: join(work, file) });
await expect(work, trustingOnly("missing.pem"), merged(host), "operational-error", /no PEM certificate can be read/);

// By default, openssl marks a self-signed certificate as an authority's. The advice for that must work.
server.setSecureContext(identity("alone"));
await expect(work, trustingOnly("alone.pem"), merged(host), "operational-error", /basicConstraints=critical,CA:FALSE/);
server.setSecureContext(identity("remade"));
await expect(work, trustingOnly("remade.pem"), merged(host), "satisfied", /merged/);
await expect(work, trusting, merged(host), "operational-error", /certificate .* is not trusted/);
server.setSecureContext(identity("server"));

body = " ".repeat(20 << 20);
await expect(work, trusting, merged(host), "operational-error", /larger than the limit/);
