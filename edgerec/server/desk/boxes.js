// Each box as a reader would see it.

import { get, getSlow } from "./api.js";
import { h } from "./dom.js";
import { articleList, card, clickRate, headline, heading } from "./parts.js";
import { boxName, capital } from "./words.js";

export async function boxes({ article }) {
  const [preview, { widgets }] = await Promise.all([get("preview", { article }), getSlow("widgets")]);
  const rates = new Map(widgets.map((row) => [row.widget, clickRate(row)]));
  const slots = (box) => box.articles.map((offer, place) => ({ ...offer, slot: place + 1 }));
  const describe = (offer) => ({ figure: String(offer.slot), words: [capital(offer.reason.replace(/^filler: /, "to fill up: "))] });
  const editors = widgets.filter((row) => row.widget !== "(other)" && !preview.boxes.some((box) => box.widget === row.widget));
  return [
    heading("Boxes"),
    h("p.about", "As a new reader gets them now", preview.page && [", on the page of ", headline(preview.page)],
      ". A returning reader’s differ by what they have read."),
    h("div.grid.wide",
      preview.boxes.map((box) =>
        card(boxName(box.widget), `${rates.get(box.widget) ?? "No showings yet"} · ranked by ${box.strategy}${box.is_on_an_article ? "" : " · as on a front page"}`,
          articleList(slots(box), describe, "It has nothing to offer, so readers see no box."))),
      editors.map((row) => card(boxName(row.widget), rates.get(row.widget), h("p.empty", "Your site fills this one itself, so rules do not reach it.")))),
  ];
}
