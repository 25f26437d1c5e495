// Draws the page that the address names, and again every few seconds. A page is a function from its query to its elements.

import { say, undoLast } from "./actions.js";
import { Away, STORED, forgetSlow, session } from "./api.js";
import { article } from "./article.js";
import { boxes } from "./boxes.js";
import { draw, h } from "./dom.js";
import { experiments } from "./experiments.js";
import { now } from "./now.js";
import { empty, heading, link } from "./parts.js";
import { rules } from "./rules.js";
import { search } from "./search.js";
import { settleMoved } from "./settling.js";
import { signIn, signInForm, signOut, storedKey, whyNot } from "./sign_in.js";
import { capital, hour } from "./words.js";

const PAGES = new Map(Object.entries({ "": now, search, article, boxes, rules, experiments }));
const EVERY = 5000, RETRY = 2000, TYPING = 150;
// Rows must not move under a finger that is about to press Block.
const STILL = 1200;
const $ = (selector) => document.querySelector(selector);
const main = $("main"), query = $("#search input");
let timer, typing, turn = 0, drawnAt = null, drawnHash = null, touchedAt = -STILL;

function route() {
  const [, name = "", parameters] = location.hash.match(/^#\/([^?]*)\??(.*)/) ?? [];
  return { name: PAGES.has(name) ? name : "", parameters: Object.fromEntries(new URLSearchParams(parameters)) };
}

async function refresh({ isUnasked } = {}) {
  clearTimeout(timer);
  if (!session.me || typing || (isUnasked && document.hidden)) return;
  const own = ++turn, { name, parameters } = route();
  let content, problem;
  try {
    content = await PAGES.get(name)(parameters);
  } catch (error) {
    problem = error;
  }
  while (isUnasked && performance.now() < touchedAt + STILL) await new Promise((resolve) => setTimeout(resolve, 200));
  if (own !== turn || !session.me) return;
  if (problem?.status === 401) return showSignIn("Your key is no longer known. Ask for a new one.");
  const isAway = problem instanceof Away;
  timer = setTimeout(refresh, isAway ? RETRY : EVERY, { isUnasked: true });
  const isStale = isAway && drawnHash === location.hash;
  draw($("#away"), isAway && `${problem.message} ${isStale ? `These figures are from ${hour(drawnAt)}. ` : ""}Trying again…`);
  main.classList.toggle("stale", isStale);
  if (isStale) return (main.ariaBusy = null);
  [drawnAt, drawnHash] = [Date.now(), isAway ? null : location.hash];
  show(content ?? [heading("Nothing to show"), empty(isAway ? "This page will load when the server is back." : `${capital(problem.message)}.`)], name + (parameters.id ?? ""));
  if (problem && !isAway && !problem.status) throw problem;
}

function show(content, key) {
  const isNewPage = main.firstChild?.dataset?.key !== key, hadFocus = main.contains(document.activeElement);
  const redraw = () => draw(main, h("div", { "data-key": key }, content));
  if (isNewPage) redraw();
  else settleMoved(main, redraw);
  main.ariaBusy = null;
  document.title = `${$("h1").textContent} · ${session.me?.publisher ?? "edgerec"} desk`;
  if (isNewPage) scrollTo(0, 0);
  if (hadFocus && document.activeElement === document.body) main.focus({ preventScroll: true });
}

function showFrame() {
  const { name, parameters } = route();
  for (const part of ["#search", "#account", "nav"]) $(part).hidden = !session.me;
  draw($("#publisher"), session.me?.publisher ?? "edgerec");
  draw($("#editor"), session.me?.name);
  for (const tab of document.querySelectorAll("nav a")) tab.ariaCurrent = tab.hash === `#/${name}` ? "page" : null;
  if (name !== "search") query.value = "";
  else if (document.activeElement !== query) query.value = parameters.q ?? "";
}

// Until the new page comes, the old one's buttons take no tap: its first row is not what was searched for.
function open() {
  if (session.me) main.ariaBusy = true;
  showFrame();
  refresh();
}

function showSignIn(message) {
  clearTimeout(typing);
  typing = null;
  signOut();
  forgetSlow();
  // A change that was refused for the key must not pass for made.
  if (!(message && $("#notice.error"))) say();
  $("dialog").close();
  draw($("#away"));
  main.classList.remove("stale");
  showFrame();
  show(signInForm(open, message), "sign in");
  $("main input").focus();
}

// A link can sign in, as the demo's does, but never in place of someone who is signed in.
async function start() {
  const linked = location.hash.match(/^#key=(.+)/)?.[1];
  if (linked) history.replaceState(null, "", "#/");
  const keys = [storedKey(), linked].filter(Boolean);
  let message;
  while (keys.length) {
    try {
      await signIn(keys[0]);
      return open();
    } catch (error) {
      if (error instanceof Away) {
        draw($("#away"), `${error.message} Trying again…`);
        await new Promise((resolve) => setTimeout(resolve, RETRY));
      } else {
        message = whyNot(error);
        keys.shift();
      }
    }
  }
  showSignIn(message);
}

function find() {
  typing = null;
  history[route().name === "search" ? "replaceState" : "pushState"](null, "", link("search", { q: query.value.trim() }));
  open();
}

query.oninput = () => {
  main.ariaBusy = true;
  turn++;
  clearTimeout(typing);
  typing = setTimeout(find, TYPING);
};
$("#search").onsubmit = (event) => {
  event.preventDefault();
  clearTimeout(typing);
  find();
};
$("#sign-out").onclick = () => showSignIn();
addEventListener("hashchange", () => {
  clearTimeout(typing);
  typing = null;
  $("dialog").close();
  query.value = route().parameters.q ?? "";
  if (location.hash.startsWith("#key=")) start();
  else open();
});
addEventListener("ruleschange", () => refresh());
addEventListener("visibilitychange", () => refresh({ isUnasked: true }));
addEventListener("storage", ({ key }) => key === STORED && location.reload());
for (const type of ["pointerdown", "pointermove", "touchmove"]) {
  main.addEventListener(type, () => (touchedAt = performance.now()), { passive: true });
}
addEventListener("keydown", (event) => {
  if (!session.me || event.repeat || $("dialog").open || event.target.matches("input")) return;
  if (event.key === "/" && !(event.ctrlKey || event.metaKey)) query.focus();
  else if (event.key === "z" && (event.ctrlKey || event.metaKey)) undoLast();
  else return;
  event.preventDefault();
});
start();
