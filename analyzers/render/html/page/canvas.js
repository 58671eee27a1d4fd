/* exported AXIS_HEIGHT, colour, fontOf, redrawAll, Drawing, drawTimeAxis, wrapped, fillStretch, hatch, firstWhere */

const AXIS_HEIGHT = 22;

/** @type {Map<string, string>} */
const colours = new Map();
/** @type {Drawing[]} */
const drawings = [];

/** The style sheet's value of this name. @param {string} name */
function colour(name) {
  const value = colours.get(name) ?? getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
  colours.set(name, value);
  return value;
}

/** @param {string} [weight] */
function fontOf(weight = "") {
  return `${weight} 12px ${colour("sans")}`;
}

function redrawAll() {
  colours.clear();
  for (const drawing of drawings) drawing.draw();
}

// A canvas that is as wide as its place, sharp on any screen, and has a tip that follows the pointer.
class Drawing {
  /** @param {string} label @param {() => number} height @param {(pen: Pen, width: number) => void} paint */
  constructor(label, height, paint) {
    this.height = height;
    this.paint = paint;
    this.canvas = el("canvas", "");
    this.canvas.role = "img";
    this.canvas.ariaLabel = label;
    this.canvas.style.height = `${height()}px`;
    this.element = el("div", "drawing", this.canvas);
    this.width = 0;
    this.onResize = () => {};
    new ResizeObserver(() => requestAnimationFrame(() => this.resize())).observe(this.element);
    drawings.push(this);
  }

  resize() {
    if (this.element.clientWidth === this.width || this.element.clientWidth === 0) return;
    this.width = this.element.clientWidth;
    this.onResize();
    this.draw();
  }

  draw() {
    const pen = this.canvas.getContext("2d");
    if (!pen || this.width === 0) return;
    const height = this.height();
    const [columns, rows] = [this.width, height].map((length) => Math.round(length * devicePixelRatio));
    if (this.canvas.width !== columns || this.canvas.height !== rows) {
      this.canvas.width = columns;
      this.canvas.height = rows;
      this.canvas.style.height = `${height}px`;
    }
    pen.clearRect(0, 0, columns, rows);
    pen.save();
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = fontOf();
    pen.textBaseline = "middle";
    this.paint(pen, this.width);
    pen.restore();
  }

  /** A finger, which cannot hover, gets the tip when it taps. @param {(x: number, y: number) => string} textAt */
  showTips(textAt) {
    const tip = el("div", "tip");
    const show = (/** @type {MouseEvent} */ event) => {
      tip.textContent = event.buttons ? "" : glued(textAt(event.offsetX, event.offsetY));
      if (!tip.textContent) return tip.remove();
      this.element.append(tip);
      tip.style.left = "0";
      tip.style.left = `${Math.max(0, Math.min(event.offsetX + 14, this.width - tip.offsetWidth - 1))}px`;
      tip.style.top = `${event.offsetY + 18}px`;
    };
    for (const name of ["pointerleave", "pointerdown"]) this.canvas.addEventListener(name, () => tip.remove());
    this.canvas.addEventListener("mousemove", show);
    this.canvas.addEventListener("mouseleave", () => tip.remove());
  }
}

/** Seconds on the trace's clock, with grid lines from `top` down to `floor`. @param {Pen} pen @param {Scale} x @param {number} top @param {number} floor */
function drawTimeAxis(pen, x, top, floor) {
  const [left, right] = x.range();
  const [start, end] = x.domain();
  const count = Math.max(4, (right - left) / 120);
  const digits = Math.min(9, Math.max(0, 9 - Math.floor(Math.log10(d3.tickStep(start, end, count)) + 1e-6)));
  let free = 0;
  for (const tick of x.ticks(count)) {
    const text = `${(tick / 1e9).toFixed(digits)} s`;
    const half = pen.measureText(text).width / 2;
    const isWritten = x(tick) - half >= free && x(tick) + half <= right;
    pen.fillStyle = colour("line");
    pen.fillRect(Math.round(x(tick)), top, 1, floor - top + (isWritten ? 4 : 0));
    if (!isWritten) continue;
    pen.fillStyle = colour("soft");
    pen.fillText(text, x(tick) - half, floor + 14);
    free = x(tick) + half + 12;
  }
}

/** The text in lines that fit `room`, the first of them after `indent`. @param {Pen} pen @param {string} text @param {number} indent @param {number} room */
function wrapped(pen, text, indent, room) {
  const lines = [""];
  for (const word of glued(text).split(" ")) {
    const longer = `${lines.at(-1)} ${word}`.trimStart();
    if (pen.measureText(longer).width <= room - (lines.length === 1 ? indent : 0)) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

/** A name and a figure, or as much of them as fits. A figure is never cut. @param {Pen} pen @param {string} name @param {string} figure @param {number} room */
function labelWithin(pen, name, figure, room) {
  const fits = (/** @type {string} */ text) => pen.measureText(text).width <= room;
  const whole = [figure ? `${name} · ${figure}` : name, name].find(fits);
  if (whole !== undefined) return whole;
  const kept = firstWhere(name.length, (length) => !fits(`${name.slice(0, length + 1)}…`));
  return kept >= (figure ? 32 : 10) ? `${name.slice(0, kept)}…` : fits(figure) ? figure : "";
}

/**
 * A labelled box from `start` to `end`, cut to what is in view.
 * @param {Pen} pen @param {Scale} x @param {number} start @param {number} end @param {Look} look
 */
function fillStretch(pen, x, start, end, { height, fill, label = "", figure = "", ink = "ink" }) {
  const [left, right] = x.range();
  const from = Math.max(x(start), left - 4);
  const width = Math.min(x(end), right + 4) - from;
  if (width <= 0) return;
  pen.fillStyle = colour(fill);
  if (width < 12) return pen.fillRect(from, 0, width < 3 ? width : width - 0.5, height);
  pen.beginPath();
  pen.roundRect(from, 0, width - 0.5, height, 3);
  pen.fill();
  if (width <= 40 || !label) return;
  pen.fillStyle = colour(ink);
  pen.fillText(labelWithin(pen, label, figure, width - 18), Math.max(from, left) + 7, height / 2 + 0.5);
}

/** The mark for what the page left out, along a whole lane. @param {Pen} pen @param {Scale} x @param {number} height */
function hatch(pen, x, height) {
  pen.strokeStyle = colour("hatch");
  pen.lineWidth = 1;
  pen.beginPath();
  const [left, right] = x.range();
  for (let at = left; at < right + height; at += 7) {
    pen.moveTo(at, 0);
    pen.lineTo(at - height, height);
  }
  pen.stroke();
}

/** The first index below `count` that passes a test which, once true, stays true. @param {number} count @param {(i: number) => boolean} test */
function firstWhere(count, test) {
  let low = 0;
  for (let high = count; low < high;) {
    const middle = (low + high) >> 1;
    if (test(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
