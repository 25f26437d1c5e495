// An editor's key stays in this browser until they sign out. The API token opens far more, so it lasts only as long as the tab.

import { Refused, STORED, get, session } from "./api.js";
import { draw, h } from "./dom.js";

export const storedKey = () => sessionStorage.getItem(STORED) ?? localStorage.getItem(STORED);

export function signOut() {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(STORED);
  session.key = session.me = null;
}

// With the API token, `?publisher=` says whose desk it is; by default the busiest's.
export async function signIn(key) {
  if (!/^[!-~]+$/.test(key)) throw new Refused("wrong key", 401);
  session.key = key;
  const me = await get("me");
  if (me.right === "token") {
    const { publishers } = await get("publishers");
    me.publisher = new URLSearchParams(location.search).get("publisher") ?? publishers[0]?.name ?? "news";
  } else if (me.right !== "edit") {
    throw new Refused("not an editor's key", 403);
  }
  (me.right === "edit" ? localStorage : sessionStorage).setItem(STORED, key);
  session.me = me;
}

export const whyNot = (error) =>
  ({ 401: "This key is not known. Check it, or ask for a new one.", 403: "This key is for a program. Ask for an editor’s key." })[error.status] ?? error.message;

export function signInForm(onSignedIn, message) {
  const problem = h("p.problem", { role: "alert" }, message);
  const onsubmit = (event) => {
    event.preventDefault();
    signIn(event.target.elements.key.value.trim()).then(onSignedIn, (error) => draw(problem, whyNot(error)));
  };
  return h("form.card.sign-in", { onsubmit },
    h("h1", "Sign in"),
    h("p.hint", "Whoever runs the server gives each editor a key. This browser keeps it until you sign out."),
    h("label", h("span", "Your key"), h("input", { name: "key", type: "password", required: true, autocomplete: "current-password" })),
    problem,
    h("button.primary", "Sign in"));
}
