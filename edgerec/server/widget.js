/* edgerec's "read next" box. Its options and styles are in docs/widget.md. */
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
  // Queries can hold private things, so only an article's id is kept.
  const bare = (url) => url.origin + url.pathname + (url.search.match(/[?&](p|(article|story)?_?id)=\w+/i)?.[0].replace("&", "?") ?? "");
  const canonical = webUrl(document.querySelector("link[rel=canonical]")?.href);
  const article = options.article ?? (canonical?.pathname[1] || canonical?.search ? canonical.href : bare(location));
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

  // Boxes on one page share its reader, and report its view once.
  const page = (window.edgerec ||= {});
  page.consent = (given) => {
    page.reader = undefined;
    try {
      if (!given || navigator.globalPrivacyControl) return localStorage.removeItem(READER);
      const random = crypto.getRandomValues(new Uint8Array(16));
      localStorage[READER] ||= Array.from(random, (byte) => byte.toString(16).padStart(2, 0)).join("");
      page.reader = localStorage[READER];
    } catch {
      // Storage is off, so the reader stays anonymous.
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
    if (options.target) document.querySelector(options.target).append(box);
    else if (document.body.contains(script)) script.after(box);
    else document.body.append(box);

    // Shown is half of it, or half a screen of it, in view in a tab that is in front.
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
