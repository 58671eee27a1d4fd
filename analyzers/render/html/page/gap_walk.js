/* exported gapsOf, worstGapOf, choiceOf */

const MOST_GAPS_IN_TIME = 100;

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
 * They come in order of time, unless there are too many to see them all.
 * @param {Gap[]} gaps those of one device @param {Gap} gap @param {Finding | undefined} finding @returns {Choice}
 */
function choiceOf(gaps, gap, finding = gap.finding) {
  const own = gaps.filter((one) => one.finding === finding || isWorstOf(finding, one));
  // A longer gap may owe less to this finding than its worst does.
  const rank = (/** @type {Gap} */ one) => (isWorstOf(finding, one) ? Number.MAX_VALUE : one.length);
  const byLength = own.toSorted((a, b) => rank(b) - rank(a));
  const long = byLength.slice(0, finding?.longGaps);
  const chosen = long.length > 1 && long.includes(gap) ? long : byLength;
  const inTime = chosen.length <= MOST_GAPS_IN_TIME;
  const noun = chosen.length === 1 ? "gap" : chosen.length < own.length ? "long gaps" : "gaps";
  const whose = finding ? `due to “${finding.title}”` : "due to the smallest findings";
  return {
    gap,
    finding,
    walk: inTime ? chosen.toSorted((a, b) => a.start - b.start) : chosen,
    walkText: `${noun} ${chosen.length < (finding?.longGaps ?? 0) ? "on this page " : ""}${whose}${inTime ? "" : ", worst first"}`,
  };
}
