// Articles by their words or address.

import { block } from "./actions.js";
import { get } from "./api.js";
import { h } from "./dom.js";
import { articleList, heading } from "./parts.js";
import { counted, moment } from "./words.js";

export async function search({ q = "" }) {
  const { articles } = await get("articles", { q, limit: 20 });
  const describe = (row) => ({
    words: [row.section, row.author, row.published_at && moment(row.published_at), counted(row.views, "view")],
  });
  const isUnknownAddress = !articles.length && /^https?:\/\/\S+$/i.test(q);
  return [
    heading(q ? "Found" : "Newest articles"),
    h("section.card",
      articleList(articles, describe, isUnknownAddress ? "No article is known at this address, so none is offered under it." : "No article has these words in its title."),
      isUnknownAddress && h("button.stop", { onclick: () => block({ id: q }) }, "Block this address in advance")),
  ];
}
