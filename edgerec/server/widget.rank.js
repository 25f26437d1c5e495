// Reorders a list that is on the page: see docs/widget.md. widget.js calls `rank` four times a second for each such list.

// Both are within the server's limits. A batch of 16 kB also holds a click, and each event has the request id.
const RANKED = { count: 500, bytes: 50000 }, SHOWN = { count: 200, bytes: 12000 };

const firstOf = (names, { count, bytes }) =>
  names.slice(0, count).filter((name) => (bytes -= new TextEncoder().encode(JSON.stringify(name)).length + 1) >= 0);

// Items

const linksOf = (item) =>
  [item, ...item.querySelectorAll("a")].filter(
    (link) => link.matches("a[href]:not([href='#'],[href=''])") && /^https?:$/.test(link.protocol)
  );
// An empty `data-id` keeps an item in its place. A longer name would be refused.
const nameOf = (item) => {
  const name = item.dataset.id ?? linksOf(item)[0]?.href;
  return name?.length < 500 ? name : "";
};
const itemsOf = (list) => [...list.children].filter((item) => !item.hidden && nameOf(item));

// No other child is touched, as a frame that is moved loads again.
const move = (list, items, order) => {
  const marks = items.map((item, index) => item !== order[index] && list.insertBefore(new Text(), item));
  marks.forEach((mark, index) => {
    if (!mark) return;
    (list.moveBefore || list.insertBefore).call(list, order[index], mark);
    mark.remove();
  });
};
const hide = (item, keepsRoom) => {
  // `hidden` alone loses to any style that sets `display`.
  item.style.setProperty(...(keepsRoom ? ["visibility", "hidden"] : ["display", "none"]), "important");
  item.hidden = !keepsRoom;
};

// Showings and clicks

const watch = (box, items, { widget, article: previous }, request_id, { report, visited, watchMenu }) => {
  const names = [...new Set(items.map(nameOf))], seen = new Set();
  let isShown;
  const send = (...events) => report(events.map((event) => ({ ...event, widget, request_id })), box);
  const sendAfterShown = (...clicks) => {
    if (isShown) return send(...clicks);
    isShown = true;
    send({ type: "shown", articles: firstOf(names, SHOWN) }, ...clicks);
  };
  // Few readers see half of a long list.
  const check = () => !isShown && !document.hidden && seen.size >= Math.min(items.length / 2, 10) && sendAfterShown();
  const observer = new IntersectionObserver((entries) => {
    for (const entry of entries) if (entry.intersectionRatio >= 0.5) seen.add(entry.target);
    check();
  }, { threshold: 0.5 });
  addEventListener("visibilitychange", check);
  for (const item of items) {
    const article = nameOf(item), links = linksOf(item);
    let isClicked;
    const click = (event) => {
      if (isClicked || event.button > 1) return;
      isClicked = true;
      visited.push(article);
      sendAfterShown({ type: "click", article, previous, position: names.indexOf(article) + 1 });
    };
    observer.observe(item);
    // A picture and a headline may both lead to the article, and a byline elsewhere.
    for (const link of links.filter((link) => link.pathname === links[0].pathname && link.search === links[0].search)) {
      link.addEventListener("click", click);
      link.addEventListener("auxclick", click);
      watchMenu(link, click);
    }
  }
};

// Ranking

export const rank = async (box, fields, shared) => {
  const list = box.tag;
  // Once, and again when the page has replaced every item.
  if (box.items?.some((item) => item.parentNode === list)) return;
  const all = itemsOf(list), names = firstOf([...new Set(all.map(nameOf))], RANKED);
  const items = all.filter((item) => names.includes(nameOf(item)));
  // Before anything is awaited, so that the other boxes leave these out.
  Object.assign(box, { items, ids: names });
  if (!items[0]) return;

  const { request_id, articles, error } = await shared.post("rank", { ...fields, articles: names }, box);
  if (error) console.warn("edgerec:", error);
  const now = [...list.children].filter((item) => items.includes(item));
  // A crawler gets no id. The page may also have changed the list meanwhile.
  if (!request_id || !list.isConnected || now.length < items.length) return;
  if (!now.every((item) => names.includes(nameOf(item)))) return;

  const places = new Map(now.map((item) => [item, articles.indexOf(nameOf(item))]));
  const kept = now.filter((item) => places.get(item) >= 0), withheld = now.filter((item) => places.get(item) < 0);
  const isInUse = list.matches(":hover") || list.contains(document.activeElement);
  if (!isInUse) move(list, now, [...kept.sort((item, other) => places.get(item) - places.get(other)), ...withheld]);
  for (const item of withheld) hide(item, isInUse);
  if (kept[0]) watch(box, kept, fields, request_id, shared);
};
