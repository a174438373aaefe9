// Takes a turn from a speaker's words to the transcript. Nothing unconfirmed is spoken or observed.

import { allowAnswer, ask, caption } from "./cards.js";
import { newId } from "./conversation.js";
import { $, ignoreTaps, unless } from "./dom.js";
import { directionNames } from "./messages.js";
import { record } from "./microphone.js";
import { Problem } from "./request.js";
import { clearStatus, say } from "./status.js";
import { lengthOf } from "./text.js";

const COUNTDOWN_SECONDS = 20;
const RETRY_SECONDS = 2;
const RECOGNITION_SECONDS = 240; // for three minutes of speech, on a slow computer

// Tells whether two texts have the same letters and digits, in any case.
const letters = (text) => text?.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
const same = (one, other) => letters(one) === letters(other);

// Keeps of a translation what may be shown, and a draft that its speaker may release. The words of
// any other refused draft go nowhere.
function shown({ text, route, approved, concept, weak, other_language, confirmable, draft, suggestions = [], mismatches = [], problem }) {
  if (problem) console.warn(mismatches.length ? "A translation was refused." : problem);
  const reasons = mismatches.map(({ kind, source }) => ({ kind, source }));
  return { text, route, approved, concept, weak, other_language, draft: confirmable ? draft : undefined, suggestions, mismatches: reasons };
}

export class Turns {
  isBusy = false;
  hasRecording = false; // one that has no transcript yet, and so would not survive a reload
  onAnswered = () => {}; // gets a turn whose questions are over, and whether it stands

