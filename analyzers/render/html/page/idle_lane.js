/* exported idleLane */

/** The holes between pieces of work, where the page holds every piece. @param {ReturnType<typeof workOf>} work */
function holesIn({ pieces, known }) {
  /** @type {Piece[]} */
  const holes = [];
  let reached = Infinity;
  for (const [i, { start, end }] of pieces.entries()) {
    if (start > reached && start <= (known.at(reached)?.end ?? -Infinity)) holes.push({ start: reached, end: start });
    reached = i === 0 ? end : Math.max(reached, end);
  }
  return holes;
}

/**
 * From afar it shows the share of idle time, and close up each gap. Those that are too short to be listed are pale, and
 * where the page cannot know them the lane is hatched. So a blank always means that the GPU was busy.
 * @param {Device} device @param {Gap[]} gaps @param {Finding[]} findings @param {ReturnType<typeof workOf>} work
 * @returns {Lane}
 */
function idleLane(device, gaps, findings, work) {
  const height = 26;
  const { idle } = device;
  const binAt = (/** @type {number} */ time) => Math.floor((time - idle.start) / idle.length);
  const findingAt = (/** @type {number} */ time, cause = device.causes[device.cause[binAt(time)]]) =>
    findingOfCause(findings, cause, time < (device.phases.warmUpEnd ?? -Infinity));
  const listed = new Pieces(gaps);
  const hasAll = gaps.length >= device.gapCount;
  const known = hasAll ? new Pieces([{ start: device.start, end: device.end }]) : work.known;
  const isUnlisted = (/** @type {Piece} */ { start, end }) =>
    idle.shares[binAt(start)] >= 0 && !listed.at((start + end) / 2);
  const unlisted = new Pieces(hasAll ? [] : holesIn(work).filter(isUnlisted));

  /** Each pixel's column is as high as its share of idle time. @param {Pen} pen @param {Scale} x */
  const drawShares = (pen, x) => {
    for (let pixel = 0, right = x.range()[1]; pixel < right; pixel++) {
      const [from, to] = [x.invert(pixel), x.invert(pixel + 1)];
      const size = height * shareOver(idle, from, to);
      if (size === 0) continue;
      let worst = Math.max(0, binAt(from));
      for (let bin = worst; bin < binAt(to); bin++) if (idle.shares[bin] > idle.shares[worst]) worst = bin;
      pen.fillStyle = colour(findingAt(from, device.causes[device.cause[worst]])?.tint ?? "rest");
      pen.fillRect(pixel, height - size, 1, size);
    }
  };
  /** The parts that other causes have get their own colours, and the label goes where they leave most room. @param {Pen} pen @param {Scale} x @param {Gap} gap */
  const drawGap = (pen, x, gap) => {
    const look = { height, fill: gap.tint, ink: "on-cause" };
    const others = (gap.story?.parts ?? []).filter(([, , cause]) => cause !== gap.finding?.cause);
    const edges = [0, ...others.flatMap(([from, to]) => [from, to]), gap.length].map((time) => gap.start + time);
    let widest = 0;
    for (let i = 2; i < edges.length; i += 2)
      if (edges[i + 1] - edges[i] > edges[widest + 1] - edges[widest]) widest = i;
    fillStretch(pen, x, gap.start, gap.end, look);
    const label = { label: gap.finding?.title ?? "Idle", figure: durationText(gap.length) };
    fillStretch(pen, x, edges[widest], edges[widest + 1], { ...look, ...label });
    for (const [from, to, cause, title] of others) {
      const fill = findingAt(gap.start, cause)?.tint ?? "rest";
      fillStretch(pen, x, gap.start + from, gap.start + to, {
        ...look,
        fill,
        label: title,
        figure: durationText(to - from),
      });
    }
  };
  /** @type {(time: number, slack: number) => Gap | undefined} */
  const gapAt = (time, slack) => gapsIn(gaps, time - slack, time + slack).sort((a, b) => b.length - a.length)[0];
  return {
    key: "gpu",
    name: "GPU idle",
    height,
    draw(pen, x) {
      const [start, end] = x.domain();
      const pixel = (end - start) / x.range()[1];
      // Close up, a bin would smear idle time over work that is drawn right below it.
      if (idle.length > 0 && idle.length < pixel * 8) {
        fillStretch(pen, x, start, end, { height, fill: "well" });
        drawShares(pen, x);
      } else {
        pen.globalAlpha = 0.3;
        if (idle.length > 0) drawShares(pen, x);
        pen.globalAlpha = 1;
        drawKnown(pen, x, known, height);
        pen.globalAlpha = 0.5;
        unlisted.draw(pen, x, (hole) => ({ height, fill: findingAt(hole.start)?.tint ?? "rest" }));
        pen.globalAlpha = 1;
        listed.draw(pen, x, ({ tint }) => ({ height, fill: tint }));
      }
      for (const gap of gapsIn(gaps, start, end)) if (gap.length >= pixel * 2) drawGap(pen, x, gap);
    },
    tipAt(time, slack) {
      const gap = gapAt(time, slack);
      const hole = unlisted.at(time);
      const share = idle.shares[binAt(time)];
      if (hole && (!gap || hole.end - hole.start > slack))
        return `A gap of ${durationText(hole.end - hole.start)}. The page keeps the causes of longer gaps only.`;
      if (gap) return gapText(gap);
      const around = share >= 0 ? `The GPU is idle for ${share / 10}% of these ${durationText(idle.length)}.` : "";
      return known.at(time) ? around : `${around}\nThe page does not hold the short gaps here.`.trim();
    },
    gapAt,
  };
}
