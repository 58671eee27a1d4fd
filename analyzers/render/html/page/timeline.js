/* exported Timeline */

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

// One device's lanes, and those of the threads that it waited for.
class Timeline extends LaneChart {
  /** @param {Device} device @param {Gap[]} gaps @param {Finding[]} findings @param {(gap: Gap) => void} onPick */
  constructor(device, gaps, findings, onPick) {
    super("Timeline. N and P go to the next and the previous gap.", device, new PhaseBand(device));
    /** @type {Gap | undefined} */
    this.selected = undefined;
    /** @type {Piece | undefined} */
    this.shaded = undefined;
    this.told = gaps.filter((gap) => gap.story);
    this.threads = threadsThatMatter(this.told);
    const work = workOf(device);
    this.deviceLanes = [idleLane(device, gaps, findings, work), ...workLanes(work)];
    this.setLanes(this.lanesFor(undefined));
    const pick = (/** @type {Gap | undefined} */ gap) => gap && onPick(gap);
    this.keys.Enter = () => {
      const [from, to] = this.x.domain();
      pick(this.deviceLanes[0].gapAt?.((from + to) / 2, (to - from) / 2));
    };
    this.drawing.canvas.addEventListener("click", ({ offsetX, offsetY }) => {
      const lane = this.laneAt(offsetY);
      const gap = lane?.gapAt?.(this.x.invert(offsetX), this.slack());
      // A click on a thread's bar must not throw the view to a gap that is too small to be seen.
      const isVisible = gap !== undefined && gap !== this.selected && gap.length >= this.slack();
      if (lane?.key === "gpu" || isVisible) pick(gap);
    });
  }

  /** @param {Gap | undefined} selected */
  lanesFor(selected) {
    const threads = new Map(this.threads);
    for (const { key, name } of selected?.story?.threads ?? []) threads.set(key, name);
    return [...this.deviceLanes, ...[...threads].map(([key, name]) => threadLane(key, name, this.told, selected))];
  }

  /** @param {Gap} gap @param {Piece} stall the gap, or the burst that it is part of */
  select(gap, stall) {
    this.selected = gap;
    this.shaded = stall;
    this.setLanes(this.lanesFor(gap));
    const margin = (stall.end - stall.start) * 0.3;
    this.show([stall.start - margin, stall.end + margin]);
  }

  /** @param {Pen} pen */
  paint(pen) {
    const { selected, shaded } = this;
    if (selected && shaded) {
      pen.globalAlpha = 0.1;
      fillStretch(pen, this.x, shaded.start, shaded.end, { height: this.floor, fill: selected.tint });
      pen.globalAlpha = 1;
    }
    super.paint(pen);
    if (selected) this.paintHandoffs(pen, selected);
  }

  /** @param {Pen} pen @param {Gap} gap */
  paintHandoffs(pen, gap) {
    if (!gap.story?.after || this.x(gap.end) - this.x(gap.start) < 12) return;
    /** @type {[string, number][]} */
    const stops = [...gap.story.handoffs, ["gpu", gap.length]];
    const points = stops.flatMap(([key, time]) => {
      const row = this.rows.find(({ lane }) => lane.key === key);
      return row ? [[this.x(gap.start + time), row.top + row.lane.height / 2]] : [];
    });
    for (let i = 1; i < points.length; i++) {
      const [[x0, y0], [x1, y1]] = [points[i - 1], points[i]];
      const apart = 5 * Math.sign(y1 - y0);
      drawArrow(pen, [x0, y0 + apart], [x1, y1 - apart]);
    }
  }
}
