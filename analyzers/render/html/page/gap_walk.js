/* exported gapsOf, worstGapOf, choiceOf */

/** @param {Finding | undefined} finding @param {Gap} gap */
function isWorstOf(finding, gap) {
  return finding?.worst?.device === gap.device && finding.worst.gapStart === gap.start;
}

/** In order of time. Each finding's worst gap is among them, even if it is too short to be listed. @param {Run} run @returns {Gap[]} */
function gapsOf(run) {
  const stories = new Map(run.stories.map((story) => [story.gap, story]));
  const findings = new Map(run.findings.map((finding) => [finding.index, finding]));
  /** @type {(device: number, start: number, end: number, finding?: Finding, story?: Story) => Gap} */
  const gapOf = (device, start, end, finding, story) => ({
    device,
    start,
    end,
    length: end - start,
    finding,
    tint: finding?.tint ?? "rest",
    story,
  });
  const gaps = run.gaps.map(([device, start, length, index], i) =>
    gapOf(device, start, start + length, findings.get(index), stories.get(i)),
  );
  for (const finding of run.findings) {
    const { worst } = finding;
    if (worst && !gaps.some((gap) => isWorstOf(finding, gap)))
      gaps.push(gapOf(worst.device, worst.gapStart, worst.gapEnd, finding));
  }
  const drawn = new Set(run.devices.filter(({ start, end }) => end > start).map(({ id }) => id));
  return gaps.filter(({ device }) => drawn.has(device)).sort((a, b) => a.start - b.start);
}

/** @param {Gap[]} gaps @param {Finding} finding @returns {Gap | undefined} */
function worstGapOf(gaps, finding) {
  if (finding.worst) return gaps.find((gap) => isWorstOf(finding, gap));
  return gaps.filter((gap) => gap.finding === finding).sort((a, b) => b.length - a.length)[0];
}

/**
 * The gaps to step through from this one: the long ones that its finding's card counts, or else all of the finding's.
 * @param {Gap[]} gaps those of one device @param {Gap} gap @param {Finding | undefined} finding @returns {Choice}
 */
function choiceOf(gaps, gap, finding = gap.finding) {
  const own = gaps.filter((one) => one.finding === finding || isWorstOf(finding, one));
  const long = new Set(own.toSorted((a, b) => b.length - a.length).slice(0, finding?.longGaps));
  const onlyLong = long.size > 1 && long.size < own.length && long.has(gap);
  const walk = onlyLong ? own.filter((one) => long.has(one)) : own;
  const whose = finding ? `of “${finding.title}”` : "of the smallest findings";
  const held = own.length < (finding?.longGaps ?? 0) ? " that this page holds" : "";
  return {
    gap,
    finding,
    walk,
    walkText: `${onlyLong ? "long " : ""}${walk.length === 1 ? "gap" : "gaps"} ${whose}${held}`,
  };
}
