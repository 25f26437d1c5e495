// Builds elements, and lays new ones over old. A string always becomes text, and the page's policy forbids any other way.

const IN_SVG = new Set(["svg", "rect", "line", "circle", "title"]);
const HANDLERS = ["onclick", "onchange", "onsubmit"];

// `selector` is a tag with any classes, as in "p.hint". Attributes that are false or null are left out, and so are such children.
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = IN_SVG.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (HANDLERS.includes(name)) element[name] = value;
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);
const keyOf = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;

// Changes only what differs, so that an update takes away neither the focus nor a selection.
export function draw(parent, ...children) {
  const spare = [...parent.childNodes];
  const wanted = present(children).map((child) => {
    const fresh = child instanceof Node ? child : new Text(child);
    const place = spare.findIndex((old) => keyOf(old) === keyOf(fresh));
    return place < 0 ? fresh : update(spare.splice(place, 1)[0], fresh);
  });
  const focused = document.activeElement;
  for (const old of spare) old.remove();
  wanted.forEach((node, place) => node === parent.childNodes[place] || parent.insertBefore(node, parent.childNodes[place]));
  if (focused !== document.activeElement && focused.isConnected) focused.focus({ preventScroll: true });
}

function update(old, fresh) {
  if (old instanceof Text) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return old;
  }
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  for (const name of HANDLERS) old[name] = fresh[name];
  draw(old, [...fresh.childNodes]);
  return old;
}
