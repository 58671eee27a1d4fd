/* exported Timeline */

const LANE_SPACE = 8;
const MOST_STANDING_THREADS = 4;

/** The threads that the GPU waited for longest, with those that it waited through. @param {Gap[]} gaps */
function threadsThatMatter(gaps) {
  /** @type {Map<string, {name: string, time: number, launches: boolean}>} */
  const threads = new Map();
  let total = 0;
  for (const gap of gaps) {
    total += gap.story ? gap.length : 0;
    for (const { key, name, role } of gap.story?.threads ?? []) {
      if (role !== "bystander")
        threads.set(key, { name, time: (threads.get(key)?.time ?? 0) + gap.length, launches: role === "launcher" });
    }
  }
  const ranked = [...threads].filter(([, { time }]) => time * 20 >= total).sort(([, a], [, b]) => b.time - a.time);
  const kept = ranked.slice(0, MOST_STANDING_THREADS).sort(([, a], [, b]) => Number(b.launches) - Number(a.launches));
  return new Map(kept.map(([key, { name }]) => [key, name]));
}

/** @param {Pen} pen @param {number[]} from @param {number[]} to */
function drawArrow(pen, [x0, y0], [x1, y1]) {
  const bulge = Math.max(x0, x1) + 26;
  pen.strokeStyle = pen.fillStyle = colour("ink");
  pen.lineWidth = 1.5;
  pen.beginPath();
  pen.moveTo(x0, y0);
  pen.bezierCurveTo(bulge, y0, bulge, y1, x1 + 7, y1);
  pen.stroke();
  pen.beginPath();
  pen.arc(x0, y0, 2.5, 0, 2 * Math.PI);
  pen.moveTo(x1, y1);
  pen.lineTo(x1 + 8, y1 - 4);
  pen.lineTo(x1 + 8, y1 + 4);
  pen.fill();
}

// One device's lanes, which zoom and pan, and the threads that it waited for.
class Timeline {
  /** @param {Device} device @param {Gap[]} gaps @param {(view: number[]) => void} onView @param {(gap: Gap) => void} onSelect */
  constructor(device, gaps, onView, onSelect) {
    this.gaps = gaps;
    this.onSelect = onSelect;
    /** @type {Gap | undefined} */
    this.selected = undefined;
    this.told = gaps.filter((gap) => gap.story);
    this.threads = threadsThatMatter(this.told);
    this.deviceLanes = [idleLane(device, gaps), ...workLanes(device)];
    this.lanes = this.lanesFor(undefined);
    this.whole = d3.scaleLinear().domain([device.start, device.end]);
    this.x = this.whole.copy();
    this.drawing = new Drawing(
      "Timeline. N and P go to the next and previous gap, plus and minus zoom, the arrows pan, and 0 shows all.",
      () => this.topOf(this.lanes.length) + AXIS_HEIGHT,
      (pen, width) => this.paint(pen, width),
    );
    const canvas = this.drawing.canvas;
    canvas.role = "application";
    canvas.tabIndex = 0;
    this.drawing.element.classList.add("lanes");
    this.drawing.showTips((x, y) => this.tipAt(x, y));
    canvas.addEventListener("keydown", (event) => this.onKey(event));
    canvas.addEventListener("click", (event) => this.select(this.gapAt(event.offsetX)));
    // The wheel scrolls the page, until the timeline has the focus.
    canvas.addEventListener(
      "wheel",
      (event) => {
        if (!event.ctrlKey && document.activeElement !== canvas) event.stopImmediatePropagation();
      },
      { passive: true },
    );
    canvas.addEventListener("pointerdown", () => canvas.focus({ preventScroll: true }));

    this.selection = d3.select(/** @type {Element} */ (canvas));
    this.zoom = d3
      .zoom()
      .clickDistance(4)
      .scaleExtent([1, Math.max(1, (device.end - device.start) / 200)])
      .on("zoom", () => {
        this.x = d3.zoomTransform(canvas).rescaleX(this.whole);
        onView(this.x.domain());
        this.drawing.draw();
      });
    this.selection.call(this.zoom);
    this.drawing.onResize = () => {
      /** @type {[[number, number], [number, number]]} */
      const extent = [
        [GUTTER, 0],
        [this.drawing.width, 1],
      ];
      this.whole.range([GUTTER, this.drawing.width]);
      this.zoom.extent(extent).translateExtent(extent);
      this.show(this.x.domain());
    };
  }

  /** @param {Gap | undefined} selected */
  lanesFor(selected) {
    const threads = new Map(this.threads);
    for (const { key, name } of selected?.story?.threads ?? []) threads.set(key, name);
    return [...this.deviceLanes, ...[...threads].map(([key, name]) => threadLane(key, name, this.told, selected))];
  }

  /** @param {number} index */
  topOf(index) {
    return this.lanes.slice(0, index).reduce((top, lane) => top + lane.height + LANE_SPACE, LANE_SPACE / 2);
  }

