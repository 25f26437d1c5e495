// The dialog for a rule with terms: on one article, or on a section or tag.

import { add, inWords, say } from "./actions.js";
import { getSlow } from "./api.js";
import { draw, h } from "./dom.js";
import { KINDS, titleOf, zone } from "./words.js";

const MEANING = {
  block: "It is offered in no box, whatever else is set.",
  pin: "It holds one slot for every reader, except on its own page.",
  boost: "It moves up the list: twice as high takes it from 10th to 5th.",
  bury: "It moves down the list: five times lower takes it from 2nd to 10th.",
};
const ENDS = { "1h": "In an hour", "6h": "In 6 hours", "24h": "In 24 hours", "7d": "In a week", at: "At a time…", "": "Never" };
const USUAL_END = { block: "24h", pin: "6h", boost: "24h", bury: "24h" };
const USUAL_FACTOR = { boost: "2", bury: "5" };
const dialog = document.querySelector("dialog");

const field = (name, control, ...classes) => h(["label", ...classes].join("."), h("span", name), control);
const select = (name, options) => h("select", { name }, options.map(([value, text]) => h("option", { value }, text)));

export function openRuleForm(firstKind, article) {
  const kinds = Object.keys(MEANING).filter((kind) => article || kind !== "pin");
  const meaning = h("p.hint"), problem = h("p.problem", { role: "alert" }), submit = h("button.primary");
  const form = h("form",
    h("h2", { id: "dialog-title", dir: "auto" }, article ? titleOf(article) : "A rule on a section or tag"),
    h("fieldset.choices", h("legend.unseen", "What to do"),
      kinds.map((kind) => h("label", h("input", { type: "radio", name: "kind", value: kind, checked: kind === firstKind }), KINDS[kind].verb))),
    meaning,
    !article && [
      field("On", select("on", [["category", "A section"], ["tag", "A tag"]])),
      field("Its name", h("input", { name: "target", required: true, autocomplete: "off" })),
    ],
    field("Slot", h("input", { name: "slot", type: "number", min: 1, max: 100, value: 1, required: true })),
    field("Strength", select("factor", ["1.5", "2", "5", "10"].map((factor) => [factor, `${factor} times`]))),
    field("Where", select("widget", [["", "Every box"]])),
    field("Ends", select("end", Object.entries(ENDS))),
    field(`End, in your time (${zone})`, h("input", { name: "at", type: "datetime-local", required: true })),
    field("Note for colleagues (optional)", h("input", { name: "note", maxlength: 500, autocomplete: "off" })),
    problem,
    h("div.buttons", h("button", { type: "button", onclick: () => dialog.close() }, "Cancel"), submit));
  const { kind, slot, factor, end, at } = form.elements;

  const showFields = () => {
    for (const [control, isNeeded] of [[slot, kind.value === "pin"], [factor, kind.value in USUAL_FACTOR], [at, end.value === "at"]]) {
      control.disabled = control.parentNode.hidden = !isNeeded;
    }
  };
  let isEndChosen = false;
  const takeKind = () => {
    if (!isEndChosen) end.value = USUAL_END[kind.value];
    factor.value = USUAL_FACTOR[kind.value];
    draw(meaning, MEANING[kind.value]);
    draw(submit, KINDS[kind.value].verb);
  };
  form.onchange = (event) => {
    isEndChosen ||= event.target === end;
    if (event.target.name === "kind") takeKind();
    showFields();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    const given = Object.fromEntries(new FormData(form));
    const refuse = (error) => (dialog.open && form.isConnected ? draw(problem, inWords(error)) : say(inWords(error), { isError: true }));
    draw(submit, "Saving…");
    add({
      kind: given.kind,
      ...(article ? { article: article.id } : { [given.on]: given.target.trim() }),
      slot: given.slot && Number(given.slot),
      factor: given.factor && Number(given.factor),
      widget: given.widget || undefined,
      end: given.at ? new Date(given.at).toISOString() : given.end || undefined,
      note: given.note.trim() || undefined,
    }, article?.title).then(() => form.isConnected && dialog.close(), refuse).finally(() => draw(submit, KINDS[kind.value].verb));
  };
  takeKind();
  showFields();
  dialog.replaceChildren(form);
  dialog.showModal();
  // The form does not wait for a slow server.
  getSlow("widgets").then(({ widgets }) => {
    for (const { widget } of widgets) if (widget && widget !== "(other)") form.elements.widget.append(h("option", { value: widget }, widget));
  }, () => {});
}
