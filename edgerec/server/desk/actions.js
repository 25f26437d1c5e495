// Making and lifting rules. Each takes effect at once, and can be undone from the notice that it leaves.

import { Away, call, forgetSlow } from "./api.js";
import { draw, h } from "./dom.js";
import { KINDS, capital, targetOf, termsOf } from "./words.js";

const notice = document.querySelector("#notice");
// Rules has the same undo for good.
const NOTICE_LASTS = 30000;
let isBusy = false, fading;

export function say(text, { isError, undo } = {}) {
  notice.className = isError ? "error" : "";
  const close = () => {
    if (notice.contains(document.activeElement)) document.querySelector("main").focus({ preventScroll: true });
    say();
  };
  clearTimeout(fading);
  if (text && !isError) fading = setTimeout(() => notice.matches(":focus-within") || say(), NOTICE_LASTS);
  draw(notice, text && [
    h("p", { dir: "auto" }, text),
    undo && h("button", { "data-key": "undo", onclick: undo }, "Undo"),
    h("button", { onclick: close }, "Close"),
  ]);
}

export const undoLast = () => notice.querySelector("[data-key=undo]")?.click();

export const inWords = (error) =>
  error instanceof Away
    ? `${error.message} The change may not have been made: look under Rules, or try again.`
    : `Nothing was changed. ${capital(error.message)}.`;

// A second tap, while the first is under way, must not make a second rule.
async function change(request) {
  if (isBusy) return;
  isBusy = true;
  try {
    await request();
  } finally {
    isBusy = false;
    forgetSlow();
    dispatchEvent(new Event("ruleschange"));
  }
}

const orSay = (promise) => promise.catch((error) => say(inWords(error), { isError: true }));

// Rejects if the server does not take it.
export const add = (terms, title) => change(async () => {
  const rule = await call("POST", "rules", {}, terms);
  const warning = rule.warning ? ` Note: ${rule.warning}.` : "";
  say(`${KINDS[rule.kind].done} “${targetOf(rule, title)}”: ${termsOf(rule)}.${warning}`, { undo: () => lift(rule, title) });
});

export const lift = (rule, title) => orSay(change(async () => {
  await call("DELETE", `rules/${encodeURIComponent(rule.id)}`);
  say(`Lifted the rule on “${targetOf(rule, title)}”.`, { undo: () => restore(rule, title) });
}));

export const restore = ({ id, in_force, warning, author, ...terms }, title) => orSay(add(terms, title));
export const block = (article) => orSay(add({ kind: "block", article: article.id }, article.title));
