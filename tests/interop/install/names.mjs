// Usage: names.mjs ROOT, in a network of its own. ROOT holds /majordomus and no C library.
// The program must find a forge by /etc/hosts and by DNS, whatever modules the system's nsswitch.conf names.
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";

const [root] = process.argv.slice(2);
for (const folder of ["etc", "lib", "lib64"]) mkdirSync(`${root}/${folder}`);
writeFileSync(`${root}/etc/hosts`, "127.0.0.1 listed.test\n");
writeFileSync(`${root}/etc/resolv.conf`, "nameserver 127.0.0.1\n");
writeFileSync(`${root}/etc/nsswitch.conf`, "hosts: foreign files dns\npasswd: foreign files\n");
// As a module of another glibc may, this one crashes whoever loads it.
for (const folder of ["lib", "lib64"]) {
  execFileSync("cc", ["-shared", "-nostdlib", "-xc", "-", "-o", `${root}/${folder}/libnss_foreign.so.2`], {
    input: "__attribute__((constructor)) void crash(void) { __builtin_trap(); }",
  });
}

const dns = createSocket("udp4").on("message", (query, peer) => {
  const question = query.subarray(12, query.indexOf(0, 12) + 5);
  const known = question.includes("served") && question.at(-3) === 1;
  const head = [query[0], query[1], 0x81, 0x80, 0, 1, 0, Number(known), 0, 0, 0, 0];
  const answer = known ? [0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 60, 0, 4, 127, 0, 0, 1] : [];
  dns.send(Buffer.from([...head, ...question, ...answer]), peer.port, peer.address);
});
await once(dns.bind(53, "127.0.0.1").unref(), "listening");

let reached;
const forge = createServer((client) => {
  reached = true;
  client.destroy();
});
await once(forge.listen(443, "127.0.0.1").unref(), "listening");

// With no HOME, the program looks its user up too.
for (const [host, exists] of [["listed.test", true], ["served.test", true], ["unknown.test", false]]) {
  reached = false;
  const words = ["inspect", "pr-merged", `--repo=${host}/acme/app`, "--pr=1", `--head=${"a".repeat(40)}`];
  const env = { PATH: process.env.PATH, SSL_CERT_FILE: "/authority.pem" };
  const [failure, printed] = await new Promise((done) => {
    execFile("chroot", [root, "/majordomus", ...words], { env }, (...result) => done(result));
  });
  assert.equal(failure?.code, 2, `${host}: ${failure?.signal} ${printed}`);
  assert.equal(reached, exists, `${host}: ${printed}`);
}
console.log("no C library: found a forge by /etc/hosts and by DNS");
