// Calls the server with the key that was signed in with.

const TIMEOUT = 8000;
// By path, since a proxy may have several servers under one origin.
export const STORED = `edgerec ${location.pathname}`;

export class Away extends Error {}
export class Refused extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

// `me` is the reply of /v1/me, with the publisher that is open.
export const session = { key: null, me: null };

export async function call(method, path, query = {}, body = undefined) {
  const given = Object.entries({ publisher: session.me?.publisher, ...query }).filter(([, value]) => value != null && value !== "");
  let response, reply;
  try {
    response = await fetch(`v1/${path}?${new URLSearchParams(given)}`, {
      method,
      body: JSON.stringify(body),
      headers: { Authorization: `Bearer ${session.key}`, ...(body && { "Content-Type": "application/json" }) },
      cache: "no-store",
      signal: AbortSignal.timeout(TIMEOUT),
    });
    reply = await response.json();
  } catch {
    throw new Away("The server is not answering.");
  }
  if (response.status >= 500) throw new Away(reply.error ? `The server says: ${reply.error}.` : "The server is not answering.");
  if (!response.ok) throw new Refused(reply.error, response.status);
  return reply;
}

export const get = (path, query) => call("GET", path, query);

// For replies that cost the server more and change slowly.
const kept = new Map();
export async function getSlow(path, query) {
  const key = JSON.stringify([path, query]);
  for (const [other, { until }] of kept) if (until < Date.now()) kept.delete(other);
  if (!kept.has(key)) kept.set(key, { reply: await get(path, query), until: Date.now() + 30000 });
  return kept.get(key).reply;
}
export const forgetSlow = () => kept.clear();
