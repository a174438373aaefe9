// All that is known of a conversation. The tab's session storage keeps it through a reload.

const KEY = "dragoman.conversation.1";
const MAX_AWAY_MINUTES = 30;

// crypto.randomUUID needs HTTPS or localhost.
export const newId = () =>
  [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

export class Conversation {
  started = new Date().toISOString();
  // Each has an id, a side, and its speaker, lang, into, text and found. `state` is "unsent", "sent",
  // or "not_taken" if the server refused it. A `withdrawn` one may have only its id and side.
  // One that `isNotice` tells of a withdrawal, and is no part of the dialog.
  turns = [];
  pending = null; // the turn that waits for its speaker to confirm it
  queued = []; // the hands-free turns that wait behind it
  model = null; // the id of the visitor's model, on a server of several
  wasListening = false; // whether hands-free is on, so that the page can say that leaving has stopped it
  boxes = [{}, {}]; // each speaker's role and unsent text, and the `original` that it corrects
  withdrawals = []; // the ids that the server has yet to withdraw
  isCopied = false; // whether the clipboard may hold some of it
  leftAt = null; // when the tab went on to another page

  // Browsers give the storage back to a tab that is reopened or duplicated, maybe for another visitor.
  // So it counts only after a reload, or on a prompt return from another page.
  static restored(wasReloaded) {
    try {
      // An earlier release stored no `leftAt`.
      const { leftAt = Date.now(), ...stored } = JSON.parse(sessionStorage.getItem(KEY));
      const conversation = Object.assign(new Conversation(), stored);
      const hasReturned = leftAt && Date.now() - leftAt < 60_000 * MAX_AWAY_MINUTES;
      return wasReloaded || hasReturned ? conversation : conversation.erased();
    } catch {
      return new Conversation();
    }
  }

  // Gives a new one, with the duties and settings that outlast this one. They hold no text.
  erased() {
    const { withdrawals, isCopied, model, wasListening } = this;
    return Object.assign(new Conversation(), { withdrawals, isCopied, model, wasListening });
  }

  // Stores it, and says whether the browser let it.
  keep() {
    try {
      sessionStorage.setItem(KEY, JSON.stringify(this));
      return true;
    } catch {
      return false;
    }
  }

  get standing() {
    return this.turns.filter((turn) => !turn.withdrawn && !turn.isNotice);
  }

  get isEmpty() {
    return !(this.turns.length || this.pending || this.queued.length || this.boxes.some((box) => box.text));
  }

  // Names it by its start, in local time.
  get name() {
    return `conversation-${new Date(this.started).toLocaleString("sv").replace(/\D/g, "-")}`;
  }

  // Writes it as a dialog of a corpus, with a line for each turn.
  asCorpus() {
    const lines = this.standing.map(({ speaker, lang, text, found }) =>
      JSON.stringify({ speaker, lang, text, translation: found.text ?? undefined }));
    return `{"id": "${this.name}", "turns": [\n${lines.join(",\n")}\n]}\n`;
  }
}