  /** @param {number[]} view from one time to another, as far as the run allows */
  show([from, to]) {
    const [start, end] = this.whole.domain();
    const length = Math.min(end - start, Math.max(200, to - from));
    const first = Math.max(start, Math.min((from + to - length) / 2, end - length));
    this.x.domain([first, first + length]);
    if (this.drawing.width === 0) return;
    const scale = (end - start) / length;
    this.selection.call(
      this.zoom.transform,
      d3.zoomIdentity.translate(GUTTER - scale * this.whole(first), 0).scale(scale),
    );
  }

  /** @param {number} factor @param {number} [shift] in widths of the view */
  move(factor, shift = 0) {
    const [from, to] = this.x.domain();
    const middle = (from + to) / 2 + shift * (to - from);
    this.show([middle - (to - from) / factor / 2, middle + (to - from) / factor / 2]);
  }

  /** @param {Gap | undefined} gap */
  select(gap) {
    if (!gap) return;
    this.selected = gap;
    this.lanes = this.lanesFor(gap);
    this.show([gap.start - gap.length * 0.3, gap.end + gap.length * 0.3]);
    this.onSelect(gap);
  }

  /** To the next or previous stall of the selected finding. @param {1 | -1} direction */
  step(direction) {
    const from = this.selected;
    const stalls = from ? stallsOf(this.gaps, from.finding) : this.gaps;
    const order = direction > 0 ? stalls : [...stalls].reverse();
    this.select(order.find((gap) => !from || (gap.start - from.start) * direction > 0) ?? order[0]);
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      n: () => this.step(1),
      p: () => this.step(-1),
      "+": () => this.move(2),
      "=": () => this.move(2),
      "-": () => this.move(0.5),
      arrowleft: () => this.move(1, -0.2),
      arrowright: () => this.move(1, 0.2),
      0: () => this.show(this.whole.domain()),
      enter: () => this.select(this.longestIn(this.x.domain())),
    };
    const action = actions[event.key.toLowerCase()];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  /** @param {number[]} view @returns {Gap | undefined} */
  longestIn([from, to]) {
    return gapsIn(this.gaps, from, to).sort((a, b) => b.length - a.length)[0];
  }

  /** @param {number} x */
  gapAt(x) {
    return x < GUTTER ? undefined : this.longestIn([this.x.invert(x - 3), this.x.invert(x + 3)]);
  }

  /** @param {number} x @param {number} y */
  tipAt(x, y) {
    const lane = this.lanes.find((_, i) => y < this.topOf(i + 1) - LANE_SPACE / 2);
    if (!lane || x < GUTTER) return lane?.name ?? "";
    const gap = lane.key === "gpu" && this.gapAt(x);
    return gap ? gapText(gap) : lane.tipAt(this.x.invert(x));
  }

  /** @param {Pen} pen @param {number} width */
  paint(pen, width) {
    const floor = this.topOf(this.lanes.length);
    drawTimeAxis(pen, this.x, floor);
    this.lanes.forEach((lane, i) => {
      const middle = this.topOf(i) + lane.height / 2;
      pen.fillStyle = colour("ink");
      writeWithin(pen, lane.name, 0, middle - (lane.note ? 6 : 0), GUTTER - 8);
      pen.fillStyle = colour("soft");
      if (lane.note) pen.fillText(lane.note, 0, middle + 8);
    });
    pen.beginPath();
    pen.rect(GUTTER, 0, width, floor);
    pen.clip();
    if (this.selected) {
      pen.globalAlpha = 0.1;
      fillStretch(pen, this.x, this.selected.start, this.selected.end, {
        height: floor,
        fill: this.selected.tint,
        label: "",
      });
      pen.globalAlpha = 1;
    }
    this.lanes.forEach((lane, i) => {
      pen.save();
      pen.translate(0, this.topOf(i));
      lane.draw(pen, this.x);
      pen.restore();
    });
    if (this.selected) this.paintHandoffs(pen, this.selected);
  }

  /** @param {Pen} pen @param {Gap} gap */
  paintHandoffs(pen, gap) {
    if (!gap.story || this.x(gap.end) - this.x(gap.start) < 12) return;
    /** @type {[string, number][]} */
    const stops = [...gap.story.handoffs, ["gpu", gap.length]];
    const points = stops.flatMap(([key, time]) => {
      const i = this.lanes.findIndex((lane) => lane.key === key);
      return i < 0 ? [] : [[this.x(gap.start + time), this.topOf(i) + this.lanes[i].height / 2]];
    });
    for (let i = 1; i < points.length; i++) {
      const [[x0, y0], [x1, y1]] = [points[i - 1], points[i]];
      const apart = 5 * Math.sign(y1 - y0);
      drawArrow(pen, [x0, y0 + apart], [x1, y1 - apart]);
    }
  }
}
