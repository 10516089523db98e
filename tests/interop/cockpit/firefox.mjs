// Reads the site from disk in Firefox, whose rules for file:// differ from Chromium's.
import assert from "node:assert/strict";
import console from "node:console";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";

const [packages, executablePath, site, pictures] = process.argv.slice(2);
const puppeteer = createRequire(resolve(packages, "index.js"))("puppeteer-core");

const browser = await puppeteer.launch({ browser: "firefox", executablePath, defaultViewport: { width: 1360, height: 900 } });
try {
  const page = await browser.newPage();
  for (const name of ["index", "tasks", "board", "needs-human"]) {
    await page.goto(pathToFileURL(join(site, `${name}.html`)).href);
    assert.equal(await page.evaluate("getComputedStyle(document.body).marginTop"), "0px", `${name} has no style`);
    assert.ok(await page.evaluate("document.querySelector('h1 img').naturalWidth > 0"), `${name} has no icon`);
    await page.screenshot({ path: join(pictures, `firefox-${name}.png`) });
  }
  await Promise.all([page.waitForNavigation(), page.click("#gates .chips a")]);
  await page.waitForFunction("document.querySelector('#task-PAY-3:target')?.checkVisibility()");
  await page.screenshot({ path: join(pictures, "firefox-task.png") });
  console.log("the site works from disk in Firefox");
} finally {
  await browser.close();
}
