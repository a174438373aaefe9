// The server's API, and a session that outlives its expiry there.

export async function request(method, path, body) {
  const json = body !== undefined && !(body instanceof Blob);
  const response = await fetch(`api/${path}`, {
    method,
    headers: json ? { "Content-Type": "application/json" } : {},
    body: json ? JSON.stringify(body) : body,
    keepalive: method === "DELETE", // it is sent as the page closes
  }).catch(() => {
    throw new Error("The server cannot be reached. Try again when it is back.");
  });
  const reply = await response.json().catch(() => null);
  if (response.ok) return reply;
  const problem = reply?.detail ?? `The server answered ${response.status}.`;
  throw Object.assign(new Error(problem), { status: response.status });
}

// Cuts a text into parts of about equal length, between words.
function inParts(text, count) {
  if (count === 1 || !text) return Array(count).fill(text);
  const parts = Array(count).fill("");
  for (const { segment, index } of new Intl.Segmenter([], { granularity: "word" }).segment(text)) {
    parts[Math.floor((count * index) / text.length)] += segment;
  }
  return parts;
}

export class Session {
  #opening = null;
  #turns = [];

  constructor(onRenewed) {
    this.onRenewed = onRenewed;
  }

  async call(method, path, body) {
    const opening = this.#open();
    try {
      return await request(method, `sessions/${await opening}/${path}`, body);
    } catch (error) {
      if (error.status !== 404) throw error;
      if (this.#opening === opening) this.#opening = null;
      const reply = await request(method, `sessions/${await this.#open()}/${path}`, body);
      this.onRenewed();
      return reply;
    }
  }

  // Minutes of speech may be more text than one call takes, and then go in parts.
  async observe(turn, mostCharacters) {
    const longest = Math.max([...turn.text].length, [...(turn.translation ?? "")].length / 2);
    const count = longest > mostCharacters ? Math.ceil((1.2 * longest) / mostCharacters) : 1;
    const [texts, translations] = [turn.text, turn.translation].map((text) => inParts(text, count));
    for (const [n, text] of texts.entries()) {
      const part = { ...turn, text, translation: translations[n] };
      await this.call("POST", "observe", part);
      this.#turns.push(part);
    }
  }

  // Frees its place on the server. A later call opens it again.
  async close() {
    const opening = this.#opening;
    this.#opening = null;
    await opening?.then((id) => request("DELETE", `sessions/${id}`)).catch(() => {});
  }

  #open() {
    return (this.#opening ??= this.#replay().catch((error) => {
      this.#opening = null;
      throw error;
    }));
  }

  async #replay() {
    const { id } = await request("POST", "sessions");
    for (const turn of this.#turns) await request("POST", `sessions/${id}/observe`, turn);
    return id;
  }
}
