/* exported PhaseBand */

const PHASE_HEIGHT = 18;

// Marks the warm-up and the phases in a plot: a band of names along its top, and a shade behind all but the main one.
class PhaseBand {
  /** @param {Device} device */
  constructor({ start, end, phases: { warmUpEnd, list } }) {
    const [main, ...others] = list;
    this.kinds = [
      ...(warmUpEnd === null
        ? []
        : [{ name: "warm-up", fill: "warm-up", partial: false, stretches: [[start, warmUpEnd]] }]),
      ...others.map((phase, i) => ({ ...phase, fill: `phase-${i % 3}` })),
    ];
    this.marked = this.kinds
      .flatMap(({ name, fill, stretches }) => stretches.map(([from, to]) => ({ name, fill, start: from, end: to })))
      .sort((a, b) => a.start - b.start);
    const name = main?.name ?? "after the warm-up";
    const edges = [start, ...this.marked.flatMap((one) => [one.start, one.end]), end];
    this.between = Array.from({ length: edges.length / 2 }, (_, i) => ({
      name,
      fill: "well",
      start: edges[2 * i],
      end: edges[2 * i + 1],
    }));
    this.height = this.marked.length > 0 ? PHASE_HEIGHT + 4 : 0;
  }

  /** @returns {[string, string][]} */
  key() {
    return this.kinds.map(({ name, fill, partial }) => [fill, partial ? `${name} (only some are marked)` : name]);
  }

  /** @param {number} time */
  nameAt(time) {
    return this.marked.find(({ start, end }) => start <= time && time < end)?.name ?? "";
  }

  /** @param {Pen} pen @param {Scale} x @param {number} floor */
  draw(pen, x, floor) {
    if (this.height === 0) return;
    const [left, right] = x.range();
    pen.save();
    pen.beginPath();
    pen.rect(left, 0, right - left, floor);
    pen.clip();
    pen.globalAlpha = 0.3;
    for (const { start, end, fill } of this.marked) fillStretch(pen, x, start, end, { height: floor, fill });
    pen.globalAlpha = 1;
    for (const { start, end, fill, name } of [...this.between, ...this.marked])
      fillStretch(pen, x, start, end, { height: PHASE_HEIGHT, fill, label: name });
    pen.restore();
  }
}
