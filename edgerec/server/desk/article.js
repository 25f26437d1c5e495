// One article: its figures, where it is shown and why, and the rules on it.

import { block } from "./actions.js";
import { get, getSlow } from "./api.js";
import { h } from "./dom.js";
import { articleList, badge, byMinute, card, chart, heading, link, periods, shares, tiles } from "./parts.js";
import { openRuleForm } from "./rule_form.js";
import { ruleList } from "./rules.js";
import { KINDS, boxName, capital, dotted, isolated, moment, percent, timeZone, titleOf } from "./words.js";

const HOURS = 48;

// A rule can be on an article that has not come yet, or has been dropped for its age.
async function unknown(id) {
  const { rules, titles } = await get("rules", { q: id, last: 20 });
  return [
    heading(id),
    h("p.about", "No such article is known at the moment, so no box offers it."),
    rules.length > 0 && card("Rules on it", null, ruleList(rules, titles)),
  ];
}

export async function article({ id, period = "today" }) {
  const replies = await Promise.all([
    getSlow("article", { id }), get("audience", { article: id, period, limit: 6 }), get("preview", { about: id, timezone: timeZone }),
  ]).catch((error) => (error.status === 404 ? null : Promise.reject(error)));
  if (!replies) return unknown(id);
  const [known, audience, preview] = replies;
  const inForce = preview.rules.filter((rule) => rule.in_force), hours = known.history.slice(-HOURS);
  // A block that ends, or is on its section, is no takedown.
  const blocks = inForce.filter((rule) => rule.kind === "block" && !rule.widget), isBlocked = blocks.some((rule) => rule.article && !rule.end);
  const about = [known.category, known.author, known.published_at ? moment(known.published_at) : `first seen ${moment(known.first_seen)}`];
  const address = [known.url, known.id].find((each) => /^https?:\/\//i.test(each));

  return [
    heading(titleOf(known)),
    h("p.about",
      [...new Set(inForce.map((rule) => rule.kind))].map((kind) => badge(kind, KINDS[kind].done)),
      dotted(about),
      address && [" · ", h("a", { href: address, target: "_blank", rel: "noreferrer" }, "Open on the site")]),
    h("div.heading",
      h("div.buttons",
        h("button.primary.stop", { "aria-disabled": isBlocked && "true", onclick: () => isBlocked || block(known) }, isBlocked ? "Blocked" : blocks.length ? "Block for good" : "Block now"),
        ["pin", "boost", "bury", "block"].map((kind) =>
          h("button", { onclick: () => openRuleForm(kind, known) }, kind === "block" ? "Block for a time…" : `${KINDS[kind].verb}…`))),
      periods("article", { id }, period)),
    tiles(audience),
    h("div.columns",
      h("div",
        preview.rules.length > 0 && card("Rules on it", null, ruleList(preview.rules, { [known.id]: known.title })),
        card("Where it is shown", preview.page ? `For a new reader of “${isolated(titleOf(preview.page))}”.` : "For a new reader.",
          h("ul.rows", preview.boxes.map((box) =>
            h("li", h("div.text",
              h("p", badge(box.is_shown ? "shown" : "unshown", box.is_shown ? "Shown" : "Not shown"), h("b", boxName(box.widget))),
              h("p", capital(box.why.replace(/^It is not shown: /, ""))))))),
          h("p", h("a", { href: link("boxes", { article: known.id }) }, "See the boxes on this article’s own page"))),
        card("Read next", "Where its readers went on to.",
          articleList(known.read_after.slice(0, 5), (row) => ({ figure: percent(row.share), words: [] }), "Nobody has gone on from it of late.", { isReadOnly: true }))),
      h("div",
        card("Views by the minute", null, byMinute(audience)),
        hours.length > 1 && card("Views by the hour", null, chart(hours.map((each) => [moment(each.start), each.views]), moment(hours[0].start), "now")),
        card("Came from", null, shares(audience.referrers, "No views in this period.")))),
  ];
}
