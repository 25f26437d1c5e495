/* edgerec's box; see docs/widget.md. */
(() => {
  const script = document.currentScript;
  const options = script.dataset;
  const READER = "edgerec-reader";
  const device = !matchMedia("(pointer: coarse)").matches ? "desktop" : innerWidth < 768 ? "mobile" : "tablet";
  const widget = options.widget || "read-next";

  const webUrl = (text) => {
    try {
      const url = new URL(text, location.href);
      return text && /^https?:$/.test(url.protocol) ? url : null;
    } catch {
      return null;
    }
  };
  // Queries can be private, so only a script's short parameters stay.
  const bare = ({ origin, pathname, search }) => {
    const kept = /^\/$|\.\w+$/.test(pathname) && search.match(/(?<=[?&])\w+=[\w:.-]{1,16}(?=&|$)/g);
    return origin + pathname + (kept && /\d/.test(kept) ? `?${kept.join("&")}` : "");
  };
  const find = (selector) => document.querySelector(selector);
  const stated = webUrl(find("link[rel=canonical]")?.href || find("[property='og:url']")?.content);
  const article = options.article ?? (stated?.pathname[1] || stated?.search ? stated.href : bare(location));
  const own = options.article === undefined ? bare(location) : undefined;
  const from = webUrl(document.referrer);
  const previous = options.previous || (from?.origin === location.origin ? bare(from) : undefined);
  const referrer = from?.host;

  const post = (route, body) =>
    fetch(new URL(`page/${route}?publisher=${encodeURIComponent(options.publisher)}`, script.src), {
      method: "POST",
      body: JSON.stringify(body),
      keepalive: true,
      credentials: "omit",
      referrerPolicy: "origin",
    });

  // Boxes share the reader and the view.
  const page = (window.edgerec ||= {});
  page.consent = (given) => {
    page.reader = undefined;
    try {
      if (!given || navigator.globalPrivacyControl) return localStorage.removeItem(READER);
      const random = crypto.getRandomValues(new Uint8Array(16));
      localStorage[READER] ||= Array.from(random, (byte) => byte.toString(16).padStart(2, 0)).join("");
      page.reader = localStorage[READER];
    } catch {
      // Storage is off.
    }
  };
  if (options.consent) page.consent(options.consent === "true");

  const report = (type, fields) => post("events", { type, reader: page.reader, device, ...fields }).catch(() => {});

  const element = (tag, part, ...children) => {
    const node = document.createElement(tag);
    node.className = part ? `edgerec-${part}` : "edgerec";
    node.append(...children);
    return node;
  };

  const draw = ({ articles, request_id }) => {
    const teasers = articles.filter(({ title, url }) => title && webUrl(url));
    if (!teasers.length) return;
    let isReported;
    const reportShown = () => {
      if (!isReported) report("shown", { articles: teasers.map(({ id }) => id), widget, request_id });
      isReported = true;
    };
    const items = teasers.map(({ id, title, url, image }, index) => {
      const link = element("a", "link", element("span", "title", title));
      link.href = webUrl(url);
      if (options.images === "true" && webUrl(image)) {
        link.prepend(Object.assign(element("img", "image"), { alt: "", loading: "lazy", src: webUrl(image) }));
      }
      link.onclick = link.onauxclick = ({ button }) => {
        if (button > 1) return;
        reportShown();
        report("click", { article: id, previous: article, position: index + 1, widget, request_id });
      };
      return element("li", "item", link);
    });
    const heading = options.heading || "Read next";
    const box = element("nav", "", element("h2", "heading", heading), element("ol", "list", ...items));
    box.setAttribute("aria-label", heading);
    if (options.target) find(options.target).append(box);
    else if (document.body.contains(script)) script.after(box);
    else document.body.append(box);

    // Half of it, or half a screen of it, in a tab in front.
    let isInView;
    const check = () => isInView && !document.hidden && reportShown();
    const watcher = new IntersectionObserver(
      (entries) => {
        const seen = entries.pop();
        isInView = seen.intersectionRatio >= 0.5 || seen.intersectionRect.height >= innerHeight / 2;
        check();
      },
      { threshold: [0, 0.1, 0.2, 0.3, 0.4, 0.5] },
    );
    watcher.observe(box);
    document.addEventListener("visibilitychange", check);
  };

  const start = () => {
    if (article && !page.isViewed) report("view", { article, page: own, previous, referrer });
    page.isViewed = true;
    const { limit, strategy, tag } = options;
    post("recommend", { article, page: own, reader: page.reader, device, referrer, widget, limit, strategy, tag })
      .then((response) => response.json())
      .then(draw)
      .catch(() => {});
  };
  if (document.prerendering) document.addEventListener("prerenderingchange", start);
  else if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
  else start();
})();
