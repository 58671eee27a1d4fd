/* exported el, panel, button, swatch, tinted, warningViews, durationText, countText, tintOf, assignTints, chainView */
/* exported codeViews */

/**
 * Text only ever enters the page through here, as text nodes.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} classes @param {...Child} children
 */
function el(tag, classes, ...children) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  for (const child of children) if (child) element.append(child);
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

/** @template {HTMLElement} T @param {T} element @param {string} tint */
function tinted(element, tint) {
  element.style.setProperty("--tint", `var(--${tint})`);
  return element;
}

/** @param {string} tint */
function swatch(tint) {
  const element = el("span", "swatch");
  element.style.background = `var(--${tint})`;
  return element;
}

/** @param {string[]} warnings */
function warningViews(warnings) {
  return warnings.map((warning) => el("p", "warning", el("b", "", "Warning: "), warning));
}

/** @param {number} ns */
function durationText(ns) {
  /** @type {[number, string][]} */
  const units = [
    [1e9, "s"],
    [1e6, "ms"],
    [1e3, "µs"],
  ];
  const [size, unit] = units.find(([least]) => Math.abs(ns) >= least * 0.9995) ?? [1, "ns"];
  return `${Number((ns / size).toPrecision(3))} ${unit}`;
}

/** @param {number} count */
function countText(count) {
  return count.toLocaleString("en-US");
}

/** A cause has one colour all over the page. @type {Map<string, string>} */
const tints = new Map();

/** Strong colours go to the causes that matter, and greys to the rest. @param {Run[]} runs */
function assignTints(runs) {
  const findings = runs.flatMap((run) => run.findings);
  const strong = new Set(findings.filter((finding) => finding.open).map((finding) => finding.cause));
  [...strong].forEach((cause, i) => tints.set(cause, `cause-${i % 6}`));
  const faint = new Set(findings.map((finding) => finding.cause).filter((cause) => !strong.has(cause)));
  [...faint].forEach((cause, i) => tints.set(cause, i % 2 ? "routine-2" : "routine"));
}

/** @param {string | undefined} cause */
function tintOf(cause) {
  return tints.get(cause ?? "") ?? "routine";
}

/** @param {Hop[]} chain */
function chainView(chain) {
  if (chain.length === 0) return null;
  const hops = [{ thread: "GPU", doing: "idle" }, ...chain].map((hop) =>
    el("li", "", el("span", "hop", el("b", "", hop.thread), hop.doing && el("code", "", hop.doing))),
  );
  const list = el("ol", "chain", ...hops);
  list.ariaLabel = "Who waited for whom";
  return list;
}

/** @param {Code | undefined} code */
function codeViews(code) {
  if (!code) return [];
  const rows = code.lines.map(({ place, text, share }) =>
    el("li", "", el("span", "soft", place), el("code", "", text), el("span", "soft", share)),
  );
  const frames = el("ol", "stack", ...code.stack.map((frame) => el("li", "", frame)));
  return [
    ...(rows.length > 0 ? [el("ul", "source", ...rows)] : []),
    ...(code.stack.length > 0 ? [el("details", "small", el("summary", "soft", "The stack"), frames)] : []),
  ];
}
