// Each experiment as a lift over its first arm, with the range that the truth is likely in.

import { get } from "./api.js";
import { h } from "./dom.js";
import { badge, card, empty, heading } from "./parts.js";
import { counted, duration, percent, signed } from "./words.js";

// For each: its name, how it is written, and the sign of a change for the better.
const MEASURES = {
  ctr: ["Click rate", (value) => percent(value, 1), 1],
  articles_per_visit: ["Articles a visit", (value) => value.toFixed(2), 1],
  seconds_on_site: ["Time on site", duration, 1],
  bounce_rate: ["Leave after one page", percent, -1],
};

function range(lift, [low, high], better) {
  const reach = Math.min(Math.max(0.1, Math.abs(low), Math.abs(high)) * 1.1, Math.max(2, 2 * Math.abs(lift)));
  const x = (value) => `${50 + 48 * Math.max(-1, Math.min(1, value / reach))}%`;
  const verdict = low * high > 0 ? (low * better > 0 ? "better" : "worse") : "open";
  return h(`svg.range.${verdict}`, { "aria-hidden": "true" },
    h("line.zero", { x1: "50%", x2: "50%", y1: 0, y2: 16 }),
    h("line", { x1: x(low), x2: x(high), y1: 8, y2: 8 }),
    h("circle", { cx: x(lift), cy: 8, r: 5 }));
}

function comparison(arm, control, isFair) {
  const rows = Object.entries(MEASURES).filter(([name]) => arm[name] != null && control[name] != null);
  return [
    h("h3", `${arm.arm} against ${control.arm}`),
    h("p.hint", `${counted(arm.readers, "reader")} and ${counted(arm.clicks, "click")}, against ${counted(control.readers, "reader")} and ${counted(control.clicks, "click")}.`),
    h("ul.lifts", rows.map(([name, [label, write, better]]) => {
      const lift = arm[`${name}_lift`], interval = arm[`${name}_lift_interval`];
      return h("li",
        h("p", label, h("small", `${write(arm[name])} against ${write(control[name])}`)),
        h("p", h("b", signed(lift)), h("small", interval ? `${signed(interval[0])} to ${signed(interval[1])}` : isFair ? "no range yet" : "not a fair test")),
        interval && lift != null && range(lift, interval, better));
    })),
  ];
}

export async function experiments() {
  const report = await get("experiments");
  return [
    heading("Experiments"),
    report.experiments.length
      ? h("p.about", "The true change is very likely inside each range, however often you look. While a range holds zero, the difference may be chance.")
      : h("section.card", empty("No experiment is running. Whoever runs the server can start one in its config file.")),
    h("div.grid.wide", report.experiments.map(({ name, mode, warning, verdict, is_decided, arms: [control, ...others] }) =>
      card(name, null,
        h("p.verdict", badge(is_decided ? "shown" : "unshown", is_decided ? "Decided" : mode === "ended" ? "Ended" : "Running"), verdict.replace(/ Decided\.$/, "")),
        others.map((arm) => comparison(arm, control, mode !== "bandit" && !warning))))),
  ];
}
