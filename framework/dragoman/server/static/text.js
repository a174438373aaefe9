// Cuts and compares texts, word by word.

const MAX_COMPARED = 400; // words
const MAX_QUOTED = 200; // characters

const segments = (text, granularity) => [...new Intl.Segmenter([], { granularity }).segment(text)];

// Counts characters as the server does.
export const lengthOf = (text) => [...text].length;

// Cuts a text into parts of about equal length, between words.
export function inParts(text, count) {
  if (count === 1 || !text) return Array(count).fill(text);
  const parts = Array(count).fill("");
  for (const { segment, index } of segments(text, "word")) {
    parts[Math.floor((count * index) / text.length)] += segment;
  }
  return parts;
}

// Cuts a text into parts within a limit, between sentences where it can.
export function withinLimit(text, limit) {
  const parts = [""];
  for (const { segment } of segments(text, "sentence")) {
    const length = lengthOf(segment);
    for (const piece of inParts(segment, length > limit ? Math.ceil((1.2 * length) / limit) : 1)) {
      if (lengthOf(parts[parts.length - 1] + piece) > limit) parts.push("");
      parts.push(parts.pop() + piece);
    }
  }
  return parts;
}

// Gives enough of a text's start to know it by.
export function opening(text) {
  const [first, ...rest] = withinLimit(text, MAX_QUOTED).filter(Boolean);
  return rest.length ? `${first.trim()} …` : text;
}

// Gives each text as {text, differs} pieces. A word differs if it is outside their longest common subsequence.
export function compared(one, other) {
  const pieces = [one, other].map((text) => segments(text, "word"));
  const [a, b] = pieces.map((all) => all.filter((piece) => piece.isWordLike).slice(0, MAX_COMPARED));
  const same = (i, j) => a[i].segment.toLowerCase() === b[j].segment.toLowerCase();
  const longest = Array.from({ length: a.length + 1 }, () => Array(b.length + 1).fill(0));
  for (let i = a.length; i--; ) {
    for (let j = b.length; j--; ) {
      longest[i][j] = same(i, j) ? longest[i + 1][j + 1] + 1 : Math.max(longest[i + 1][j], longest[i][j + 1]);
    }
  }
  const shared = new Set();
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    if (same(i, j)) shared.add(a[i++]).add(b[j++]);
    else if (longest[i + 1][j] >= longest[i][j + 1]) i++;
    else j++;
  }
  return pieces.map((all) => all.map((p) => ({ text: p.segment, differs: p.isWordLike && !shared.has(p) })));
}
