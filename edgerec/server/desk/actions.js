// Making and lifting rules. Each takes effect at once, and can be undone from the notice that it leaves.

import { Away, call, forgetSlow, get } from "./api.js";
import { draw, h } from "./dom.js";
import { settle } from "./settling.js";
import { KINDS, capital, isolated, targetOf, termsOf } from "./words.js";

const notice = document.querySelector("#notice");
// Rules has the same undo for good.
const NOTICE_LASTS = 30000, SLOW = 500;
let fading;

export function say(text, { isError, undo } = {}) {
  notice.className = isError ? "error" : "";
  const close = () => {
    if (notice.contains(document.activeElement)) document.querySelector("main").focus({ preventScroll: true });
    say();
  };
  clearTimeout(fading);
  if (text && !isError) fading = setTimeout(() => notice.matches(":focus-within") || say(), NOTICE_LASTS);
  draw(notice, text && [
    h("p", text),
    undo && h("button", { "data-key": "undo", onclick: undo }, "Undo"),
    h("button", { onclick: close }, "Close"),
  ]);
  settle(notice.querySelectorAll("button"));
}

export const undoLast = () => notice.querySelector("[data-key=undo]")?.click();

export function inWords(error) {
  if (error instanceof Away) return `${error.message} The change may not have been made: look under Rules, or try again.`;
  const known = { 401: "your key is no longer known", 404: "that rule has already been lifted" }[error.status];
  return `Nothing was changed. ${capital(known ?? error.message.replace(/^`end` is in the past.*/, "that end is in the past"))}.`;
}

// A second tap, while the first is under way, joins it and makes no second rule. Any other change goes ahead.
const underWay = new Map();
function change(key, request) {
  if (!underWay.has(key)) {
    const slow = setTimeout(say, SLOW, "Saving…");
    underWay.set(key, request().finally(() => {
      clearTimeout(slow);
      if (notice.firstChild?.textContent === "Saving…" && underWay.size === 1) say();
      underWay.delete(key);
      forgetSlow();
      settle(document.querySelectorAll("main button"));
      dispatchEvent(new Event("ruleschange"));
    }));
  }
  return underWay.get(key);
}

const orSay = (promise) => promise.catch((error) => say(inWords(error), { isError: true }));

// Rejects if the server does not take it.
export const add = (terms, title) => change(JSON.stringify(terms), async () => {
  const rule = await call("POST", "rules", {}, terms);
  const warning = rule.warning ? ` Note: ${warningInWords(rule.warning)}.` : "";
  say(`${KINDS[rule.kind].done} ${named(rule, title)}: ${termsOf(rule)}.${warning}`, { undo: () => lift(rule, title) });
});

export const lift = (rule, title) => orSay(change(rule.id, async () => {
  await call("DELETE", `rules/${encodeURIComponent(rule.id)}`);
  const still = (await isStillBlocked(rule)) ? " Another rule still blocks it." : "";
  say(`Lifted the rule on ${named(rule, title)}.${still}`, { undo: () => restore(rule, title) });
}));

const warningInWords = (warning) =>
  warning.replace("has the category", "has the section").replace(/^article .* is not in the catalogue yet$/s, "no such article is known yet");

const isStillBlocked = ({ kind, article }) =>
  kind === "block" && article && get("articles", { q: article, limit: 1 }).then(({ articles: [row] }) => row?.id === article && row.blocked, () => false);

function named(rule, title) {
  const target = targetOf(rule, title);
  return rule.article ? `“${isolated(target)}”` : target[0].toLowerCase() + target.slice(1);
}

export const restore = ({ id, in_force, warning, author, ...terms }, title) => orSay(add(terms, title));
export const block = (article) => orSay(add({ kind: "block", article: article.id }, article.title));
