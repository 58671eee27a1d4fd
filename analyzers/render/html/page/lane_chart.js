/* exported LaneChart */

const LANE_SPACE = 5;
const NAME_HEIGHT = 17;
const SHORTEST_VIEW = 200;

// Lanes against time, which zoom and pan by mouse, finger and keyboard. Each has its name above it, so that the whole
// width is left for the picture and no name is cut.
class LaneChart {
  /** @param {string} label @param {Piece} span @param {PhaseBand} phases */
  constructor(label, { start, end }, phases) {
    this.phases = phases;
    /** @type {{lane: Lane, notes: string[], indent: number, head: number, top: number}[]} */
    this.rows = [];
    this.floor = 0;
    this.whole = d3.scaleLinear().domain([start, end]);
    this.x = this.whole.copy();
    /** @type {(view: number[]) => void} */
    this.onView = () => {};
    /** @type {Record<string, (() => void) | undefined>} */
    this.keys = {
      "+": () => this.move(2),
      "=": () => this.move(2),
      "-": () => this.move(0.5),
      ArrowLeft: () => this.move(1, -0.2),
      ArrowRight: () => this.move(1, 0.2),
      0: () => this.show(this.whole.domain()),
    };
    this.drawing = new Drawing(
      `${label} Plus and minus zoom, the arrows pan, and 0 shows the whole run.`,
      () => this.floor + AXIS_HEIGHT,
      (pen) => this.paint(pen),
    );
    this.drawing.element.classList.add("lanes");
    this.drawing.showTips(
      (x, y) => this.laneAt(y)?.tipAt(this.x.invert(x), this.slack()) ?? phases.nameAt(this.x.invert(x)),
    );
    this.selection = d3.select(/** @type {Element} */ (this.drawing.canvas));
    this.zoom = d3
      .zoom()
      .filter(() => !d3.event.button) // by default, d3 would also ignore the wheel with Ctrl
      .touchable(false)
      .clickDistance(4)
      .scaleExtent([1, Math.max(1, (end - start) / SHORTEST_VIEW)])
      .on("zoom", () => {
        this.x = d3.zoomTransform(this.drawing.canvas).rescaleX(this.whole);
        this.onView(this.x.domain());
        this.drawing.draw();
      });
    this.listen(this.drawing.canvas);
    this.drawing.onResize = () => this.fit(this.drawing.width);
  }

  /** @param {HTMLCanvasElement} canvas */
  listen(canvas) {
    canvas.role = "application";
    canvas.tabIndex = 0;
    canvas.addEventListener("keydown", (event) => {
      const action = this.keys[event.key];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    });
    // The wheel scrolls the page, until the chart has the focus.
    canvas.addEventListener(
      "wheel",
      (event) => {
        if (!event.ctrlKey && document.activeElement !== canvas) event.stopImmediatePropagation();
      },
      { passive: true },
    );
    canvas.addEventListener("pointerdown", () => canvas.focus({ preventScroll: true }));
    this.selection.call(this.zoom);
    followFingers(canvas, (from, to, factor) => {
      const [start, end] = this.x.domain();
      const length = (end - start) / factor;
      const first = this.x.invert(from) - (length * to) / this.drawing.width;
      this.show([first, first + length]);
    });
  }

  /** @param {number} width */
  fit(width) {
    /** @type {[[number, number], [number, number]]} */
    const extent = [
      [0, 0],
      [width, 1],
    ];
    this.whole.range([0, width]);
    this.zoom.extent(extent).translateExtent(extent);
    this.setLanes(this.rows.map(({ lane }) => lane));
    this.show(this.x.domain());
  }

  /** @param {Lane[]} lanes */
  setLanes(lanes) {
    const pen = /** @type {Pen} */ (this.drawing.canvas.getContext("2d"));
    this.floor = this.phases.height;
    this.rows = lanes.map((lane) => {
      pen.font = fontOf("600");
      const indent = pen.measureText(lane.name).width + 8;
      pen.font = fontOf();
      const notes = lane.note ? wrapped(pen, lane.note, indent, this.drawing.width || Infinity) : [""];
      const head = this.floor;
      const top = head + notes.length * NAME_HEIGHT;
      this.floor = top + lane.height + LANE_SPACE;
      return { lane, notes, indent, head, top };
    });
  }

  zoomButtons() {
    return [
      button("−", () => this.move(0.5), "Zoom out (−)"),
      button("+", () => this.move(2), "Zoom in (+)"),
      button("Whole run", () => this.show(this.whole.domain()), "Whole run (0)"),
    ];
  }

  /** @param {number} y */
  laneAt(y) {
    return this.rows.find(({ lane, top }) => y >= top - 3 && y < top + lane.height + 3)?.lane;
  }

  // The time within which a pointer counts as on something.
  slack() {
    return this.x.invert(3) - this.x.invert(0);
  }

  /** @param {number[]} view from one time to another, as far as the run allows */
  show([from, to]) {
    const [start, end] = this.whole.domain();
    const length = Math.min(end - start, Math.max(SHORTEST_VIEW, to - from));
    const first = Math.max(start, Math.min((from + to - length) / 2, end - length));
    this.x.domain([first, first + length]);
    if (this.drawing.width === 0) return;
    const scale = (end - start) / length;
    this.selection.call(this.zoom.transform, d3.zoomIdentity.translate(-scale * this.whole(first), 0).scale(scale));
  }

  /** @param {number} factor @param {number} [shift] in widths of the view */
  move(factor, shift = 0) {
    const [from, to] = this.x.domain();
    const middle = (from + to) / 2 + shift * (to - from);
    this.show([middle - (to - from) / factor / 2, middle + (to - from) / factor / 2]);
  }

  /** @param {Pen} pen */
  paint(pen) {
    this.phases.draw(pen, this.x, this.floor);
    drawTimeAxis(pen, this.x, this.floor - LANE_SPACE, this.floor);
    for (const { lane, notes, indent, head, top } of this.rows) {
      const middle = head + NAME_HEIGHT / 2;
      pen.font = fontOf("600");
      pen.fillStyle = colour(lane.ink ?? "ink");
      pen.fillText(lane.name, 0, middle, this.drawing.width);
      pen.font = fontOf();
      pen.fillStyle = colour("soft");
      notes.forEach((note, i) => pen.fillText(note, i === 0 ? indent : 0, middle + i * NAME_HEIGHT));
      pen.save();
      pen.translate(0, top);
      lane.draw(pen, this.x);
      pen.restore();
    }
  }
}
