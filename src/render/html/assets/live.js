// Keeps the page current. It fetches the page again and changes only what differs, so focus, selection,
// scrolling and unfolded lists stay as the reader left them.
const { AbortController, AbortSignal, DOMParser, Node, NodeFilter, URL, clearTimeout, document, fetch, history, location, scrollTo, sessionStorage, setTimeout } = globalThis;

const PAUSE_MS = 2000;
const TYPING_MS = 150;
const OVERDUE_MS = 6000;
const PATIENCE_MS = 20000;

const box = document.getElementById("search");
let updatedAt = new Date();
let lastPage = "";
let timer = null;
let request = null;

const nameOf = (node) => `${node?.nodeName} ${node?.id || node?.dataset?.key || ""}`;
// The space after a row belongs to that row, and leaves with it.
const keyOf = (node) => (node.nodeType === Node.TEXT_NODE ? `after ${nameOf(node.previousSibling)}` : nameOf(node));

function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (name !== "open" && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  morphChildren(old, fresh);
}

function morphChildren(old, fresh) {
  const spare = new Map();
  for (const child of [...old.childNodes].reverse()) {
    if (!spare.has(keyOf(child))) spare.set(keyOf(child), []);
    spare.get(keyOf(child)).push(child);
  }
  const pairs = [...fresh.childNodes].map((child) => [spare.get(keyOf(child))?.pop(), child]);
  for (const children of spare.values()) children.forEach((child) => child.remove());
  const staying = mostInOrder(pairs.map(([kept]) => kept).filter(Boolean), [...old.childNodes]);
  let next = null;
  for (const [kept, child] of pairs.reverse()) {
    if (kept) morph(kept, child);
    if (!staying.has(kept)) old.insertBefore(kept ?? child, next);
    next = kept ?? child;
  }
}

// A node that is moved loses the selection. So move the fewest: all but the longest run that has the same order in
// both lists.
function mostInOrder(wanted, present) {
  const places = new Map(present.map((node, place) => [node, place]));
  const runs = [];
  for (const node of wanted) {
    const length = runs.findLastIndex((run) => places.get(run.node) < places.get(node)) + 1;
    runs[length] = { node, before: runs[length - 1] };
  }
  const staying = new Set();
  for (let run = runs.at(-1); run; run = run.before) staying.add(run.node);
  return staying;
}

// Returns what scrolls the list back to where most of its visible rows were. Browsers that would do that themselves
// scroll the page as well.
function pin(list) {
  if (!list?.scrollTop) return () => {};
  const place = (row) => row.getBoundingClientRect().top - list.getBoundingClientRect().top;
  const rows = [...list.querySelectorAll("tbody tr")].map((row) => [row, place(row)]);
  const visible = rows.filter(([, top]) => top >= 0 && top < list.clientHeight);
  return () => {
    const shifts = visible.filter(([row]) => row.isConnected).map(([row, top]) => place(row) - top);
    const shift = shifts.sort((a, b) => a - b)[shifts.length >> 1];
    if (shift) list.scrollTop += shift;
  };
}

// The browser keeps no copy of a page to go back to, so the tab remembers which plans are open.
function rememberFold({ target }) {
  if (target.matches(".plan")) sessionStorage.setItem(`plan ${target.dataset.key}`, target.open);
}

function restoreFolds(page) {
  for (const plan of page.querySelectorAll(".plan")) {
    const wasOpen = sessionStorage.getItem(`plan ${plan.dataset.key}`);
    if (wasOpen !== null) plan.open = wasOpen === "true";
  }
}

function show(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  restoreFolds(page);
  const focused = document.activeElement;
  const unshift = pin(document.getElementById("roster"));
  for (const part of ["main", ".top"]) morph(document.querySelector(part), page.querySelector(part));
  unshift();
  document.title = page.title;
  if (focused !== document.activeElement) focused?.focus({ preventScroll: true });
}

// Replaces "just now" with the time of the last update, except in what people wrote.
function dateRecentTimes() {
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let text = texts.nextNode(); text; text = texts.nextNode()) {
    if (text.data.includes("just now") && !text.parentElement.closest("bdi, code, svg, article, .chips")) {
      text.data = text.data.replaceAll("just now", `at ${updatedAt.toLocaleTimeString()}`);
    }
  }
  lastPage = "";
}

// `cause` says why the page is no longer current, and is null while it is.
function markLost(cause) {
  const banner = document.getElementById("lost");
  const isLost = cause !== null;
  const words = `${cause} This page is as of ${updatedAt.toLocaleString()}.`;
  if (isLost && banner.textContent !== words) banner.textContent = words;
  if (isLost) dateRecentTimes();
  banner.hidden = !isLost;
  document.body.classList.toggle("is-lost", isLost);
}

// A hidden tab asks nothing, so a cockpit that nobody looks at leaves the remote alone.
async function update() {
  if (document.hidden) return;
  cancel();
  const { signal } = (request = new AbortController());
  const overdue = setTimeout(markLost, OVERDUE_MS, "The cockpit is slow to answer.");
  try {
    const response = await fetch(location.href, { signal: AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]) });
    if (response.status === 403) {
      markLost("The cockpit was started again. Open the new address that it printed.");
      return;
    }
    const html = await response.text();
    if (html !== lastPage) show(html);
    [lastPage, updatedAt] = [html, new Date()];
    markLost(null);
  } catch {
    if (signal.aborted) return;
    markLost("The cockpit does not answer. Trying again.");
  } finally {
    clearTimeout(overdue);
  }
  timer = setTimeout(update, PAUSE_MS);
}

function cancel() {
  clearTimeout(timer);
  request?.abort();
}

// The server searches, so a path is matched by the code that matches claims.
function search() {
  cancel();
  const url = new URL(location.pathname, location.href);
  if (box.value) url.searchParams.set("q", box.value);
  history.replaceState(null, "", url);
  scrollTo(0, 0);
  timer = setTimeout(update, TYPING_MS);
}

restoreFolds(document);
document.addEventListener("toggle", rememberFold, { capture: true });
document.addEventListener("visibilitychange", update);
box.addEventListener("input", search);
box.form.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey) return;
  if (event.key === "/" && event.target !== box) {
    event.preventDefault();
    box.focus();
    box.select();
  } else if (event.key === "Escape" && box.value) {
    box.value = "";
    search();
  }
});
timer = setTimeout(update, PAUSE_MS);
