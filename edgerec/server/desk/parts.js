// What several pages draw.

import { block } from "./actions.js";
import { h } from "./dom.js";
import { counted, dotted, duration, number, percent, titleOf } from "./words.js";

const ENOUGH_FOR_A_RATE = 50;
const PERIODS = { live: "Last 30 min", today: "Today", week: "7 days" };

export const link = (page, query) => `#/${page}?${new URLSearchParams(query)}`;
export const headline = (article) => h("a.headline", { href: link("article", { id: article.id }), dir: "auto" }, titleOf(article));
export const badge = (kind, text) => h(`span.badge.${kind}`, text);
export const marks = (article) => [article.blocked && badge("block", "Blocked"), article.pinned && badge("pin", "Pinned")];
export const empty = (text) => h("p.empty", text);
export const heading = (title, ...beside) => h("div.heading", h("h1", { dir: "auto" }, title), beside);

export const card = (title, hint, ...content) =>
  h("section.card", { "data-key": title }, h("h2", title), hint && h("p.hint", hint), content);

export const periods = (page, query, current) =>
  h("div.periods", { role: "group", "aria-label": "Period" },
    Object.entries(PERIODS).map(([period, name]) =>
      h("a", { href: link(page, { ...query, period }), "aria-current": period === current && "true" }, name)));

// `describe` gives a row's figure and its further words.
export const articleList = (articles, describe, whenEmpty, { isReadOnly } = {}) =>
  !articles.length ? empty(whenEmpty) : h("ol.rows", articles.map((article) => {
    const { figure, unit, words } = describe(article);
    // One element for both states, so that it keeps the focus.
    const button = article.blocked
      ? { "aria-label": `Open: ${titleOf(article)}`, onclick: () => (location.hash = link("article", { id: article.id })) }
      : { "aria-label": `Block: ${titleOf(article)}`, onclick: () => block(article) };
    return h("li", { "data-key": article.id },
      figure && h("p.figure", h("b", figure), unit && h("small", unit)),
      h("div.text", headline(article), h("p.hint", marks(article), dotted(words))),
      !isReadOnly && h(article.blocked ? "button.quiet" : "button.quiet.stop", button, article.blocked ? "Open" : "Block"));
  }));

export function tiles(audience) {
  const tile = (name, value, hint) => h("div.tile", h("dt", name), h("dd", h("b", value), h("small", hint)));
  return h("dl.tiles",
    tile("Readers now", number(audience.readers_now), "in the last 5 minutes"),
    tile("Views", number(audience.views), { live: "in the last 30 minutes", today: "today", week: "in 7 days" }[audience.period]),
    tile("Engaged time", duration(audience.engaged_seconds), "on an average read"),
    tile("Read on", percent(audience.recirculation), "go on to another article"));
}

// `bars` are pairs of a label and a count.
export function chart(bars, first, last) {
  const most = Math.max(1, ...bars.map(([, count]) => count));
  const label = `Views from ${first} to ${last}; at most ${counted(most, "view")} in a bar`;
  return h("figure.chart",
    h("svg", { viewBox: `0 0 ${bars.length} 100`, preserveAspectRatio: "none", role: "img", "aria-label": label },
      bars.map(([name, count], x) =>
        h("rect", { x: x + 0.1, width: 0.8, y: 99 - (99 * count) / most, height: 1 + (99 * count) / most },
          h("title", `${name}: ${counted(count, "view")}`)))),
    h("figcaption.hint", h("span", first), h("span", `highest: ${number(Math.max(0, ...bars.map(([, count]) => count)))}`), h("span", last)));
}

export const byMinute = ({ views_by_minute: counts }) =>
  chart(counts.map((count, place) => [`${counts.length - 1 - place} min ago`, count]), `${counts.length} min ago`, "now");

export const shares = (rows, whenEmpty) =>
  !rows.length ? empty(whenEmpty) : h("ul.shares", rows.map((row) =>
    h("li", { "data-key": row.name },
      h("span", h("bdi", row.name)), h("b", number(row.views)),
      h("svg", { viewBox: "0 0 100 1", preserveAspectRatio: "none", "aria-hidden": "true" },
        h("rect", { width: (100 * row.views) / rows[0].views, height: 1 })))));

export function clickRate(box) {
  if (box.ctr == null) return "No showings yet";
  const counts = `${counted(box.clicks, "click")} in ${counted(box[box.ctr_over], box.ctr_over === "shown" ? "showing" : "list")}`;
  return box[box.ctr_over] < ENOUGH_FOR_A_RATE ? counts : `${percent(box.ctr, 1)} click rate: ${counts}`;
}
