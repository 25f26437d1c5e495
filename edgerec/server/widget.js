// See docs/widget.md. Start reading at `update`: four times a second it finds the boxes, follows the address and fills
// what is due. Comments and spaces are stripped when it is served.
(() => {
  const api = (window.edgerec ||= {});
  const find = (text) => {
    try {
      return document.querySelector(text);
    } catch {}
  };
  // A module has no currentScript.
  const script = document.currentScript || find("script[data-publisher][src*='widget.js']");
  // The first copy of the script serves every tag.
  if (api.add) return api.add(script);

  const KEY = "edgerec-reader";
  const device = !matchMedia("(pointer: coarse)").matches ? "desktop" : innerWidth < 768 ? "mobile" : "tablet";
  const warn = (error) => console.warn("edgerec:", error);
  const webUrl = (text) => {
    try {
      const url = new URL(text, location.href);
      if (text && /^https?:$/.test(url.protocol)) return url;
    } catch {}
  };

  // Boxes

  // In document order. A box has its `tag` (a script or an element), its `options`, its `nav` and the `ids` in that.
  // `view`, `place` and `reader` are what it was last filled for, `first` is the view in which it appeared, and
  // `named` is its `data-article` as last seen.
  let boxes = [];

  api.add = (tag) => {
    if (!tag.isOld && !boxes.some((box) => box.tag === tag)) boxes.push({ tag, options: tag.dataset, ids: [] });
  };
  // An option of the whole page, which any box may give.
  const stated = (name) =>
    (boxes.findLast((box) => box.options[name]) || boxes.findLast((box) => box.options[name] === ""))?.options[name];
  const hasList = (box) => box.options.limit !== "0";
  const widgetOf = (box) => box.options.widget || "read-next";
  const publisherOf = (box) => box?.options.publisher || script.dataset.publisher;
  const placeOf = (box) => {
    if (box.options.target) return find(box.options.target);
    return box.tag.src ? box.tag.closest("body *")?.parentNode || document.body : box.tag;
  };
  // Not 0 if the box is drawn after the other.
  const isAfter = (box, other) =>
    (find(box.options.target) || box.tag).compareDocumentPosition(find(other.options.target) || other.tag) & 2;

  const drop = (box) => {
    box.nav?.remove();
    boxes = boxes.filter((other) => other !== box);
  };
  const findBoxes = () => {
    for (const tag of document.querySelectorAll("[data-edgerec],script[data-publisher]")) {
      if (!tag.src || tag.src === script.src) api.add(tag);
    }
    boxes.filter((box) => !box.tag.isConnected && !box.options.target).forEach(drop);
    boxes.sort((box, other) => isAfter(box, other) - isAfter(other, box));
  };
  // A tag that is inserted again takes over from an earlier page's.
  const dropOld = (box) => {
    if (box.first || !hasList(box) || !placeOf(box)) return;
    for (const old of boxes) {
      if (!old.first || (old.first === view && old.tag.isConnected)) continue;
      if (placeOf(old) !== placeOf(box) || widgetOf(old) !== widgetOf(box)) continue;
      old.tag.isOld = true;
      drop(old);
    }
    box.first = view;
  };

  // Requests

  const post = (route, fields, box) => {
    const body = JSON.stringify(fields);
    const url = new URL(`page/${route}?publisher=${encodeURIComponent(publisherOf(box))}`, script.src);
    // Browsers allow 64 kB of requests to outlive the page.
    return fetch(url, {
      method: "POST", body, keepalive: body.length < 20000, credentials: "omit", referrerPolicy: "origin"
    })
      .then(async (reply) => ({ ...(await reply.json()), status: reply.status }))
      .catch(() => ({}));
  };
  const report = (events, box) => {
    identify();
    return post("events", events.map((event) => ({ ...event, reader, device })), box);
  };

  // The reader. Storage holds a guest's id, or "" for a member, whose id is never stored.

  const hasBanner = api.consent;
  let reader, identity, merging;

  const isMember = (id) => /^[\w-]{22,64}$/.test(id) && new Set(id).size > 7;
  const store = (consent, id) => {
    const alias = localStorage[KEY];
    if (!consent) localStorage.removeItem(KEY);
    else if (isMember(id)) {
      // The guest's id is dropped at once, so that it can never join two members.
      localStorage[KEY] = "";
      if (alias) merging = post("events", { type: "merge", reader: id, alias });
    } else {
      if (id) warn("weak reader id");
      localStorage[KEY] ||= crypto.getRandomValues(new Uint32Array(5)).join("-");
    }
  };
  // Sets `reader`. True if consent or a member's id may be about to come.
  const identify = () => {
    try {
      // Consent was withdrawn on another page.
      if (reader && !(KEY in localStorage)) api.consented = false;
      reader = undefined;
      const given = api.consented ?? (stated("consent") || undefined);
      const consent = `${given}` === "true" && !navigator.globalPrivacyControl;
      const id = api.reader === undefined ? stated("reader") : api.reader;
      if (given === undefined) return KEY in localStorage || hasBanner;
      // A member stays one until the page says otherwise, however late the id is.
      if (consent && id === undefined && localStorage[KEY] === "") return true;
      // Only on a change, or two tabs that disagree would overwrite each other for ever.
      if (identity !== `${consent}${id}`) store(consent, id);
      identity = `${consent}${id}`;
      if (consent) reader = isMember(id) ? id : localStorage[KEY] || undefined;
    } catch {}
  };
  api.consent = (given) => {
    api.consented = !!given;
    reader = identity = undefined;
    identify();
  };

  // Showings and clicks

  // The menu's choice is not told, but a new tab says its path.
  const watchMenu = (link, click) =>
    link.addEventListener("contextmenu", () => {
      const channel = new BroadcastChannel(KEY);
      channel.onmessage = (event) => event.data === link.pathname && click(event);
      setTimeout(() => channel.close(), 30000);
    });
  const watch = (box, articles, request_id, links) => {
    const widget = widgetOf(box), previous = view.article, seen = new Set();
    // Sent once: alone, or ahead of the first click.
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
      watchMenu(link, click);
    });
  };
  // For a box that the site's server drew.
  const watchLinks = (box) => {
    if (box.requestId === box.options.requestId) return;
    const links = [...box.tag.querySelectorAll("a[data-id]")];
    box.requestId = box.options.requestId;
    box.ids = links.map((link) => link.dataset.id);
    watch(box, box.ids, box.requestId, links);
  };

  // Lists to reorder, which have a script of their own. Trusted Types allow `import`, but not a new tag.

  let ranker;

  const rank = async (box) => {
    if (box.options.rank === undefined) return;
    ranker ||= import(new URL("widget.rank.js", script.src)).catch(warn);
    const fields = { ...fieldsOf(box), article: articleOf(box), reader, device };
    (await ranker)?.rank(box, fields, { post, report, visited, watchMenu });
  };

  // Drawing

  const element = (name, part, fields, ...children) => {
    const node = Object.assign(document.createElement(name), { className: `edgerec${part}` }, fields);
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
  const navOf = (options, more) => {
    const heading = options.heading || "Read next";
    return element("nav", "", { ariaLabel: heading },
      element("h2", "-heading", {}, heading),
      element("ol", "-list"),
      options.more && element("button", "-more", { type: "button", onclick: more }, options.more));
  };
  const mount = (box) => {
    // A page that is restored from a clone holds copies, which report nothing.
    for (const nav of box.place.querySelectorAll(":scope>nav.edgerec:not([data-edgerec])")) {
      if (!boxes.some((box) => box.nav === nav)) nav.remove();
    }
    if (box.tag.parentNode === box.place) box.tag.after(box.nav);
    else box.place.append(box.nav);
  };
  // A framework may empty the element when it hydrates.
  const remount = (box) => box.nav && !box.nav.isConnected && box.tag.parentNode !== box.place && mount(box);
  const drawList = (box, { articles, isMore, more, watch }) => {
    const links = articles.map((article) => teaser(box.options, article));
    if (!isMore) {
      if (!links[0]) return;
      box.nav = navOf(box.options, more);
      mount(box);
    }
    const [, items, button] = box.nav.children;
    items.append(...links.map((link) => element("li", "-item", {}, link)));
    if (isMore) (links[0] || items.lastChild.firstChild).focus();
    if (links.length < (box.options.limit || 6)) button?.remove();
    watch(links);
  };
  // The page may cancel the event, and draw the list itself.
  const draw = (box, list, isMore) => {
    if (!boxes.includes(box)) return;
    const articles = list.articles.filter(({ title, url }) => title && webUrl(url));
    const ids = articles.map(({ id }) => id);
    const detail = {
      ...list,
      articles,
      isMore,
      more: () => fill([box], true),
      watch: (links) => ids[0] && watch(box, ids, list.request_id, links),
    };
    box.ids.push(...ids);
    if (!isMore) {
      box.nav?.remove();
      box.nav = undefined;
    }
    if (box.tag.dispatchEvent(new CustomEvent("edgerec", { detail, bubbles: true, cancelable: true }))) {
      drawList(box, detail);
    }
  };

  // Filling

  // A box's own `data-article` holds, unless it was left behind at another address.
  const articleOf = (box) => {
    const own = box?.options.article;
    return own === undefined || (own && view.page && box.first?.page !== view.page) ? view.article : own || undefined;
  };
  const fieldsOf = (box) => {
    const { strategy, limit, tag, premium, language, author, window } = box.options;
    return { widget: widgetOf(box), strategy, limit, tag, premium, language, author, window };
  };
  const ask = async (asked, wanted, isView, isMore) => {
    await merging;
    // It sets the `ids` of the lists to reorder.
    await ranker;
    const article = isView ? asked.article : articleOf(wanted[0]);
    const { previous, referrer } = asked, page = article === asked.article ? asked.page : undefined;
    const exclude = [...visited.slice(-21), ...boxes.flatMap((box) => box.ids)].slice(-1000);
    const reply = await post("boxes", {
      view: isView, article, page, previous, referrer, reader, device, exclude, boxes: wanted.map(fieldsOf)
    }, wanted[0]);
    if (reply.view_refused) warn((asked.isRefused = reply.view_refused));
    if (asked === view) reply.boxes?.forEach((list, index) => draw(wanted[index], list, isMore));
    if (reply.error) warn(reply.error);
    if (reply.status !== 400) return;
    // One bad value fails the whole request, so its parts are asked for singly.
    if (isView && wanted[0]) await ask(asked, [], true);
    if (wanted[1]) for (const box of wanted) await ask(asked, [box], false);
  };
  // One request at a time, so that each can leave out what the others brought.
  const fill = async (wanted, isMore) => {
    const asked = view, isView = !view.isCounted;
    if (view.isBusy) return;
    view.isBusy = view.isCounted = true;
    identify();
    await ask(asked, wanted, isView, isMore);
    asked.isBusy = false;
  };
  const isDue = (box) => {
    if (box.options.rank !== undefined || box.options.requestId || !placeOf(box) || !hasList(box)) return;
    if (box.place !== placeOf(box)) return true;
    if (box.view === view) return !box.isSeen && box.reader !== reader;
    // On an endless page, the boxes of earlier articles stay as they are.
    return !box.options.article || box.options.article === view.article || view.page;
  };
  const fillDue = () => {
    // A request has one publisher and one article. The page's own go first, with the view.
    const first = view.isCounted ? boxes.find(isDue) : undefined;
    const wanted = boxes
      .filter((box) => isDue(box) && publisherOf(box) === publisherOf(first) && articleOf(box) === articleOf(first))
      .slice(0, 20);
    for (const box of wanted) Object.assign(box, { view, reader, place: placeOf(box), isSeen: false, ids: [] });
    if (wanted[0] || !view.isCounted) fill(wanted);
    else boxes.forEach(remount);
  };

  // Views and engaged time

  // `page` is the address, unless `data-article` has named the `article`. `total` is the engaged time, `seconds` the
  // part not yet reported, and `lastInput` the total when the reader last moved.
  let view;
  const visited = [];

  const engage = (action) => {
    const { article, page, seconds, total } = view || {};
    if (!article || view.isRefused || (action === "dwell" && seconds < 1)) return;
    view.seconds = 0;
    report([{ type: "engage", action, article, page, seconds, continued: total > seconds || undefined }]);
  };
  const begin = (fields) => {
    engage("dwell");
    // A longer name would be refused.
    if (fields.article?.length < 500) visited.push(fields.article);
    view = { ...fields, href: location.href, isCounted: !fields.article, seconds: 0, total: 0, lastInput: 0 };
  };
  const isRead = () => {
    const text = find(stated("content")) || find("article:has(h1)") || find("main") || document.body;
    const nav = text.querySelector(".edgerec"), { bottom } = text.getBoundingClientRect();
    if (bottom <= 0 || bottom - (nav?.offsetHeight || 1) >= innerHeight) return;
    const length = text.innerText.length - (nav?.innerText.length || 0);
    // Anything shorter is taken for a paywall's stub.
    return length > 500 && view.total > length / 100;
  };
  const measure = () => {
    if (document.hidden || view.total >= view.lastInput + 30) return;
    view.seconds += 0.25;
    view.total += 0.25;
    // With no input at all, the page may be open with nobody there.
    if (view.isFinished || !view.lastInput || view.total < 10 || !isRead()) return;
    view.isFinished = true;
    engage("finish");
  };

  // Navigation

  // `last` is where the page was when its article was last decided.
  let last, waited = 0;

  // Queries can be private, so only a script's short parameters stay.
  const bare = ({ origin, pathname, search, hash }) => {
    const kept = /^\/$|\.\w+$/.test(pathname) && search.match(/(?<=[?&])\w+=[\w:.-]{1,16}(?=&|$)/g);
    return origin + pathname + (/\d/.test(kept) ? `?${kept.join("&")}` : "") + (hash.match(/^#[!/][^?]+/) || "");
  };
  const locate = () => {
    const url = webUrl(find("link[rel=canonical]")?.href || find("[property='og:url']")?.content);
    // Some sites give their home page as every page's canonical link.
    const canonical = url?.pathname[1] || url?.search ? url.href : "";
    return {
      page: bare(location),
      canonical,
      href: location.href.replace(/#(?![!/]).*/, ""),
      // replaceState keeps this.
      entry: window.navigation?.currentEntry?.key || history.length,
      title: document.title,
    };
  };
  // A box without `data-article` stands for the address, unless a tag with no list speaks for the page.
  const namers = () => {
    const isStated = boxes.some((box) => box.options.article !== undefined && !hasList(box));
    return boxes.filter((box) => box.options.article !== undefined || (hasList(box) && !isStated));
  };
  // The first `data-article` that is new, if no box before it stands for the address.
  const newName = () =>
    namers().find(
      (box) => box.options.article === undefined || (box.options.article && box.options.article !== box.named)
    )?.options.article;
  const isNoArticle = () =>
    namers().some((box) => box.options.article === "") && !namers().some((box) => box.options.article === undefined);
  // True at or beneath an unchanged canonical link, as in a gallery.
  const isWithin = ({ page, canonical }) =>
    canonical && canonical === last?.canonical &&
    `${page}/`.startsWith(canonical.replace(/\/?$/, "/")) && !page.includes("#");
  // The article by the address alone.
  const articleAt = (here) => {
    const changed = (name) => here[name] !== last?.[name];
    if (changed("href") && changed("canonical")) return here.canonical || here.page;
    if (changed("page") && (changed("entry") || (changed("title") && view.page))) return here.page;
    return view.article || here.page;
  };
  const show = (article, page) => {
    const from = webUrl(document.referrer);
    const previous = stated("previous") || (from?.origin === location.origin ? bare(from) : undefined);
    if (!view) begin({ article, page, previous, referrer: from?.host });
    else if (article !== view.article) begin({ article, page, previous: view.article });
  };
  const followName = (name, here) => {
    // A name that comes late is for the view that was counted by its address.
    if (view?.page && here.href === last.href) Object.assign(view, { article: name, page: undefined });
    else show(name);
  };
  // The article lasts while a box names it, or its address stays, as when the app draws it again.
  const followNone = () => {
    if (view?.href === location.href) return;
    if (!view || !boxes.some((box) => box.options.article === view.article)) show();
  };
  // True once the article is decided. It waits up to a second for the reader, or for a new address to be named.
  const follow = (isLeaving) => {
    const name = newName(), now = locate(), isLate = identify();
    // A refused view may be of a section, with its articles beneath it.
    const here = !name && isWithin(now) && isWithin(last) && !view.isRefused ? last : now;
    const isEarly = view ? !name && here.href !== last.href && here.canonical === last.canonical : isLate;
    if (isEarly && !isLeaving && waited++ < 4) return;
    if (name) followName(name, here);
    else if (isNoArticle()) followNone();
    else show(articleAt(here), here.page);
    for (const box of boxes) box.named = box.options.article;
    last = here;
    waited = 0;
    return true;
  };

  // Start

  // True if there is a view to measure.
  const update = (isLeaving) => {
    if (document.prerendering || document.readyState === "loading") return;
    findBoxes();
    if (!boxes[0] || !follow(isLeaving)) return;
    boxes.forEach(dropOld);
    boxes.forEach(watchLinks);
    boxes.forEach(rank);
    if (!view.isBusy) fillDue();
    return true;
  };
  const leave = () => {
    update(true);
    engage("dwell");
  };
  const onInput = () => view && (view.lastInput = view.total);

  addEventListener("pagehide", leave);
  addEventListener("visibilitychange", () => (document.hidden ? leave() : onInput()));
  addEventListener("pageshow", (event) => event.persisted && view && begin({ article: view.article, page: view.page }));
  for (const type of ["scroll", "pointermove", "pointerdown", "keydown"]) addEventListener(type, onInput, true);
  addEventListener("DOMContentLoaded", () => update());
  setTimeout(update);
  setInterval(() => update() && measure(), 250);
  api.add(script);
  // For `watchMenu` in the tab that opened this one.
  const channel = new BroadcastChannel(KEY);
  channel.postMessage(location.pathname);
  channel.close();
})();