  constructor(transcript) {
    const { conversation, session, signal, about, speakers } = transcript;
    Object.assign(this, { transcript, conversation, session, signal, speakers, limits: about.limits, confirms: about.confirms });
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
    const { original } = speaker.box;
    return this.#exclusively(speaker, async () => {
      const turn = this.#turn(speaker, text, await this.#translate(speaker, text, true));
      if (turn.found.other_language && !turn.found.text) {
        return say([speaker], "other_language", { kind: "error", values: directionNames(turn.lang, turn.into, speaker.messages) });
      }
      if (original && original !== text) turn.feedback = { kind: "corrected", original };
      return this.#settle(speaker, turn);
    });
  }

  // Passes on an approved phrase. It takes the place of what was `typed` to find it.
  tapped(speaker, phrase, typed) {
    return this.#exclusively(speaker, async () => {
      if (typed) speaker.take(speaker.input.value.trim());
      const turn = this.#turn(speaker, phrase.source, { ...phrase, route: "concept" });
      ignoreTaps();
      this.transcript.add(turn);
    });
  }

  spoken(speaker, released) {
    return this.#exclusively(speaker, async () => {
      this.transcript.narrator.pause();
      this.hasRecording = true;
      const recording = await record(released, this.limits.audio_seconds, this.signal, (seconds) => {
        if (seconds <= COUNTDOWN_SECONDS) say([speaker], "seconds_left", { kind: "error", values: { seconds } });
        else if (!speaker.talk.matches(".listening")) say([speaker], "listening");
        speaker.talk.classList.add("listening");
      }).finally(() => {
        speaker.talk.classList.remove("listening");
        if (!this.signal.aborted) this.transcript.narrator.resume();
      });
      if (!recording) return say([speaker], "hold");
      const heard = await this.#recognise(speaker, recording.audio);
      if (!heard) return say([speaker], "discarded");
      this.hasRecording = false;
      const turn = this.#turn(speaker, heard.transcript, heard.translation);
      Object.assign(turn, { isSpoken: true, rivals: heard.rivals, isCut: recording.isCut });
      return this.#settle(speaker, turn, heard.speech);
    });
  }

  // Makes a turn of a stream's frames. Its speaker has read the caption, and is asked only where
  // the server waits, or where there is nothing to pass on.
  ofStream(speaker, { text, rivals }, { waits, result }) {
    const turn = this.#turn(speaker, text, result.text ? { ...result, suggestions: [] } : result);
    Object.assign(turn, { isSpoken: true, isHandsFree: true, isSettled: true, rivals });
    const isInDoubt = Boolean(this.#question(turn));
    return Object.assign(turn, { waits: waits || (isInDoubt && !result.text), isSettled: isInDoubt || !waits });
  }

  // Adds a stream's turn to the transcript, or to the turns that wait for their speakers.
  take(turn) {
    if (!turn.waits) {
      if ($(".question")) ignoreTaps(); // it moves
      return this.transcript.add(turn);
    }
    this.conversation.queued.push(turn);
    this.transcript.changed();
    this.resume();
  }

  // Asks about the turn that was waiting when the page was left, or else about the next that waits.
  resume() {
    const { conversation, speakers } = this;
    const turn = !this.isBusy && (conversation.pending ?? conversation.queued.shift());
    $("#queued").replaceChildren(...conversation.queued.map(({ side, text }) => caption(speakers[side], text, "queued")));
    if (turn) this.#exclusively(speakers[turn.side], () => this.#settle(speakers[turn.side], turn), true);
  }

  // Runs one turn at a time. `work` may give the element to focus after it.
  // A turn that `isQueued` comes unasked, and leaves the last one's Undo in place.
  async #exclusively(speaker, work, isQueued) {
    if (this.isBusy) return;
    this.isBusy = true;
    const focused = document.activeElement;
    if (!isQueued) clearStatus();
    const next = await work().catch((error) => this.#report(speaker, error));
    if (this.signal.aborted) return;
    this.isBusy = this.hasRecording = $("#speakers").disabled = false;
    (next ?? focused).focus();
    if (this.conversation.queued.length && !this.conversation.pending) this.resume();
  }

  #report(speaker, error, buttons) {
    if (this.signal.aborted) return;
    if (!(error instanceof Problem)) console.error(error);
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

  // Names what the speaker has yet to be asked about a turn, if anything.
  #question({ rivals, found, isSpoken, isSettled }) {
    if (rivals?.length) return "which_heard";
    if (found.text && found.other_language) return "is_other_language";
    if (found.suggestions.length) return "which";
    if (found.draft) return "is_doubted";
    if (found.text && found.weak && this.confirms) return "is_meant";
    return isSpoken && !isSettled ? "is_right" : null;
  }

  // Asks the speaker where there is doubt, and acts on the answers.
  async #settle(speaker, turn, speech) {
    $("#speakers").disabled = true;
    if (!turn.isSpoken) speaker.take(turn.text); // only now, so that an error loses no typing
    const spokenText = turn.found.text;
    let answer, question;
    while ((question = this.#question(turn))) {
      answer = await this.#ask(speaker, turn, question);
      if (["accept", "release", "edit", "discard"].includes(answer)) break;
      try {
        await this.#choose(speaker, turn, answer);
      } catch (error) {
        if (this.signal.aborted) throw error;
        this.#report(speaker, error);
      }
    }
    this.conversation.pending = null;
    this.transcript.changed();
    if (answer === "edit" || answer === "discard") this.onAnswered(turn, false);
    const edit = () => speaker.edit(turn.text, turn.feedback?.original ?? turn.text);
    if (answer === "edit") {
      edit();
      return speaker.input;
    }
    if (answer === "discard") {
      const undo = () => {
        clearStatus();
        edit();
      };
      return say([speaker], "discarded", { buttons: { undo } });
    }
    // A speaker who was asked has confirmed their words, but MT's only by reading them translated back.
    const isRead = ["accept", "release"].includes(answer) && turn.back && !turn.found.other_language;
    if (answer && (isRead || !turn.found.text || turn.found.route === "concept")) turn.feedback ??= { kind: "confirmed" };
    if (answer === "release") turn.found = { ...shown({ text: turn.found.draft, route: "mt" }), isReleased: true };
    this.onAnswered(turn, true);
    this.transcript.add(turn, turn.found.text === spokenText && speech);
  }

  // Changes a turn as its speaker has chosen: another transcript, a suggestion, or their own words.
  async #choose(speaker, turn, answer) {
    if (answer.heard) {
      const found = answer.heard === turn.text ? turn.found : shown(await this.#translate(speaker, answer.heard, true));
      if (answer.heard !== turn.text) turn.feedback = { kind: "corrected", original: turn.text };
      Object.assign(turn, { text: answer.heard, found, rivals: [], isSettled: true });
    } else if (answer === "as_heard") {
      Object.assign(turn, { found: { ...turn.found, suggestions: [] }, isSettled: true });
    } else if (answer === "reject") {
      // MT may have given what a suggestion says, so it is asked again, without those.
      const { route, text, suggestions } = turn.found;
      const isDeclined = route === "concept" || suggestions.some((each) => same(each.text, text ?? turn.found.draft));
      const found = isDeclined ? shown(await this.#translate(speaker, turn.text, false)) : turn.found;
      turn.found = { ...found, suggestions: [] };
    } else {
      // Whoever picks another concept means its wording, and not what was typed or heard.
      const isOther = answer.concept !== turn.found.concept;
      if (isOther) turn.feedback = { kind: "chose", original: turn.text };
      Object.assign(turn, { text: isOther ? answer.source : turn.text, found: shown({ ...answer, route: "concept" }), isSettled: true });
    }
    delete turn.back;
  }

  async #ask(speaker, turn, question) {
    this.conversation.pending = turn;
    this.transcript.changed();
    const answer = ask(turn, speaker, question, this.signal);
    const card = $(".question");
    const translateBack = () => this.transcript.translateBack(turn).then(
      () => allowAnswer(card, turn, speaker.messages),
      () => card.isConnected && setTimeout(translateBack, 1000 * RETRY_SECONDS));
    if (!question.startsWith("which")) translateBack();
    return answer.finally(() => this.signal.aborted || clearStatus());
  }
}
