// Articles by their words or address, and the rules that match.

import { block } from "./actions.js";
import { get } from "./api.js";
import { h } from "./dom.js";
import { articleList, card, heading } from "./parts.js";
import { ruleList } from "./rules.js";
import { counted, moment, number } from "./words.js";

const LISTED = 20;

export async function search({ q = "" }) {
  const [{ articles }, found] = await Promise.all([get("articles", { q, limit: LISTED }), q && get("rules", { q, last: LISTED })]);
  const rules = found ? found.rules.reverse() : [];
  const describe = (row) => ({
    words: [row.section, row.author, row.published_at && moment(row.published_at), counted(row.views, "view")],
  });
  const isUnknownAddress = !articles.length && /^https?:\/\/\S+$/i.test(q);
  const isBlocked = rules.some((rule) => rule.kind === "block" && rule.article && rule.in_force && !rule.widget && !rule.end);
  return [
    heading(!q ? "Newest articles" : articles.length || rules.length ? "Found" : "Nothing found"),
    h("section.card",
      articleList(articles, describe, isUnknownAddress ? "No article is known at this address, so none is offered under it." : q ? "No article has these words as its address or in its title." : "No article is known yet."),
      isUnknownAddress && !isBlocked && h("button.stop", { onclick: () => block({ id: q }) }, "Block this address in advance")),
    rules.length > 0 && card("Rules", found.count > LISTED && `The newest ${LISTED} of ${number(found.count)}.`, ruleList(rules, found.titles)),
  ];
}
