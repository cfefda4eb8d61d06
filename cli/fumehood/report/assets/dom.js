// Builds the page from elements and text nodes. No string is ever parsed as markup.

const byId = (id) => document.getElementById(id);

// Control characters, and the marks that reorder text or hide in it, are spelt out.
const ACTIVE = /[\0-\x08\x0b\x0e-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]/gu;
const inert = (text) => text.replace(ACTIVE, (mark) => `\\u{${mark.codePointAt(0).toString(16)}}`);

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node) element.append(child);
    else if (child !== null && child !== undefined && child !== false) element.append(inert(String(child)));
  }
  return element;
}

// el("td.number.quiet", "12")
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  return fill(element, children);
}

function button(selector, action, ...children) {
  return Object.assign(el(`button${selector}`, children), { type: "button", onclick: action });
}

const TONES = { ok: "good", pass: "good", review: "warn", error: "bad", fail: "bad", skipped: "plain" };
const toneOf = (word) => (Object.hasOwn(TONES, word) ? TONES[word] : "accent");
const badge = (word, tone = toneOf(word)) => el(`span.badge.${tone}`, word);

// A track with a bar over part of it. Both ends are shares of the track.
function meter(tone, length, start = 0) {
  const bar = el(`span.${tone}`);
  Object.assign(bar.style, { left: `${start * 100}%`, width: `${length * 100}%`, minWidth: length ? "2px" : 0 });
  return el("span.meter", bar);
}

function grid(headings, rows) {
  return el("div.scrolls", el("table", el("thead", el("tr", headings.map((text) => el("th", text)))), el("tbody", rows)));
}

const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (share) => (share === null ? "–" : `${(share < 1 ? Math.min(share * 100, 99.9) : 100).toFixed(1)}%`);
const moment = (text) => new Date(text).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

function dollars(amount) {
  if (amount > 0 && amount < 0.00005) return "<$0.0001";
  const digits = amount === 0 || amount >= 1 ? 2 : 4;
  return `$${amount.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits })}`;
}

function duration(seconds) {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  return seconds < 120 ? `${Number(seconds.toFixed(1))} s` : `${Math.round(seconds / 60)} min`;
}

function fileSize(bytes) {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${Number((bytes / 1000 ** power).toFixed(1))} ${["B", "kB", "MB", "GB"][power]}`;
}

function shown(value) {
  if (value === null || value === undefined || value === "") return el("i.quiet", "nothing");
  return el("bdi", typeof value === "object" ? JSON.stringify(value) : String(value));
}
