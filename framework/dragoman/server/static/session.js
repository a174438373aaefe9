// Keeps a session on the server in step with the conversation, through expiry and restarts.

import { modelQuery } from "./languages.js";
import { request } from "./request.js";
import { inParts, lengthOf, withinLimit } from "./text.js";

export class Session {
  #link = null; // the server's session of the moment: its id, and what it has been sent

  constructor(conversation, limits, onSent) {
    Object.assign(this, { conversation, limits, onSent });
  }

  // Makes a call, after sending whatever the server lacks. Without a method, does only that.
  async call(method, path, body, seconds) {
    for (const isLast of [false, true]) {
      const link = (this.#link ??= { stop: new AbortController(), sent: new Set(), ready: Promise.resolve() });
      try {
        link.ready = link.ready.catch(() => {}).then(() => this.#catchUp(link));
        await link.ready.catch((error) => {
          // A turn on which the server keeps failing must not stop the conversation.
          if (!(method && link.id && [500, 507].includes(error.status))) throw error;
        });
        return method && (await this.#request(link, method, path, body, seconds));
      } catch (caught) {
        const error = link.closedBy ?? caught;
        // A session's calls run in order, so one that hangs would hold up all others.
        if (this.#link === link && (error.status === 404 || error.key === "timeout")) {
          this.close(error);
        }
        if (isLast || error.status !== 404) throw error;
      }
    }
  }

  // Gives the id of a session that has the whole conversation. A cheap call finds out if it has expired.
  async liveId() {
    await this.call("POST", "spoken", { text: "" });
    return this.#link.id;
  }

  // Posts a turn's translation, in as many calls as its length takes, and gives their replies.
  async postTranslation(path, { found, into: lang }) {
    const replies = [];
    for (const text of withinLimit(found.text ?? found.draft, this.limits.translated_characters)) {
      replies.push(await this.call("POST", path, { text, lang }));
    }
    return replies;
  }

  // Ends its calls as cancelled or with `reason`, and frees its place on the server. A later call opens another.
  close(reason) {
    const link = this.#link;
    if (!link) return;
    this.#link = null;
    link.closedBy = reason;
    link.stop.abort();
    if (link.id) request("DELETE", `sessions/${link.id}`).catch(() => {});
  }

  // Gives a turn as the server takes it. Minutes of speech may be more than one call's text.
  partsOf({ id, speaker, lang, text, found, feedback }) {
    const { characters, translated_characters: translated } = this.limits;
    const excess = Math.max(lengthOf(text) / characters, lengthOf(found.text ?? "") / translated);
    const count = excess > 1 ? Math.ceil(1.2 * excess) : 1;
    const translations = inParts(found.text, count);
    const fits = count === 1 && lengthOf(feedback?.original ?? "") <= translated;
    return inParts(text, count).map((part, n) => ({
      id: `${id}-${n}`,
      speaker,
      lang,
      text: part,
      translation: translations[n],
      feedback: fits ? feedback : undefined,
    }));
  }

  #request(link, method, path, body, seconds) {
    return request(method, `sessions/${link.id}/${path}`, body, { signal: link.stop.signal, seconds });
  }

  async #catchUp(link) {
    const { conversation } = this;
    link.id ??= (await request("POST", `sessions${modelQuery(conversation.model)}`, undefined, { signal: link.stop.signal })).id;
    for (const id of [...conversation.withdrawals]) {
      await this.#request(link, "DELETE", `turns/${id}`);
      conversation.withdrawals = conversation.withdrawals.filter((other) => other !== id);
      this.onSent();
    }
    for (const turn of conversation.standing.filter(({ id }) => !link.sent.has(id))) {
      if (turn.withdrawn) continue; // while an earlier one was being sent
      const restored = turn.state === "sent";
      try {
        for (const part of this.partsOf(turn)) await this.#request(link, "POST", "observe", { ...part, restored });
        turn.state = "sent";
      } catch (error) {
        // The session is full, or a new model lacks the language. Later calls must still work.
        if (![400, 409, 422].includes(error.status)) throw error;
        if (!restored) turn.state = "not_taken";
      }
      link.sent.add(turn.id);
      if (!restored) this.onSent(turn);
    }
  }
}
