// Numbers, times and rules as an editor would say them. Times are in the browser's zone.

const NONE = "–";
const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const clock = new Intl.DateTimeFormat("en-GB", { hour: "2-digit", minute: "2-digit" });
const calendar = new Intl.DateTimeFormat("en-GB", { weekday: "short", day: "numeric", month: "short" });

export const { timeZone } = clock.resolvedOptions();
export const zone = timeZone.replaceAll("_", " ");
export const number = (value) => (value == null ? NONE : whole.format(value));
export const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share, digits = 0) => (share == null ? NONE : `${(100 * share).toFixed(digits)}%`);
export const signed = (share) => (share == null ? NONE : `${Math.abs(share) < 0.005 ? "" : share < 0 ? "−" : "+"}${number(100 * Math.abs(share))}%`);
export const hour = (time) => clock.format(new Date(time));
export const moment = (time) => `${calendar.format(new Date(time))}, ${hour(time)}`;
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const boxName = (widget) => widget ?? "Unnamed box";
export const titleOf = (article) => article.title || article.id;

// Right-to-left text would draw the numbers and marks beside it into its own order.
export const isolated = (text) => (/[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/.test(text) ? `\u2068${text}\u2069` : text);
export const dotted = (parts) => parts.filter(Boolean).map(isolated).join(" · ");

export function duration(seconds) {
  if (seconds == null) return NONE;
  const rounded = Math.round(seconds);
  return rounded < 60 ? `${rounded}\u00a0s` : `${Math.floor(rounded / 60)}\u00a0min\u00a0${rounded % 60}\u00a0s`;
}

export const KINDS = {
  block: { verb: "Block", done: "Blocked" },
  pin: { verb: "Pin", done: "Pinned" },
  boost: { verb: "Boost", done: "Boosted" },
  bury: { verb: "Bury", done: "Buried" },
  "shelf-life": { done: "Shelf life" },
  widget: { done: "Box limits" },
};

export function targetOf(rule, title) {
  if (rule.article) return title || rule.article;
  if (rule.category) return `The section ${isolated(rule.category)}`;
  if (rule.tag) return `Articles tagged ${isolated(rule.tag)}`;
  return rule.widget ? `The box ${rule.widget}` : "Every box";
}

export function termsOf(rule) {
  return [
    rule.slot && `slot ${rule.slot}`,
    rule.factor && `${rule.factor} times ${rule.kind === "boost" ? "higher" : "lower"}`,
    rule.life && `offered for ${rule.life}`,
    rule.categories && `only ${rule.categories.join(", ")}`,
    rule.not_categories && `never ${rule.not_categories.join(", ")}`,
    rule.max_premium != null && `at most ${rule.max_premium} premium`,
    rule.min_count != null && `at least ${counted(rule.min_count, "article")}`,
    rule.min_views != null && `only with ${counted(rule.min_views, "view")}`,
    rule.kind !== "widget" && (rule.widget ? `in ${rule.widget}` : "in every box"),
    rule.start && `from ${moment(rule.start)}`,
    rule.end ? `until ${moment(rule.end)}` : "with no end",
  ].filter(Boolean).join(", ");
}
