// Takes a turn from a speaker's words to the transcript. Nothing unconfirmed is spoken or observed.

import { ask, showBack } from "./cards.js";
import { newId } from "./conversation.js";
import { $, unless } from "./dom.js";
import { record } from "./microphone.js";
import { Problem } from "./request.js";
import { clearStatus, say } from "./status.js";
import { lengthOf } from "./text.js";
import { hush } from "./voice.js";

const COUNTDOWN_SECONDS = 20;
const RECOGNITION_SECONDS = 240; // for three minutes of speech, on a slow computer

// Keeps of a translation what may be shown. The words of a refused draft go nowhere.
function shown({ text, route, approved, concept, suggestions = [], mismatches = [], problem }) {
  if (problem) console.warn(mismatches.length ? "A translation was refused." : problem);
  return { text, route, approved, concept, suggestions, mismatches: mismatches.map(({ kind, source }) => ({ kind, source })) };
}

export class Turns {
  isBusy = false;
  hasRecording = false; // one that has no transcript yet, and so would not survive a reload

  constructor(transcript) {
    const { conversation, session, signal, about, speakers } = transcript;
    Object.assign(this, { transcript, conversation, session, signal, speakers, limits: about.limits });
  }

  // Says if the text in a speaker's box is more than a message may hold.
  isTooLong(speaker) {
    const values = { length: lengthOf(speaker.input.value.trim()), limit: this.limits.characters };
    const is = values.length > values.limit;
    speaker.input.ariaInvalid = is || null;
    if (is && !this.isBusy) say([speaker], "too_long", { kind: "error long", values });
    else if ($("#status.long")) clearStatus();
    return is;
  }

  typed(speaker) {
    const text = speaker.input.value.trim();
    if (!text || this.isTooLong(speaker)) return;
    return this.#exclusively(speaker, async () => {
      const turn = this.#turn(speaker, text, await this.#translate(speaker, text, true));
      const { original } = speaker.box;
      if (original) turn.feedback = original === text ? { kind: "confirmed" } : { kind: "corrected", original };
      return this.#settle(speaker, turn);
    });
  }

  spoken(speaker, released) {
    return this.#exclusively(speaker, async () => {
      hush();
      this.hasRecording = true;
      const recording = await record(released, this.limits.audio_seconds, this.signal, (seconds) => {
        if (seconds <= COUNTDOWN_SECONDS) say([speaker], "seconds_left", { kind: "error", values: { seconds } });
        else if (!speaker.talk.matches(".listening")) say([speaker], "listening");
        speaker.talk.classList.add("listening");
      }).finally(() => speaker.talk.classList.remove("listening"));
      if (!recording) return say([speaker], "hold");
      const heard = await this.#recognise(speaker, recording.audio);
      if (!heard) return say([speaker], "discarded");
      this.hasRecording = false;
      const turn = this.#turn(speaker, heard.transcript, heard.translation);
      Object.assign(turn, { isSpoken: true, isCut: recording.isCut, feedback: { kind: "confirmed" } });
      return this.#settle(speaker, turn, heard.speech);
    });
  }

  // Asks again about the turn that was waiting when the page was left.
  resume() {
    const turn = this.conversation.pending;
    if (turn) this.#exclusively(this.speakers[turn.side], () => this.#settle(this.speakers[turn.side], turn));
  }

  // Runs one turn at a time. `work` may give the element to focus after it.
  async #exclusively(speaker, work) {
    if (this.isBusy) return;
    this.isBusy = true;
    const focused = document.activeElement;
    clearStatus();
    const next = await work().catch((error) => this.#report(speaker, error));
    if (this.signal.aborted) return;
    this.isBusy = this.hasRecording = $("#speakers").disabled = false;
    (next ?? focused).focus();
  }

  #report(speaker, error, buttons) {
    if (this.signal.aborted) return;
    if (!(error instanceof Problem)) reportError(error);
    say([speaker], error.key ?? "failed", { kind: "error", buttons });
  }

  async #waitFor(speaker, message, ...call) {
    $("#speakers").disabled = true;
    say([speaker], message, { kind: "working", buttons: { cancel: () => this.session.close() } });
    const reply = await unless(this.signal, this.session.call("POST", ...call));
    clearStatus();
    return reply;
  }

  #translate({ side, lang, roles }, text, concepts) {
    return this.#waitFor(this.speakers[side], "translating", "translate", { text, concepts, lang, speaker: roles.value });
  }

  // Has a recording transcribed. After a failure it is kept until its speaker discards it.
  async #recognise(speaker, audio) {
    const path = `interpret?${new URLSearchParams({ speaker: speaker.roles.value, lang: speaker.lang })}`;
    for (;;) {
      let heard;
      try {
        heard = await this.#waitFor(speaker, "recognising", path, audio, RECOGNITION_SECONDS);
      } catch (error) {
        if ([400, 413].includes(error.status)) throw new Problem("unheard_unclear");
        const chosen = new Promise((choose) =>
          this.#report(speaker, error, { retry: () => choose(true), discard: () => choose(false) }));
        $("#status .retry")?.focus();
        if (await unless(this.signal, chosen)) continue;
        return null;
      }
      if (heard.transcript) return heard;
      console.warn(heard.problem);
      throw new Problem(`unheard_${heard.unheard}`);
    }
  }

  #turn({ side, lang, into, roles }, text, translation) {
    return { id: newId(), side, speaker: roles.value, lang, into, text, found: shown(translation) };
  }

  // Asks the speaker where there is doubt, and acts on the answer.
  async #settle(speaker, turn, speech) {
    $("#speakers").disabled = true;
    const spokenText = turn.found.text;
    let answer = "accept";
    while (turn.isSpoken || turn.found.suggestions.length) {
      answer = await this.#ask(speaker, turn);
      if (answer !== "reject") break;
      try {
        const byMachine = turn.found.route === "concept" && (await this.#translate(speaker, turn.text, false));
        turn.found = { ...(byMachine ? shown(byMachine) : turn.found), suggestions: [] };
        turn.feedback ??= { kind: "confirmed" };
        answer = "accept";
      } catch (error) {
        this.signal.throwIfAborted();
        this.#report(speaker, error);
      }
    }
    this.conversation.pending = null;
    if (answer === "edit") {
      speaker.edit(turn.text, true);
      return speaker.input;
    }
    if (turn.isSpoken) this.transcript.changed();
    else speaker.clear(); // only now, so that an error loses no typing
    if (answer === "discard") return say([speaker], "discarded");
    if (answer !== "accept") {
      // Whoever picks another concept means its wording, and not what was typed or heard.
      const isOther = answer.concept !== turn.found.concept;
      turn.feedback = isOther ? { kind: "chose", original: turn.text } : (turn.feedback ?? { kind: "confirmed" });
      Object.assign(turn, { text: isOther ? answer.source : turn.text, found: shown({ ...answer, route: "concept" }) });
    }
    this.transcript.add(turn, turn.found.text === spokenText && speech);
  }

  async #ask(speaker, turn) {
    this.conversation.pending = turn;
    this.transcript.changed();
    const answer = ask(turn, speaker, this.signal);
    const card = $(".question");
    if (!turn.found.suggestions.length) {
      this.transcript.translateBack(turn).then(() => showBack(card, turn, speaker.messages), () => {});
    }
    return answer.finally(() => this.signal.aborted || clearStatus());
  }
}
