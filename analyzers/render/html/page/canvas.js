/* exported GUTTER, AXIS_HEIGHT, colour, redrawAll, Drawing, drawTimeAxis, writeWithin, firstWhere, fillStretch */

const GUTTER = 124; // for the names of lanes, and the scale of lengths
const AXIS_HEIGHT = 22;

/** @type {Map<string, string>} */
const colours = new Map();
/** @type {Drawing[]} */
const drawings = [];

/** The style sheet's colour of this name. @param {string} name */
function colour(name) {
  const value = colours.get(name) ?? getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
  colours.set(name, value);
  return value;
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
    if (this.element.clientWidth === this.width || this.element.clientWidth <= GUTTER) return;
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
    pen.font = `12px ${getComputedStyle(document.body).fontFamily}`;
    pen.textBaseline = "middle";
    this.paint(pen, this.width);
    pen.restore();
  }

  /** @param {(x: number, y: number) => string} textAt */
  showTips(textAt) {
    const tip = el("div", "tip");
    this.canvas.addEventListener("pointerleave", () => tip.remove());
    this.canvas.addEventListener("pointermove", (event) => {
      tip.textContent = event.buttons ? "" : textAt(event.offsetX, event.offsetY);
      if (!tip.textContent) return tip.remove();
      this.element.append(tip);
      tip.style.left = "0";
      tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 24)}px`;
      tip.style.top = `${event.clientY + 16}px`;
    });
  }
}

/** Seconds on the trace's clock, with grid lines from the top down to `y`. @param {Pen} pen @param {Scale} x @param {number} y */
function drawTimeAxis(pen, x, y) {
  const [left, right] = x.range();
  const ticks = x.ticks(Math.max(2, (right - left) / 120));
  const digits = Math.min(9, Math.max(0, 9 - Math.floor(Math.log10(ticks[1] - ticks[0] || 1) + 1e-6)));
  pen.textAlign = "center";
  for (const tick of ticks) {
    const text = `${(tick / 1e9).toFixed(digits)} s`;
    pen.fillStyle = colour("line");
    pen.fillRect(Math.round(x(tick)), 0, 1, y + 4);
    pen.fillStyle = colour("soft");
    if (x(tick) + pen.measureText(text).width / 2 < right) pen.fillText(text, x(tick), y + 14);
  }
  pen.textAlign = "left";
}

/** @param {Pen} pen @param {string} text @param {number} x @param {number} y @param {number} room */
function writeWithin(pen, text, x, y, room) {
  const width = pen.measureText(text).width;
  const kept = Math.floor((text.length * room) / width) - 2;
  if (width <= room) pen.fillText(text, x, y);
  else if (kept >= 5) pen.fillText(`${text.slice(0, kept)}…`, x, y, room);
}

/**
 * A labelled box from `start` to `end`, cut to what is in view.
 * @param {Pen} pen @param {Scale} x @param {number} start @param {number} end
 * @param {{height: number, fill: string, label: string, ink?: string}} look
 */
function fillStretch(pen, x, start, end, { height, fill, label, ink = "ink" }) {
  const [left, right] = x.range();
  const from = Math.max(x(start), left - 4);
  const width = Math.min(x(end), right + 4) - from;
  if (width <= 0) return;
  pen.fillStyle = colour(fill);
  if (width < 12) return pen.fillRect(from, 0, width < 3 ? width : width - 0.5, height);
  pen.beginPath();
  pen.roundRect(from, 0, width - 0.5, height, 3);
  pen.fill();
  pen.fillStyle = colour(ink);
  if (width > 40) writeWithin(pen, label, Math.max(from, left) + 7, height / 2 + 0.5, width - 16);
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
