// What is read, what is rising, and what deserves another place.

import { get, getSlow } from "./api.js";
import { h } from "./dom.js";
import { articleList, byMinute, card, clickRate, empty, heading, periods, shares, tiles } from "./parts.js";
import { boxName, counted, duration, number, percent, signed } from "./words.js";

const NO_CLICKS = "This needs showings and clicks, which the widget reports.";

export async function now({ period = "live" }) {
  const [audience, trends, { widgets }] = await Promise.all([
    get("audience", { period, limit: 12 }), getSlow("trends", { limit: 1 }), getSlow("widgets"),
  ]);
  const isLive = period === "live";
  const read = (row) => ({
    figure: number(isLive ? row.readers_now : row.views),
    unit: isLive ? "now" : "views",
    words: [
      row.section,
      isLive && counted(row.views, "view"),
      row.engaged_seconds != null && `${duration(row.engaged_seconds)} engaged`,
      row.recirculation != null && `${percent(row.recirculation)} read on`,
    ],
  });
  const rising = (row) => ({ figure: `${row.growth.toFixed(1)}×`, words: [row.section, counted(row.views, "view")] });
  const trend = (row) => ({ figure: signed(row.trend), words: [`${counted(row.clicks, "click")}, where ${number(row.expected)} would be usual`] });
  const byTrend = (rows) => articleList(rows.slice(0, 4), trend, trends.page ? "None stands out at the moment." : NO_CLICKS);
  const top = (rows) => rows.slice(0, 6);

  return [
    heading("Now", periods("", {}, period)),
    tiles(audience),
    h("div.columns",
      h("div",
        card(isLive ? "Read now" : "Most read", null, articleList(audience.articles, read, "No views in this period.")),
        card("Boxes", null, widgets.length ? h("ul.rows", widgets.map((box) =>
          h("li", h("div.text", h("a.headline", { href: "#/boxes" }, boxName(box.widget)), h("p.hint", clickRate(box)))))) : empty("No box has been shown yet."))),
      h("div",
        card("Views by the minute", null, byMinute(audience)),
        card("Rising", "Read faster in the last 10 minutes than before.", articleList(audience.rising.slice(0, 4), rising, "Nothing is clearly rising.")),
        card("Hidden gems", "Clicked more than usual for their places, but little promoted.", byTrend(trends.hidden_gems)),
        card("Over-promoted", "Clicked less than usual for their places.", byTrend(trends.over_promoted)))),
    h("div.grid",
      card("Sections", null, shares(top(audience.sections), "No article that was read has a section.")),
      card("Authors", null, shares(top(audience.authors), "No article that was read has an author.")),
      card("Came from", null, shares(top(audience.referrers), "No views in this period."))),
  ];
}
