// Builds elements. Text only ever goes in as text nodes.

import { Problem } from "./request.js";

export const $ = (selector, within = document) => within.querySelector(selector);

// Copies a template.
export const make = (name) => $(`template#${name}`).content.firstElementChild.cloneNode(true);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function scrollDown() {
  $("#conversation").scrollTop = $("#conversation").scrollHeight;
}

// Settles as `promise` does, or fails as soon as the signal is aborted.
export function unless(signal, promise) {
  return new Promise((resolve, reject) => {
    const abort = () => reject(new Problem("cancelled"));
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
