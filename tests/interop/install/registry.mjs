// Usage: registry.mjs FOLDER... Serves the npm packages in each folder on loopback, and prints its address.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";

const replies = new Map();
const server = createServer((request, response) => {
  const reply = replies.get(request.url);
  response.writeHead(reply ? 200 : 404).end(Buffer.isBuffer(reply) ? reply : JSON.stringify(reply ?? {}));
});

server.listen(0, "127.0.0.1", () => {
  const address = `http://127.0.0.1:${server.address().port}`;
  for (const folder of process.argv.slice(2)) {
    for (const file of readdirSync(folder)) {
      const tarball = readFileSync(join(folder, file));
      const manifest = JSON.parse(execFileSync("tar", ["-xzOf", join(folder, file), "package/package.json"]));
      const { name, version } = manifest;
      const integrity = `sha512-${createHash("sha512").update(tarball).digest("base64")}`;
      const versions = { ...replies.get(`/${name}`)?.versions };
      versions[version] = { ...manifest, dist: { tarball: `${address}/${file}`, integrity } };
      replies.set(`/${file}`, tarball).set(`/${name}`, { name, versions, "dist-tags": { latest: version } });
    }
  }
  console.log(address);
});
