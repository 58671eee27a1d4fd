/* exported GapPlot, gapText */

const SCALE_WIDTH = 52;

/** @param {Gap} gap */
function gapText(gap) {
  return `${gap.finding?.title ?? "A smaller finding"}: a gap of ${durationText(gap.length)} at ${(gap.start / 1e9).toFixed(6)} s`;
}

/** A finding's long gaps, as against its routine short ones. @param {Gap[]} gaps @param {Finding | undefined} finding */
function stallsOf(gaps, finding) {
  const own = gaps.filter((gap) => gap.finding === finding);
  const lengths = own.map((gap) => gap.length).sort((a, b) => b - a);
  // One or two huge gaps must not hide a rhythm of long ones.
  const reference = finding?.rhythmic ? lengths[Math.min(2, lengths.length - 1)] : lengths[0];
  return own.filter((gap) => gap.length * 5 >= reference);
}

/** The distance between stalls that most of the time lies in, which passes over those within a burst. @param {Gap[]} stalls */
function beatOf(stalls) {
  const distances = stalls
    .slice(1)
    .map((gap, i) => gap.start - stalls[i].start)
    .sort((a, b) => b - a);
  let left = distances.reduce((sum, distance) => sum + distance, 0) / 2;
  return distances.find((distance) => (left -= distance) <= 0) ?? Infinity;
}

// Gap length over time, on a logarithmic scale, with the distances between a rhythm's stalls written in.
class GapPlot {
  /**
   * @param {Device} device @param {Gap[]} gaps
   * @param {[number, number]} lengths the least and the most on the scale @param {(gap: Gap) => void} onPick
   */
  constructor(device, gaps, lengths, onPick) {
    this.device = device;
    this.gaps = gaps;
    this.phases = new PhaseBand(device);
    this.x = d3.scaleLinear().domain([device.start, device.end]);
    this.y = d3
      .scaleLog()
      .domain([lengths[0] / 1.6, Math.max(lengths[1] * 1.2, lengths[0] * 10)])
      .clamp(true);
    const rhythmic = [...new Set(gaps.map((gap) => gap.finding))].filter(
      (finding) => finding?.rhythmic && finding.open,
    );
    this.rhythms = rhythmic.slice(0, 2).map((finding) => stallsOf(gaps, finding));
    // Hundreds of stalls would merge into a wall, so the plot of such a run shows a dozen around the timeline's view.
    const beat = Math.min(...this.rhythms.map(beatOf));
    this.isWindow = device.end - device.start > 40 * beat;
    this.reach = this.isWindow ? 12 * beat : Infinity;
    this.mark = el("div", "view-mark");
    this.view = [device.start, device.end];
    this.drawing = new Drawing(
      "The length of each gap over time. The timeline below steps through the gaps by keyboard.",
      () => 176 + this.phases.height,
      (pen, width) => this.paint(pen, width),
    );
    this.drawing.element.append(this.mark);
    this.drawing.showTips((x, y) => {
      const gap = this.gapNear(x, y);
      this.drawing.canvas.style.cursor = gap ? "pointer" : "";
      return gap ? gapText(gap) : this.phases.nameAt(this.x.invert(x));
    });
    this.drawing.canvas.addEventListener("click", (event) => {
      const gap = this.gapNear(event.offsetX, event.offsetY);
      if (gap) onPick(gap);
    });
  }

  /** @param {Gap} gap */
  hasStem(gap) {
    return gap.length >= 1e6 || (Boolean(gap.finding?.open) && gap.length >= this.y.domain()[0] * 100);
  }

  /** The longest gap whose dot or stem is under the pointer. @param {number} x @param {number} y */
  gapNear(x, y) {
    /** @type {Gap | undefined} */
    let found;
    for (const gap of this.gaps) {
      if (Math.abs(this.x(gap.start) - x) > 7 || gap.length <= (found?.length ?? 0)) continue;
      const below = y - this.y(gap.length);
      if (below > -8 && (below < 8 || this.hasStem(gap))) found = gap;
    }
    return found;
  }

