// Builds elements. Text only ever goes in as text nodes.

import { Problem } from "./request.js";

const SECOND_TAP_MS = 700;

let tapTimer;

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

// Turns taps away for a moment, since a tap that is under way was meant for what was there before.
export function ignoreTaps() {
  document.body.classList.add("changing");
  clearTimeout(tapTimer);
  tapTimer = setTimeout(() => document.body.classList.remove("changing"), SECOND_TAP_MS);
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
