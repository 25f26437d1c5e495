// See docs/widget.md.
(() => {
  const api = (window.edgerec = window.edgerec || {});
  const find = (selector) => {
    try {
      return document.querySelector(selector);
    } catch {}
  };
  // A module has no currentScript.
  const script = document.currentScript || find("script[data-publisher][src*='widget.js']");
  if (api.add) return api.add(script);

  const KEY = "edgerec-reader";
  const device = !matchMedia("(pointer: coarse)").matches ? "desktop" : innerWidth < 768 ? "mobile" : "tablet";
  const hasBanner = api.consent, visited = [];
  let boxes = [], waited = 0, idle = 0, view, last, reader, identity, merging;

  api.add = (tag) => boxes.some((box) => box.tag === tag) || boxes.push({ tag, options: tag.dataset });
  const stated = (name) => boxes.map((box) => box.options[name]).findLast(Boolean);
  const warn = (error) => console.warn("edgerec:", error);
  const webUrl = (text) => {
    try {
      const url = new URL(text, location.href);
      if (text && /^https?:$/.test(url.protocol)) return url;
    } catch {}
  };
  // Queries can be private, so only a script's short parameters stay.
  const bare = ({ origin, pathname, search, hash }) => {
    const kept = /^\/$|\.\w+$/.test(pathname) && search.match(/(?<=[?&])\w+=[\w:.-]{1,16}(?=&|$)/g);
    return origin + pathname + (/\d/.test(kept) ? `?${kept.join("&")}` : "") + (hash.match(/^#[!/][^?]+/) || "");
  };
  const publisher = (box) => box?.options.publisher || script.dataset.publisher;
  const post = (route, fields, box) => {
    const body = JSON.stringify(fields);
    const url = new URL(`page/${route}?publisher=${encodeURIComponent(publisher(box))}`, script.src);
    const keepalive = body.length < 20000;
    return fetch(url, { method: "POST", body, keepalive, credentials: "omit", referrerPolicy: "origin" })
      .then((response) => response.json())
      .catch(() => ({}));
  };
  const report = (events, box) => {
    identify();
    post("events", events.map((event) => ({ ...event, reader, device })), box);
  };

  // Sets `reader`. True if consent may be about to come. KEY holds a guest's id, or "" for a member.
  const identify = () => {
    try {
      // Withdrawn on another page.
      if (reader && !(KEY in localStorage)) api.consented = false;
      reader = undefined;
      const given = api.consented ?? stated("consent");
      const consent = `${given}` === "true" && !navigator.globalPrivacyControl;
      const id = api.reader === undefined ? stated("reader") : api.reader;
      const isMember = /^[\w-]{22,64}$/.test(id) && new Set(id).size > 7;
      const alias = localStorage[KEY];
      if (given === undefined) return KEY in localStorage || hasBanner;
      if (identity !== `${consent}${id}`) {
        identity = `${consent}${id}`;
        if (!consent) localStorage.removeItem(KEY);
        else if (isMember) {
          // Dropped at once, so that it can never join two members.
          localStorage[KEY] = "";
          if (alias) merging = post("events", { type: "merge", reader: id, alias });
        } else {
          if (id) warn("the reader id must be 22 to 64 random characters");
          localStorage[KEY] ||= crypto.getRandomValues(new Uint32Array(5)).join("-");
        }
      }
      if (consent) reader = isMember ? id : localStorage[KEY] || undefined;
    } catch {}
  };
  api.consent = (given) => {
    api.consented = !!given;
    reader = identity = undefined;
    identify();
  };

  const watch = (box, articles, request_id, links) => {
    const widget = box.options.widget || "read-next", previous = view.article, seen = new Set();
    const shown = [{ type: "shown", articles, widget, request_id }];
    const send = (...events) => {
      box.isSeen = true;
      report([...shown.splice(0), ...events], box);
    };
    const check = () => shown[0] && !document.hidden && seen.size * 2 >= links.length && send();
    addEventListener("visibilitychange", check);
    links.forEach((link, index) => {
      const article = articles[index];
      let isClicked;
      const click = (event) => {
        if (isClicked || event.button > 1) return;
        isClicked = true;
        visited.push(article);
        send({ type: "click", article, previous, position: index + 1, widget, request_id });
      };
      const see = (entries) => entries.pop().intersectionRatio >= 0.5 && seen.add(link) && check();
      new IntersectionObserver(see, { threshold: 0.5 }).observe(link);
      link.addEventListener("click", click);
      link.addEventListener("auxclick", click);
      // The menu's choice is not told, but a new tab says its path.
      link.addEventListener("contextmenu", () => {
        const channel = new BroadcastChannel(KEY);
        channel.onmessage = (event) => event.data === link.pathname && click(event);
        setTimeout(() => channel.close(), 30000);
      });
    });
  };

  const element = (name, part, properties, ...children) => {
    const node = Object.assign(document.createElement(name), { className: `edgerec${part}` }, properties);
    node.append(...children.filter(Boolean));
    return node;
  };
  const teaser = (options, { title, url, image, category, published_at }) => {
    const src = options.images === "true" && webUrl(image);
    const date = published_at && new Date(published_at).toLocaleDateString([], { dateStyle: "medium" });
    return element("a", "-link", { href: webUrl(url) },
      src && element("img", "-image", { alt: "", loading: "lazy", src, onerror: (event) => event.target.remove() }),
      element("span", "-title", {}, title),
      options.meta === "true" && element("span", "-meta", {}, [category, date].filter(Boolean).join(" · ")));
  };
  const draw = (box, list, isMore) => {
    const { tag, options } = box;
    if (!boxes.includes(box)) return;
    const articles = list.articles.filter(({ title, url }) => title && webUrl(url));
    const ids = articles.map(({ id }) => id), links = articles.map((article) => teaser(options, article));
    const more = () => fill([box], true);
    const detail = { ...list, articles, isMore, more };
    detail.watch = (links) => ids[0] && watch(box, ids, list.request_id, links);
    box.ids.push(...ids);
    if (!isMore) box.nav?.remove();
    if (!tag.dispatchEvent(new CustomEvent("edgerec", { detail, bubbles: true, cancelable: true }))) return;
    if (!isMore) {
      if (!ids[0]) return;
      const heading = options.heading || "Read next";
      box.nav = element("nav", "", {},
        element("h2", "-heading", {}, heading),
        element("ol", "-list"),
        options.more && element("button", "-more", { type: "button", onclick: more }, options.more));
      box.nav.setAttribute("aria-label", heading);
      if (tag.parentNode === box.place) tag.after(box.nav);
      else box.place.append(box.nav);
    }
    const [, items, button] = box.nav.children;
    items.append(...links.map((link) => element("li", "-item", {}, link)));
    if (isMore) (links[0] || items.lastChild.firstChild).focus();
    if (ids.length < (options.limit || 6)) button?.remove();
    detail.watch(links);
  };

  const fill = async (wanted, isMore) => {
    const asked = view, { article, page, previous, referrer, isCounted } = view;
    if (view.isBusy) return;
    view.isBusy = view.isCounted = true;
    identify();
    await merging;
    const fields = { view: !isCounted, article, page, previous, referrer, reader, device };
    const reply = await post("boxes", {
      ...fields,
      exclude: [...visited.slice(-20), ...boxes.flatMap((box) => box.ids || [])].slice(-1000),
      boxes: wanted.map(({ options: { widget, strategy, limit, tag, premium, language, author, window } }) =>
        ({ widget: widget || "read-next", strategy, limit, tag, premium, language, author, window })),
    }, wanted[0]);
    asked.isBusy = false;
    if (reply.view_refused) warn((asked.isRefused = reply.view_refused));
    if (reply.error) {
      warn(reply.error);
      if (!isCounted) post("boxes", { ...fields, boxes: [] });
    }
    if (asked === view) reply.boxes?.forEach((list, index) => draw(wanted[index], list, isMore));
  };

  const engage = (action) => {
    const { article, page, seconds } = view || {};
    if (!article || view.isRefused || (action === "dwell" && seconds < 1)) return;
    view.seconds = 0;
    report([{ type: "engage", action, article, page, seconds }]);
  };
  const measure = () => {
    if (document.hidden || idle++ > 120) return;
    view.seconds += 0.25;
    if ((view.total += 0.25) < 10 || view.isFinished) return;
    const text = find(stated("content")) || find("article:has(h1)") || find("main") || document.body;
    const { bottom } = text.getBoundingClientRect();
    const end = bottom - (text.querySelector(".edgerec")?.offsetHeight || 1);
    view.isFinished = bottom > 0 && end < innerHeight && view.total > text.innerText.length / 100;
    if (view.isFinished) engage("finish");
  };
  const begin = (article, page, previous, referrer) => {
    engage("dwell");
    // A longer name would be refused.
    if (view?.article?.length < 500) visited.push(view.article);
    view = { article, page, previous, referrer, seconds: 0, total: 0 };
    idle = 0;
  };

  // Begins a view if the article has changed. Waits up to a second for consent, or for a late canonical link.
  const follow = (isLeaving) => {
    const url = webUrl(find("link[rel=canonical]")?.href || find("[property='og:url']")?.content);
    const here = {
      href: location.href.replace(/#(?![!/]).*/, ""),
      own: bare(location),
      canonical: url?.pathname[1] || url?.search ? url.href : "",
      // replaceState keeps this.
      entry: window.navigation?.currentEntry?.key || history.length,
      title: document.title,
    };
    const changed = (name) => here[name] !== last?.[name];
    const named = boxes.filter((box) => box.named !== box.options.article).map((box) => box.options.article);
    const given = named.find(Boolean) ?? named[0], page = given === undefined ? here.own : undefined;
    const isUndecided = identify();
    const isEarly = view ? changed("href") && !changed("canonical") && page : isUndecided;
    if (isEarly && !isLeaving && waited++ < 4) return;
    let article = view?.article;
    if (given || (changed("href") && !page)) article = given || undefined;
    else if (changed("href") && changed("canonical")) article = here.canonical || page;
    else if (changed("own") && (changed("entry") || (changed("title") && view.page))) article = page;
    if (!view) {
      const from = webUrl(document.referrer);
      begin(article, page, stated("previous") || (from?.origin === location.origin ? bare(from) : undefined), from?.host);
    } else if (given && view.page && !changed("href")) Object.assign(view, { article, page });
    else if (article !== view.article) begin(article, page, view.article);
    for (const box of boxes) box.named = box.options.article;
    waited = 0;
    return (last = here);
  };

  const update = (isLeaving) => {
    if (document.prerendering || document.readyState === "loading") return;
    for (const tag of document.querySelectorAll("[data-edgerec],script[data-publisher]")) {
      if (!tag.src || tag.src === script.src) api.add(tag);
    }
    boxes = boxes.filter((box) => box.tag.isConnected || box.options.target || box.nav?.remove());
    if (!boxes[0] || !follow(isLeaving)) return;
    const wanted = new Set();
    for (const box of view.isBusy ? [] : boxes) {
      const { tag, options } = box, { target, requestId, article } = options;
      const place = target ? find(target) : tag.src ? tag.closest("body *")?.parentNode || document.body : tag;
      if (requestId !== box.requestId) {
        const links = [...tag.querySelectorAll("a[data-id]")];
        box.ids = links.map((link) => link.dataset.id);
        watch(box, box.ids, (box.requestId = requestId), links);
      }
      if (requestId || !place || options.limit === "0") continue;
      if (box.view === view && box.place === place && (box.isSeen || box.reader === reader)) continue;
      // It belongs to an earlier article of an endless page.
      if (box.view && article && article !== view.article && !view.page) continue;
      if (wanted.size > 19 || [...wanted].some((other) => publisher(other) !== publisher(box))) continue;
      // A tag inserted again takes over from the old one.
      for (const old of box.first ? [] : boxes) {
        if (old.place !== place || old.options.widget !== options.widget) continue;
        if (old.first === view && old.tag.isConnected) continue;
        old.nav?.remove();
        wanted.delete(Object.assign(old, { options: { limit: "0" }, ids: [], named: undefined }));
      }
      wanted.add(Object.assign(box, { view, place, reader, isSeen: false, ids: [], first: box.first || view }));
    }
    if (wanted.size || !view.isCounted) fill([...wanted]);
    return true;
  };

  const leave = () => {
    update(true);
    engage("dwell");
  };
  addEventListener("pagehide", leave);
  addEventListener("visibilitychange", () => (document.hidden ? leave() : (idle = 0)));
  addEventListener("pageshow", (event) => event.persisted && view && begin(view.article, view.page));
  for (const type of ["scroll", "pointermove", "pointerdown", "keydown"]) {
    addEventListener(type, () => (idle = 0), true);
  }
  addEventListener("DOMContentLoaded", () => update());
  setTimeout(update);
  setInterval(() => update() && measure(), 250);
  api.add(script);
  const channel = new BroadcastChannel(KEY);
  channel.postMessage(location.pathname);
  channel.close();
})();
