// The finished turns: shows them, has them read aloud, and sees that the server has them.

import { showTurn } from "./cards.js";
import { newId } from "./conversation.js";
import { $, ignoreTaps, scrollDown } from "./dom.js";
import { Narrator } from "./narrator.js";
import { Session } from "./session.js";
import { clearStatus, say } from "./status.js";
import { opening } from "./text.js";
import { showTopics } from "./topics.js";

const RETRY_SECONDS = 4;

export class Transcript {
  #delay = null; // the problem that keeps the server behind, if any does
  #retry = null;
  onChange = () => {};

  constructor(conversation, about, speakers, signal, onVoice) {
    Object.assign(this, { conversation, about, speakers, signal });
    this.session = new Session(conversation, about.limits, (turn) => (turn ? this.changed(turn) : this.#forgetWithdrawn()));
    this.narrator = new Narrator(this.session, speakers, { onChange: (turn) => this.#show(turn), onVoice });
    signal.addEventListener("abort", () => {
      this.narrator.pause();
      this.session.close();
    });
  }

  // Stores the conversation, and shows the turn that has changed, if any has.
  changed(turn) {
    if (this.signal.aborted) return;
    if (!this.conversation.keep()) say(this.speakers, "not_kept", { kind: "error" });
    $("#save").disabled = $("#copy").disabled = !this.conversation.standing.length;
    if (turn) this.#show(turn);
    this.onChange();
  }

  showAll() {
    this.conversation.turns.forEach((turn) => this.#show(turn));
  }

  // Adds a turn at once, whether or not the server is there. `speech` is its audio, if known.
  add(turn, speech) {
    this.#append(Object.assign(turn, { state: "unsent" }), speech);
    this.catchUp();
  }

  // Sends what the server lacks, and fetches what the page lacks. It tries until that works.
  async catchUp() {
    const { conversation, session, signal } = this;
    clearTimeout(this.#retry);
    if (signal.aborted || !(conversation.turns.length || conversation.withdrawals.length)) return;
    let delay = await session.call().then(() => null, (error) => error);
    if (delay) this.#setDelay(delay);
    try {
      for (const turn of conversation.standing.slice(-3).reverse()) await this.translateBack(turn);
      const hasTopics = this.about.dialog_lms && conversation.standing.length;
      const topics = hasTopics ? await session.call("GET", "weights") : [];
      if (!signal.aborted) showTopics(topics, this.speakers[0].messages);
    } catch (error) {
      delay ??= error;
    }
    this.#setDelay(delay);
    clearTimeout(this.#retry);
    if (delay) this.#retry = setTimeout(() => this.catchUp(), 1000 * RETRY_SECONDS);
  }

  async translateBack(turn) {
    if (turn.back !== undefined || !(turn.found?.text ?? turn.found?.draft)) return;
    const replies = await this.session.postTranslation("back", turn).catch((error) => {
      if (error.key !== "failed") throw error; // it is asked again when the server is back
      return [{}];
    });
    const parts = replies.map((reply) => reply.back);
    if (turn.withdrawn) return;
    turn.back = parts.every(Boolean) ? parts.join(" ") : null;
    this.changed(turn);
  }

  #append(turn, speech) {
    this.conversation.turns.push(turn);
    this.changed(turn);
    scrollDown();
    if (turn.found.text) this.narrator.add(turn, speech && [speech]);
  }

  // Shows why the server is behind. Once it is not, speaks the notices that it could not.
  #setDelay(delay) {
    const before = this.#delay;
    this.#delay = delay;
    if (this.signal.aborted || !(delay || before)) return;
    if (delay?.key !== "disk_full") {
      if ($("#status.disk")) clearStatus();
    } else if (!$("#status > *")) say(this.speakers, "disk_full", { kind: "error disk" });
    if (!delay) for (const turn of this.narrator.failed) if (turn.isNotice) this.narrator.repeat(turn);
    this.showAll();
  }

  #show(turn) {
    if (this.signal.aborted || !this.conversation.turns.includes(turn)) return;
    const { scrollHeight, scrollTop, clientHeight } = $("#conversation");
    showTurn(turn, this.speakers[turn.side], this.speakers[1 - turn.side], {
      voice: this.narrator.voiceOf(turn),
      isLate: Boolean(this.#delay),
      onPlay: () => this.narrator.repeat(turn),
      onWithdraw: () => this.#withdraw(turn),
    });
    if (scrollHeight - scrollTop - clientHeight < 40) scrollDown(); // a card may have grown
  }

  // Tells the listener at once. The turn stays, struck out, until the server has withdrawn it too.
  #withdraw(turn) {
    if (turn.withdrawn) return;
    const [speaker, listener] = [this.speakers[turn.side], this.speakers[1 - turn.side]];
    ignoreTaps();
    this.narrator.remove(turn);
    this.conversation.withdrawals.push(...this.session.partsOf(turn).map((part) => part.id));
    this.changed(Object.assign(turn, { withdrawn: true }));
    speaker.edit(turn.text, turn.found.text ? undefined : turn.text);
    if (turn.found.text) {
      const [text, lang] = speaker.messages.withdrawalOf(opening(turn.text), turn.lang);
      const [told, into] = listener.messages.withdrawalOf(opening(turn.found.text), turn.into);
      this.#append({ id: newId(), side: turn.side, isNotice: true, lang, into, text, found: { text: told } });
      this.#revealNotice();
    }
    // A phone's keyboard would cover the notice.
    if (!turn.found.text || !matchMedia("(pointer: coarse)").matches) speaker.input.focus();
    this.catchUp();
  }

  // A question beneath it may fill the screen.
  #revealNotice() {
    $("#turns > .notice:last-child")?.scrollIntoView({ block: "nearest" });
  }

  // Drops the turns that the server has withdrawn. One that has no notice leaves a mark.
  #forgetWithdrawn() {
    const { conversation } = this;
    for (const turn of conversation.turns.filter((each) => each.withdrawn && each.found)) {
      if (conversation.withdrawals.some((id) => id.startsWith(turn.id))) continue;
      const marks = turn.found.text ? [] : [{ id: turn.id, side: turn.side, withdrawn: true }];
      conversation.turns.splice(conversation.turns.indexOf(turn), 1, ...marks);
      if (marks.length) this.#show(marks[0]);
      else document.getElementById(turn.id)?.remove();
      this.#revealNotice();
    }
    this.changed();
  }
}
