// Does in a browser what a team lead would, against the fleet of fleet.sh.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import console from "node:console";
import { once } from "node:events";
import { appendFileSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { basename, extname, join, resolve } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { URL, pathToFileURL } from "node:url";

const [packages, executablePath, root, pictures] = process.argv.slice(2);
const { chromium } = createRequire(resolve(packages, "index.js"))("playwright-core");
const MARKUP = "<img src=x onerror=alert(1)>";

const run = (dir, program, ...args) => execFileSync(program, args, { cwd: join(root, dir) });
const picture = (page, name, fullPage = true) => page.screenshot({ path: join(pictures, `${name}.png`), fullPage });
const nodes = async (page) => (await page.locator("#graph figure .id").allTextContents()).sort();
const row = (page, name) => page.locator(`#roster tr[data-key^="${name} "]`);
const keys = (page, selector) => page.locator(selector).evaluateAll((all) => all.map((one) => (one.dataset.key ?? one.id).split(" ")[0]));
const cockpits = [];
const complaints = [];

async function startCockpit(port) {
  const args = ["cockpit", "--json", "--port", port];
  const child = spawn("majordomus", args, { cwd: join(root, "shop"), stdio: ["ignore", "pipe", "inherit"] });
  cockpits.push(child);
  const [line] = await once(createInterface(child.stdout), "line");
  return { child, ...JSON.parse(line).data };
}

async function open(url, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1360, height: 900 }, ...options });
  page.setDefaultTimeout(90_000);
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("dialog", (dialog) => complaints.push(`a dialog: ${dialog.message()}`));
  page.on("request", (request) => {
    if (new URL(request.url()).host !== new URL(url).host) complaints.push(`loaded ${request.url()}`);
  });
  await page.goto(url);
  return page;
}

async function showsTheFleet(page) {
  await page.locator("#freshness", { hasText: "Board read" }).waitFor();
  await page.locator("#roster tbody tr").nth(39).waitFor();
  assert.equal(await page.locator("#roster tbody tr").count(), 40);
  assert.match(await page.locator("#review").innerText(), /Austrian VAT\s+austria by austria .* 5h( \d+m)? ago\s+WORLD-AT-6/);
  assert.match(await row(page, "metrics").innerText(), /took ask-\w+ Is the price cache shared/);
  assert.match(await row(page, "vendor").innerText(), /expired[^]*no longer holds\s+vendor\/pdf/);
  assert.deepEqual(await page.locator(".facts dt").allTextContents(), ["current", "attached", "announced", "useful"]);
  assert.match(await page.locator("#roster tbody tr").first().innerText(), /export[^]*late[^]*34[^]*over the bound/);
  assert.match(await page.locator("#unheld").innerText(), /real clock[^]*Translate the basket/);
  await picture(page, "overview");
}

async function marksWhatScrolls(page) {
  const figures = await page.locator("figure").evaluateAll((all) =>
    all.filter((figure) => figure.checkVisibility()).map((figure) => [figure.scrollWidth > figure.clientWidth, figure.innerText.includes("Scroll sideways")]),
  );
  figures.forEach(([isCut, saysSo]) => assert.equal(saysSo, isCut));
}

async function drawsCollisions(url) {
  const page = await open(`${url}collisions`);
  await page.locator("#pairs .items > li").nth(2).waitFor();
  const pairs = await page.locator("#pairs .items > li").evaluateAll((all) => all.map((pair) => pair.dataset.key.split(" ").sort().join(" ")));
  assert.deepEqual(pairs.sort(), ["austria belgium", "belgium tax", "orders rename-order-id"]);
  assert.match(await page.locator("#pairs").innerText(), /src\/prices.rs:1[24]-/);
  assert.deepEqual(await page.locator("#independent li").allInnerTexts(), ["auth", "thumbnails"]);
  assert.equal(await page.locator("figure").count(), 2);
  await picture(page, "collisions");
  await page.locator("figure a", { hasText: "orders.rs" }).click();
  await page.locator("#unannounced", { hasText: "rename-order-id" }).waitFor();
  assert.match(await page.locator("#branches").innerText(), /Split shipments[^]*collides with\s+rename-order-id/);
  await picture(page, "collision");
  await page.close();
}

async function search(page, typed) {
  await page.locator("#search").fill(typed);
  await page.locator(".found > p", { hasText: `“${typed}”` }).waitFor();
  assert.equal(new URL(page.url()).searchParams.get("q"), typed);
  return keys(page, "#roster tbody tr");
}