  /** Follows the timeline, in few and large steps. @param {number[]} view */
  showView(view) {
    this.view = view;
    const { start, end } = this.device;
    const [from, to] = this.x.domain();
    let length = this.reach;
    while (length < view[1] - view[0]) length *= 4;
    length = Math.min(length, end - start);
    if (Math.abs(to - from - length) <= 1 && view[0] >= from - 1 && view[1] <= to + 1) return this.markView();
    const first = Math.max(start, Math.min((view[0] + view[1] - length) / 2, end - length));
    this.x.domain([first, first + length]);
    this.drawing.draw();
  }

  markView() {
    const [from, to] = this.view.map(this.x);
    const [left, right] = this.x.range();
    this.mark.hidden = to - from > right - left - 1;
    this.mark.style.left = `${from}px`;
    this.mark.style.width = `${to - from}px`;
  }

  /** @param {Pen} pen @param {number} width */
  paint(pen, width) {
    const floor = this.drawing.height() - AXIS_HEIGHT;
    this.x.range([SCALE_WIDTH, width]);
    this.y.range([floor, this.phases.height + 12 + 18 * Math.max(1, this.rhythms.length)]);
    this.markView();
    const [start, end] = this.x.domain();
    const gaps = gapsIn(this.gaps, start, end).filter((gap) => gap.start >= start);
    this.phases.draw(pen, this.x, floor);
    drawTimeAxis(pen, this.x, this.phases.height, floor);
    const [least, most] = this.y.domain();
    pen.textAlign = "right";
    for (let length = 10 ** Math.ceil(Math.log10(least)); length <= most; length *= 10) {
      pen.fillStyle = colour("line");
      pen.fillRect(SCALE_WIDTH, Math.round(this.y(length)), width, 1);
      pen.fillStyle = colour("soft");
      pen.fillText(durationText(length).replace(/\.0+/, ""), SCALE_WIDTH - 8, this.y(length));
    }
    const stems = gaps.filter((gap) => this.hasStem(gap));
    pen.globalAlpha = gaps.length > 500 ? 0.4 : 0.9;
    for (const gap of gaps) {
      pen.fillStyle = colour(gap.tint);
      pen.fillRect(this.x(gap.start) - 1, this.y(gap.length) - 1, 2.5, 2.5);
    }
    const radius = stems.length > width / 8 ? 2 : 4.5;
    for (const gap of stems.length > width
      ? stems.toSorted((a, b) => b.length - a.length).slice(0, width / 8)
      : stems) {
      pen.fillStyle = colour(gap.tint);
      pen.globalAlpha = radius > 2 ? 0.55 : 0.15;
      pen.fillRect(this.x(gap.start) - 0.75, this.y(gap.length), 1.5, floor - this.y(gap.length));
      // A gap that is long enough to be seen at this scale also shows how long it lasts.
      pen.globalAlpha = 1;
      pen.fillRect(this.x(gap.start), this.y(gap.length) - 1, this.x(gap.end) - this.x(gap.start), 2);
      pen.beginPath();
      pen.arc(this.x(gap.start), this.y(gap.length), radius, 0, 2 * Math.PI);
      pen.fill();
    }
    pen.globalAlpha = 1;
    this.rhythms.forEach((stalls, row) =>
      this.paintDistances(
        pen,
        stalls.filter((gap) => gap.start >= start && gap.start <= end),
        this.phases.height + 10 + 18 * row,
      ),
    );
  }

  /** @param {Pen} pen @param {Gap[]} stalls @param {number} y */
  paintDistances(pen, stalls, y) {
    // Gaps that the eye cannot tell apart are one burst.
    const firsts = stalls.filter((gap, i) => i === 0 || this.x(gap.start) - this.x(stalls[i - 1].end) > 10);
    pen.textAlign = "center";
    firsts.forEach((gap, i) => {
      const left = this.x(gap.start);
      pen.fillStyle = colour(gap.tint);
      if (firsts.length < 2) return;
      pen.fillRect(left - 0.5, y - 4, 1, 9);
      if (i + 1 === firsts.length) return;
      const room = this.x(firsts[i + 1].start) - left;
      const text = durationText(firsts[i + 1].start - gap.start);
      const arm = (room - pen.measureText(text).width) / 2 - 4;
      if (arm < 0) return pen.fillRect(left, y, room, 1);
      pen.fillRect(left, y, arm, 1);
      pen.fillRect(left + room - arm, y, arm, 1);
      pen.fillStyle = colour("ink");
      pen.fillText(text, left + room / 2, y + 0.5);
    });
  }
}
