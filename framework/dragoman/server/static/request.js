// One call of the server's API.

export const TIMEOUT_SECONDS = 45;

// An error for a visitor, who reads the message `key`. Details go only to the console.
export class Problem extends Error {
  constructor(key, status) {
    super(key);
    Object.assign(this, { key, status });
  }
}

export async function request(method, path, body, { signal, seconds = TIMEOUT_SECONDS } = {}) {
  const json = body !== undefined && !(body instanceof Blob);
  const stop = new AbortController();
  const abort = () => stop.abort();
  const timer = setTimeout(abort, 1000 * seconds);
  signal?.addEventListener("abort", abort);
  if (signal?.aborted) abort();
  let response, reply;
  try {
    response = await fetch(`api/${path}`, {
      method,
      headers: json ? { "Content-Type": "application/json" } : {},
      body: json ? JSON.stringify(body) : body,
      keepalive: method === "DELETE", // it may be sent as the page closes
      signal: stop.signal,
    });
    reply = await response.text();
    if (response.ok) return reply ? JSON.parse(reply) : null;
  } catch {
    if (signal?.aborted) throw new Problem("cancelled");
    throw new Problem(stop.signal.aborted ? "timeout" : "offline");
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
  console.warn(`The server answered ${response.status}: ${reply}`);
  const keys = { 502: "offline", 503: "busy", 504: "timeout", 507: "disk_full" };
  throw new Problem(keys[response.status] ?? "failed", response.status);
}