async function findsPathsTasksAndPeople(url) {
  const page = await open(`${url}handbook`);
  assert.deepEqual(await search(page, "src/billing/invoice.rs"), ["ledger"]);
  assert.deepEqual(await search(page, "src/app"), []);
  assert.deepEqual(await search(page, "src/jobs.rs"), ["flags"]);
  assert.equal(await page.locator(".match:visible").innerText(), "src/jobs.rs");
  await search(page, "src/prices.rs");
  assert.deepEqual((await keys(page, "#branches .items > li")).slice(-2), ["austria", "belgium"]);
  await picture(page, "search");
  await search(page, "tester belgium");
  assert.deepEqual(await keys(page, ".entry"), ["task-WORLD-BE-6"]);
  await search(page, "world-de-1");
  assert.deepEqual(await keys(page, ".entry"), ["task-WORLD-DE-1"]);
  await search(page, "WORLD-DE-9");
  await page.reload();
  assert.match(await page.locator(".entry").innerText(), /todo: blocked[^]*its legal pages\s+depends on\s+WORLD-DE-8 todo\s+blocks\s+WORLD-DE-10/);
  await page.getByRole("link", { name: "WORLD-DE-8" }).click();
  await page.locator("#task-WORLD-DE-8").waitFor();
  await page.keyboard.press("Escape");
  await page.locator("article").waitFor();
  await page.getByRole("link", { name: "Tasks" }).click();
  await page.locator(".plan").first().click();
  assert.equal(await page.locator(".entry").count(), 300 + 19);
  await picture(page, "tasks");
  await page.close();
}

async function keepsPlansOpenOnBack(url) {
  const page = await open(`${url}tasks`);
  await page.locator('.plan[data-key="WEB"] > summary').click();
  await page.locator("#task-WEB-2 a").click();
  await page.waitForURL("**/tasks?q=WEB-2");
  await page.goBack();
  assert.deepEqual(await keys(page, ".plan[open]"), ["WEB"]);
  await search(page, "PAY-1");
  await page.keyboard.press("Escape");
  await page.locator(".plan").first().waitFor();
  assert.deepEqual(await keys(page, ".plan[open]"), ["WEB"]);
  await page.close();
}

// One row above the visible ones leaves, and another moves below them.
async function holdsStill(page) {
  const kept = row(page, "worker-05");
  await kept.evaluate((element) => element.scrollIntoView({ block: "center" }));
  await kept.locator(".what bdi").selectText();
  const before = (await kept.boundingBox()).y;
  run("basket", "majordomus", "finish", "--abandon");
  run("docs", "git", "switch", "-qc", "guide");
  run("docs", "majordomus", "start", "Rewrite the set-up guide");
  await page.locator(".is-finished", { hasText: "basket" }).waitFor({ state: "attached" });
  await page.locator('tr[data-key="docs guide"]').waitFor({ state: "attached" });
  assert.equal(await page.evaluate("String(getSelection())"), "Port the shop to market 05");
  const jump = (await kept.boundingBox()).y - before;
  assert.ok(Math.abs(jump) < 2, `the list jumped by ${jump}`);
}

async function fitsDarkAndPhone(url) {
  const dark = await open(url, { colorScheme: "dark" });
  assert.equal(await dark.evaluate("getComputedStyle(document.body).backgroundColor"), "rgb(15, 18, 23)");
  await picture(dark, "dark");
  await dark.close();
  for (const name of ["", "collisions", "tasks", "needs-human", "handbook", "?q=PAY"]) {
    const phone = await open(url + name, { viewport: { width: 360, height: 740 } });
    assert.equal(await phone.evaluate("document.documentElement.scrollWidth"), 360, `/${name} is too wide`);
    if (!name) assert.ok((await row(phone, "export").boundingBox()).y < 370, "the sessions begin too far down");
    if (name === "collisions") {
      const list = await phone.locator("#pairs").boundingBox();
      const drawing = await phone.locator("figure").first().boundingBox();
      assert.ok(list.y < drawing.y, "the drawings come before the list");
    }
    await marksWhatScrolls(phone);
    await picture(phone, `phone-${name.replace("?q=", "") || "overview"}`);
    await phone.close();
  }
}

async function updatesInPlace(page) {
  await page.evaluate("window.neverReloaded = true");
  await page.keyboard.press("/");
  await page.keyboard.type("newcomer");
  await page.getByText("Nothing matches “newcomer”").waitFor();
  run("builder", "git", "worktree", "add", "-q", "-b", "<b>bold</b>", "../newcomer");
  run("newcomer", "majordomus", "start", MARKUP, "--path", "src/new");
  assert.ok((await row(page, "newcomer").innerText()).includes(`${MARKUP} on <b>bold</b>`));
  assert.equal(await page.evaluate("window.neverReloaded && document.activeElement.value"), "newcomer");
  await page.keyboard.press("Escape");
  await row(page, "flags").locator("summary").click();
  assert.equal(new URL(page.url()).search, "");
  run("flags", "majordomus", "claim", "src/more.rs");
  await row(page, "flags").getByText("src/more.rs").waitFor();
}

