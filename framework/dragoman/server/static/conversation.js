// All that is known of a conversation. The tab's session storage keeps it until the tab is closed.

const KEY = "dragoman.conversation.1";

// crypto.randomUUID needs HTTPS or localhost.
export const newId = () =>
  [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

export class Conversation {
  started = new Date().toISOString();
  // Each has an id, a side, and its speaker, lang, into, text and found; or only `withdrawn`.
  // `state` is "unsent", "sent", or "not_taken" if the server refused it.
  turns = [];
  pending = null; // the turn that waits for its speaker to confirm it
  boxes = [{}, {}]; // each speaker's role and unsent text, and the `original` that it corrects
  withdrawals = []; // the ids that the server has yet to withdraw

  static restored() {
    try {
      return Object.assign(new Conversation(), JSON.parse(sessionStorage.getItem(KEY)));
    } catch {
      return new Conversation();
    }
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
    return this.turns.filter((turn) => !turn.withdrawn);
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
