// Hands-free: the microphone stays open, and the server finds the turns and their speakers.

import { caption } from "./cards.js";
import { $, scrollDown, unless } from "./dom.js";
import { spans } from "./messages.js";
import { audioContext, capture } from "./microphone.js";
import { Problem } from "./request.js";
import { clearStatus, say } from "./status.js";
import { Stream } from "./stream.js";
import { StreamVoice } from "./stream_voice.js";

export class HandsFree {
  #state = "off"; // or "starting", "on", or "ending" while the server finishes the last turn
  #microphone; // the controller that closes it
  #stream;
  #voice;
  #stoppedBy; // the message of why the page has stopped it
  #unfinished = new Map(); // the latest partial or transcript frame of each turn, by its number
  #waiting = new Map(); // the turns that the server holds, each with its number and its translation

  constructor(turns) {
    const { transcript, conversation, session, signal, speakers, limits } = turns;
    Object.assign(this, { turns, transcript, conversation, session, signal, speakers, limits, narrator: transcript.narrator });
    turns.onAnswered = (turn, stands) => this.#answer(turn, stands);
    signal.addEventListener("abort", () => this.#leave());
    // Nobody would see that the microphone is on.
    document.addEventListener("visibilitychange", () => document.hidden && this.#stop("hands_free_off"), { signal });
    $("#listening").onclick = () => this.dismiss();
    this.#enter("off", conversation.wasListening && "hands_free_off");
    this.#showCaptions();
    conversation.wasListening = false;
  }

  toggle() {
    if (this.#state === "off") this.#run();
    else this.#stop();
  }

  // Puts the words of a turn that is cut off into its speaker's box.
  keepUnfinished() {
    for (const { lang, text } of this.#unfinished.values()) this.#speakerOf(lang).edit(text);
    this.#unfinished.clear();
    this.#showCaptions();
  }

  // Takes away the message of why it stopped.
  dismiss() {
    if (this.#state === "off") this.#enter("off");
  }

  async #run() {
    if ($(".talk.listening")) return;
    this.#voice?.interrupt(); // the last stream's may still be speaking
    this.#stream = this.#voice = this.#stoppedBy = null;
    this.#microphone = new AbortController();
    this.#enter("starting", "hands_free_starting");
    let context, problem;
    try {
      context = audioContext();
      await this.#start(context, this.#microphone.signal);
      if (!(await this.#stream.closed) || this.#state === "on") problem = "hands_free_lost";
    } catch (error) {
      if (!(error instanceof Problem)) console.error(error);
      if (error.key !== "cancelled") problem = ["no_microphone", "busy"].includes(error.key) ? error.key : "hands_free_refused";
    }
    this.#microphone.abort();
    this.#stream?.close();
    this.#voice?.close();
    Promise.resolve(this.#voice?.finished).then(() => context?.close());
    this.#waiting.clear();
    if (this.signal.aborted) return;
    this.keepUnfinished();
    this.conversation.wasListening = false;
    this.transcript.changed();
    this.#enter("off", problem ?? this.#stoppedBy, Boolean(problem));
  }

  async #start(context, signal) {
    const microphone = await capture(context, signal, () => this.#stop("no_microphone"));
    const id = await unless(signal, this.session.liveId());
    const query = { rate: context.sampleRate, observe: false, speakers: this.#roles() };
    const stream = (this.#stream = new Stream(id, query, (frame) => this.#take(frame)));
    await unless(signal, stream.ready);
    this.#voice = new StreamVoice(context, (command) => stream.send(command), this.narrator, this.limits.translated_characters);
    this.narrator.live = this.#voice;
    microphone.onmessage = ({ data: samples }) => {
      // The server does not know the echo of a voice that it has not sent.
      const isMuted = this.narrator.isAudible;
      if (isMuted !== $("#listening").matches(".muted")) this.#enter("on", isMuted ? "hands_free_muted" : "hands_free_on");
      stream.send(isMuted ? samples.fill(0) : samples);
    };
    this.conversation.wasListening = true;
    this.transcript.changed();
    this.#enter("on", "hands_free_on");
  }

  // Closes the microphone, and lets the server finish what was said. `reason` is a message.
  #stop(reason) {
    if (this.#state === "off" || this.#state === "ending") return;
    this.#stoppedBy = reason;
    this.#microphone.abort();
    if (this.#state === "starting") return;
    this.#voice.isOpen = false;
    for (const turn of this.#waiting.keys()) this.#answer(turn, false); // their cards stay
    this.#stream.end();
    this.#enter("ending", "hands_free_ending");
  }

  // Stops at once, as the page or the conversation is left.
  #leave() {
    this.#microphone?.abort();
    this.#stream?.close();
  }

  // Lists who speaks which language. A name that the list cannot hold is left out.
  #roles() {
    const speakers = new Set(this.speakers.map(({ lang }) => this.#speakerOf(lang)));
    return [...speakers].map(({ lang, roles }) => `${lang}:${roles.value}`).filter((each) => /^[^,]{1,49}$/.test(each)).join();
  }

  #speakerOf(lang) {
    return this.speakers.find((speaker) => speaker.lang === lang) ?? this.speakers[0];
  }

  // A "settled" frame needs nothing, since the page has added its turn by then.
  #take(frame) {
    switch (frame.type) {
      case "partial":
      case "transcript":
        return this.#caption(frame);
      case "translation":
        return this.#translated(frame);
      case "speech":
        return this.#voice.announce(frame);
      case "audio":
        return this.#voice.play(frame.pcm);
      case "interrupted":
        return this.#voice.interrupt();
      case "refused":
        return this.#voice.giveUp();
    }
  }

  #caption(frame) {
    if (frame.text) this.#unfinished.set(frame.turn, frame);
    else this.#unfinished.delete(frame.turn);
    this.#showCaptions();
    if (frame.text && $("#status.unheard")) clearStatus();
    if (!frame.unheard || $("#status :is(.cancel, .retry)")) return;
    // The language of what was not understood may be a guess, so both are told.
    say(this.speakers, frame.unheard === "other_language" ? "unheard_unclear" : `unheard_${frame.unheard}`, { kind: "error unheard" });
  }

  #translated({ turn: number, waits, result }) {
    const heard = this.#unfinished.get(number);
    if (!heard) return;
    this.#unfinished.delete(number);
    this.#showCaptions();
    const turn = this.turns.ofStream(this.#speakerOf(heard.lang), heard, { waits, result });
    if (waits) this.#waiting.set(turn, { number, text: result.text ?? result.draft });
    else if (result.text) this.#voice.expect(turn, number);
    if (this.#state !== "on") this.#answer(turn, false);
    this.turns.take(turn);
  }

  // Lets the server speak a turn that it holds, if its translation stands as it was.
  #answer(turn, stands) {
    const held = this.#waiting.get(turn);
    if (!held) return;
    this.#waiting.delete(turn);
    const isConfirmed = stands && turn.found.text === held.text;
    if (isConfirmed) this.#voice.expect(turn, held.number);
    this.#stream.send({ type: isConfirmed ? "confirm" : "discard", turn: held.number });
  }

  #showCaptions() {
    $("#captions").replaceChildren(...[...this.#unfinished.values()].map(({ lang, text }) => caption(this.#speakerOf(lang), text)));
    if (this.#unfinished.size && !$(".question")) scrollDown(); // a question's buttons must stay where they are
  }

  #enter(state, message, isError = false) {
    this.#state = state;
    const readers = this.speakers.map((speaker) => speaker.messages);
    $("#listening").replaceChildren(...(message ? spans(readers, message) : []));
    $("#listening").className = `${state}${isError ? " error" : ""}${message === "hands_free_muted" ? " muted" : ""}`;
    $("#hands-free").setAttribute("aria-pressed", state === "starting" || state === "on");
    $("#hint").hidden = state !== "off";
    $("#hands-free").disabled = state === "ending";
    for (const { talk, roles } of this.speakers) talk.disabled = roles.disabled = state !== "off";
  }
}
