/* exported el, panel, button, fold, swatch, keyView, tinted, runTag, warningViews, durationText, countText, percentText */

/** Keeps each number on the line of its unit. @param {string} text */
function glued(text) {
  return text.replace(/(\d) (?=(?:[nµm]?s|[kMGT]i?B|B|[MG]Hz|W)\b)/g, "$1\u00a0");
}

/**
 * Text only ever enters the page through here, as text nodes.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} classes @param {...Child} children
 */
function el(tag, classes, ...children) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  // Code may be copied, so its spaces stay as they are.
  for (const child of children)
    if (child) element.append(typeof child === "string" && tag !== "code" ? glued(child) : child);
  return element;
}

/** @param {string} title @param {Child[]} beside @param {...Child} children */
function panel(title, beside, ...children) {
  return el("section", "panel", el("div", "head", el("h2", "", title), ...beside), ...children);
}

/** @param {string} text @param {() => void} action @param {string} [label] */
function button(text, action, label) {
  const element = el("button", "", text);
  element.addEventListener("click", action);
  if (label) element.ariaLabel = element.title = label;
  return element;
}

/** Closed until it is clicked. @param {string} title @param {...Child} children */
function fold(title, ...children) {
  return el("details", "fold", el("summary", "", title), ...children);
}

/** @template {HTMLElement} T @param {T} element @param {string} tint */
function tinted(element, tint) {
  element.style.setProperty("--tint", `var(--${tint})`);
  return element;
}

/** @param {string} tint */
function swatch(tint) {
  return tinted(el("span", `swatch ${tint}`), tint);
}

/** What a picture's colours mean. @param {[tint: string, meaning: string][]} entries */
function keyView(entries) {
  return el("ul", "key", ...entries.map(([tint, meaning]) => el("li", "", swatch(tint), meaning)));
}

/** Says which of several runs something belongs to. @param {string} name */
function runTag(name) {
  return name && el("span", "run-tag", name);
}

/** @param {string[]} warnings */
function warningViews(warnings) {
  return warnings.map((warning) => el("p", "warning", el("b", "", "Warning: "), warning));
}

/** To three digits, as in the text report. @param {number} ns */
function durationText(ns) {
  /** @type {[number, string][]} */
  const units = [
    [1e9, "s"],
    [1e6, "ms"],
    [1e3, "µs"],
  ];
  const [size, unit] = units.find(([least]) => Math.abs(ns) >= least * 0.9995) ?? [1, "ns"];
  const value = ns / size;
  return `${size === 1 || value >= 999.5 ? Math.round(value) : value.toPrecision(3)} ${unit}`;
}

/** @param {number} count */
function countText(count) {
  return count.toLocaleString("en-US");
}

/** @param {number} share */
function percentText(share) {
  return `${(100 * share).toFixed(share >= 0.0995 ? 0 : 1)}%`;
}
