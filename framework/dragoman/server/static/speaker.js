// One speaker's controls.

import { $, make } from "./dom.js";
import { label, languageName } from "./messages.js";
import { onHold } from "./microphone.js";

export class Speaker {
  direction = null; // what the server can do with their words, once it has said

  // `box` is where the conversation keeps their role and their unsent text.
  constructor(side, lang, messages, about, box) {
    Object.assign(this, { side, lang, messages, box, into: about.languages[lang], form: make("speaker") });
    const { form } = this;
    Object.assign(this, { input: $("input", form), talk: $(".talk", form), roles: $("select", form) });
    const names = [...about.roles, messages.text("speaker", { number: side + 1 })];
    this.roles.append(...names.map((name) => new Option(name)));
    this.roles.value = names.includes(box.role) ? box.role : (about.roles[side] ?? names[names.length - 1]);
    this.roles.ariaLabel = messages.text("role");
    const texts = { placeholder: messages.text("type"), ariaLabel: messages.text("type_label") };
    Object.assign(this.input, { lang, value: box.text ?? "", ...texts });
    Object.assign(form, { lang: messages.lang, ariaLabel: languageName(lang) }).dataset.side = side;
    $(".language", form).textContent = languageName(lang);
    label(form, [messages]);
  }

  listen(signal, { onChange, onSend, onTalk }) {
    this.form.oninput = () => {
      Object.assign(this.box, { role: this.roles.value, text: this.input.value });
      if (!this.input.value) delete this.box.original;
      onChange();
    };
    this.form.onsubmit = (event) => {
      event.preventDefault();
      onSend();
    };
    // A box of one line would turn a list's line breaks into spaces, and so join its numbers.
    this.input.onpaste = (event) => {
      const text = event.clipboardData.getData("text/plain").trim();
      if (!/[\r\n]/.test(text)) return;
      event.preventDefault();
      this.input.setRangeText(text.replace(/\s*[\r\n]\s*/g, " \u2028"), this.input.selectionStart, this.input.selectionEnd, "end");
      this.form.oninput();
    };
    onHold(this.talk, `${this.side + 1}`, signal, onTalk);
  }

  clear() {
    this.input.value = "";
    this.form.oninput();
  }

  // Puts a text into the box, after whatever is there. The reviewer may see a `correction`'s original.
  edit(text, isCorrection) {
    const typed = this.input.value.trim();
    this.input.value = typed && typed !== text ? `${typed} ${text}` : text;
    if (isCorrection) this.box.original ??= text;
    this.form.oninput();
  }
}
