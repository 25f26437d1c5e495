// The rules, and who did what.

import { lift, restore } from "./actions.js";
import { get } from "./api.js";
import { h } from "./dom.js";
import { badge, card, empty, headline, heading } from "./parts.js";
import { openRuleForm } from "./rule_form.js";
import { KINDS, capital, isolated, moment, number, targetOf, termsOf, zone } from "./words.js";

const LISTED = 100;

const target = (rule, title) => (rule.article ? headline({ id: rule.article, title }) : h("b", targetOf(rule)));
const note = (rule) => rule.note && h("p.hint", { dir: "auto" }, `“${rule.note}”`);
const titleIn = (titles, rule) => (Object.hasOwn(titles, rule.article) ? titles[rule.article] : null);

export const ruleList = (rules, titles) =>
  h("ul.rows", rules.map((rule) => {
    const title = titleIn(titles, rule);
    return h("li", { "data-key": rule.id },
      h("div.text", target(rule, title),
        h("p.hint", badge(rule.in_force ? rule.kind : "unshown", KINDS[rule.kind].done + (rule.in_force ? "" : ", not now")),
          capital(termsOf(rule)), rule.author && ` · by ${isolated(rule.author)}`),
        note(rule)),
      h("button.quiet", { "aria-label": `Lift: ${targetOf(rule, title)}`, onclick: () => lift(rule, title) }, "Lift"));
  }));

export async function rules() {
  const [report, { now }] = await Promise.all([get("rules", { last: LISTED }), get("me")]);
  const hasEnded = (rule) => rule.end && new Date(rule.end) <= new Date(now);
  const standing = report.rules.filter((rule) => !hasEnded(rule)).reverse();
  const changeRow = ({ time, action, author, rule }) => {
    const title = titleIn(report.titles, rule), isLifted = action === "removed";
    const isBack = standing.some((other) => ["kind", "article", "category", "tag", "widget"].every((name) => other[name] === rule[name]));
    return h("li", { "data-key": `${action} ${rule.id}` },
      h("div.text",
        h("p", h("b", isolated(author ?? "The site")), ` ${isLifted ? `lifted a ${rule.kind} rule on` : KINDS[rule.kind].verb ? KINDS[rule.kind].done.toLowerCase() : "set a rule on"} `, target(rule, title)),
        h("p.hint", `${moment(time)} · ${termsOf(rule)}`),
        note(rule)),
      isLifted && !isBack && !hasEnded(rule) &&
        h("button.quiet", { "aria-label": `Put back: ${targetOf(rule, title)}`, onclick: () => restore(rule, title) }, "Put back"));
  };
  return [
    heading("Rules", h("button", { onclick: () => openRuleForm("block") }, "New rule on a section or tag…")),
    h("p.about", `For a rule on one article, find it above. Times are in your zone, ${zone}.`),
    h("div.grid.wide",
      card("Standing", report.count > LISTED && `The newest ${LISTED} of ${number(report.count)}. Search finds the others, by article, section, tag, editor or note.`,
        standing.length ? ruleList(standing, report.titles) : empty(report.count > LISTED ? "All of these have ended." : "No rule stands.")),
      card("Who did what", null, report.history.length ? h("ol.rows", report.history.reverse().map(changeRow)) : empty("Nobody has made a rule yet."))),
  ];
}