async function narrowsToPeople(page) {
  assert.ok((await nodes(page)).includes("WEB-4"));
  await page.locator("#graph").getByRole("link", { name: "Needs a person", exact: true }).press("Enter");
  await page.waitForURL("**/needs-human#graph");
  assert.deepEqual(await nodes(page), ["DEC-7", "PAY-2", "PAY-3", "PAY-4", "PAY-5", "PAY-6"]);
  const dashes = (kind) => page.evaluate(`getComputedStyle(document.querySelector("figure .${kind} .line")).strokeDasharray`);
  assert.notEqual(await dashes("commitment"), await dashes("decision"));
  assert.deepEqual([await keys(page, "#gates .items > li"), await keys(page, "#coming .items > li")], [["PAY-2", "PAY-6"], ["WORLD-SE-17"]]);
  await picture(page, "needs-human");
}

async function showsMarkupAsText(page) {
  const task = ["", "```task", "id: WEB-9", "title: </text><b>bold</b>", "status: wait", "needs_human: true", "```", ""];
  appendFileSync(join(root, "shop/workplans/WEB.md"), task.join("\n"));
  await page.locator("#graph text", { hasText: "</text><b>bold</b>" }).waitFor();
  assert.equal(await page.locator("main b, main img").count(), 0);
}

async function publishesUnderASubPath() {
  run("shop", "majordomus", "site", "--out", "../site", "--with-board");
  const types = { ".html": "text/html", ".css": "text/css", ".svg": "image/svg+xml" };
  const server = createServer(({ url }, response) => {
    if (!url.startsWith("/team/shop/")) return response.writeHead(404).end();
    const name = url.endsWith("/") ? "index.html" : basename(url);
    response.writeHead(200, { "content-type": types[extname(name)] }).end(readFileSync(join(root, "site", name)));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const addresses = [`http://127.0.0.1:${server.address().port}/team/shop/`, pathToFileURL(join(root, "site/index.html")).href];
  for (const address of addresses) {
    const page = await open(address);
    assert.match(await page.locator("main").innerText(), /more than 20 commits behind/);
    assert.equal(await page.evaluate("getComputedStyle(document.body).marginTop"), "0px");
    await picture(page, "site-handbook");
    await page.getByRole("link", { name: "Tasks", exact: true }).click();
    await page.locator("#graph a", { hasText: "PAY-2" }).click();
    await page.locator("#task-PAY-2:target").waitFor();
    await page.getByRole("link", { name: "Board" }).click();
    await page.locator("#roster").getByText(MARKUP).waitFor();
    await page.close();
  }
}

async function saysWhenItIsCutOff(page, cockpit) {
  cockpit.child.kill();
  await page.locator("#lost", { hasText: "does not answer" }).waitFor();
  await picture(page, "lost", false);
  const restarted = await startCockpit(String(cockpit.port));
  await page.locator("#lost", { hasText: "started again" }).waitFor();
  await page.goto(restarted.url);
  await page.locator("#roster").waitFor();
}

// A browser that has had the token keeps nothing that would open the cockpit without it.
async function needsItsToken(url) {
  const page = await browser.newPage();
  await page.goto(url.slice(0, -1));
  assert.equal(page.url(), url);
  assert.deepEqual(await page.context().cookies(), []);
  const response = await page.goto(new URL("/", url).href);
  assert.equal(response.status(), 403);
  assert.match(await page.locator("body").innerText(), /Open the address that/);
  await page.close();
}

async function recoversFromAFailedRequest(page) {
  await page.route("**/*", (route) => route.abort());
  await page.locator("#lost", { hasText: "does not answer" }).waitFor();
  await page.unrouteAll();
  await page.locator("#lost").waitFor({ state: "hidden" });
}

async function datesThePageWhileFrozen(page, cockpit) {
  await page.locator("#checkout", { hasText: "asked just now" }).waitFor();
  cockpit.child.kill("SIGSTOP");
  try {
    await page.locator("#lost", { hasText: "slow to answer" }).waitFor();
    assert.doesNotMatch(await page.locator("body").textContent(), /just now/);
    assert.match(await page.locator("#checkout").innerText(), /asked at \d/);
  } finally {
    cockpit.child.kill("SIGCONT");
  }
  await page.locator("#lost").waitFor({ state: "hidden" });
  await page.locator("#freshness", { hasText: "Board read just now" }).waitFor();
}

const quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
const browser = await chromium.launch({ executablePath, args: quiet });
try {
  const cockpit = await startCockpit("0");
  const page = await open(cockpit.url);
  await drawsCollisions(cockpit.url);
  await showsTheFleet(page);
  await fitsDarkAndPhone(cockpit.url);
  await findsPathsTasksAndPeople(cockpit.url);
  await keepsPlansOpenOnBack(cockpit.url);
  await updatesInPlace(page);
  await holdsStill(page);
  await narrowsToPeople(page);
  await showsMarkupAsText(page);
  await publishesUnderASubPath();
  assert.deepEqual(complaints, []);
  await needsItsToken(cockpit.url);
  await recoversFromAFailedRequest(page);
  await page.goto(cockpit.url);
  await datesThePageWhileFrozen(page, cockpit);
  await saysWhenItIsCutOff(page, cockpit);
  console.log("the cockpit and the site work in Chromium");
} finally {
  cockpits.forEach((child) => child.kill());
  await browser.close();
}
