// One speaker's controls.

import { $, make } from "./dom.js";
import { label, languageName } from "./messages.js";
import { onHold } from "./microphone.js";

const COMPOSING = 229;

export class Speaker {
  direction = null; // what the server can do with their words, once it has said

  // `box` is where the conversation keeps their role and their unsent text.
  constructor(side, lang, messages, about, box) {
    Object.assign(this, { side, lang, messages, box, into: about.languages[lang], form: make("speaker") });
    const { form } = this;
    Object.assign(this, { input: $("textarea", form), talk: $(".talk", form), roles: $("select", form) });
    const names = [...about.roles, messages.text("speaker", { number: side + 1 })];
    this.roles.append(...names.map((name) => new Option(name)));
    this.roles.value = names.includes(box.role) ? box.role : (about.roles[side] ?? names[names.length - 1]);
    this.roles.ariaLabel = messages.text("role");
    const texts = { placeholder: messages.text("type"), ariaLabel: messages.text("type_label") };
    Object.assign(this.input, { lang, value: box.text ?? "", ...texts });
    Object.assign(form, { lang: messages.lang, ariaLabel: languageName(lang) }).dataset.side = side;
    Object.assign($(".language", form), { textContent: languageName(lang), lang });
    label(form, [messages]);
  }

  listen(signal, { onChange, onSend, onTalk }) {
    this.form.oninput = () => {
      Object.assign(this.box, { role: this.roles.value, text: this.input.value });
      if (!this.input.value) delete this.box.original;
      this.fit();
      onChange();
    };
    this.form.onsubmit = (event) => {
      event.preventDefault();
      onSend();
    };
    this.input.onkeydown = (event) => {
      // Enter also ends an input method's composition, which Safari marks only by its key code.
      if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === COMPOSING) return;
      event.preventDefault();
      onSend();
    };
    addEventListener("resize", () => this.fit(), { signal });
    onHold(this.talk, `${this.side + 1}`, signal, onTalk);
  }

  // Makes the box as high as its text, as far as the style sheet lets it.
  fit() {
    const { input } = this;
    const { scrollTop } = $("#conversation"); // which the measuring would move
    input.style.height = "";
    if (input.value) input.style.height = `${input.scrollHeight + input.offsetHeight - input.clientHeight}px`;
    $("#conversation").scrollTop = scrollTop;
  }

  // Takes a text that was sent out of the box, and leaves whatever `edit` has put beneath it since.
  take(text) {
    const typed = this.input.value.trim();
    if (!`${typed}\n`.startsWith(`${text}\n`)) return;
    this.input.value = typed.slice(text.length).trim();
    this.form.oninput();
  }

  // Puts a text into the box, on a line beneath whatever is there. The reviewer may see a
  // correction's `original`, which a box of two texts does not have.
  edit(text, original) {
    const typed = this.input.value.trim();
    const isAlone = !typed || typed === text;
    this.input.value = isAlone ? text : `${typed}\n${text}`;
    this.box.original = isAlone ? original : undefined;
    this.form.oninput();
  }
}
