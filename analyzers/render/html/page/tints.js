/* exported assignTints, findingOfCause */

const STRONG_TINTS = Array.from({ length: 9 }, (_, i) => `cause-${i}`);
const ROUTINE_TINTS = ["routine", "routine-2", "routine-3"];

/**
 * No two listed findings of a run share a colour, and a cause keeps its colour from run to run where it can. Normal
 * overhead is grey, and the findings that are too small to list share one colour.
 * @param {Run[]} runs
 */
function assignTints(runs) {
  /** @type {Map<string, string>} */
  const usual = new Map();
  for (const { findings } of runs) {
    const taken = new Set();
    const keyOf = (/** @type {Finding} */ { cause, warmUp, normal }) => `${cause} ${warmUp} ${normal}`;
    const give = (/** @type {Finding} */ finding, /** @type {string | undefined} */ tint) => {
      if (!tint || taken.has(tint)) return;
      taken.add((finding.tint = tint));
      if (!usual.has(keyOf(finding))) usual.set(keyOf(finding), tint);
    };
    for (const finding of findings) finding.tint = "rest";
    const listed = findings.filter((finding) => finding.number > 0);
    for (const finding of listed) give(finding, usual.get(keyOf(finding)));
    for (const finding of listed.filter(({ tint }) => tint === "rest")) {
      const free = [...(finding.normal ? ROUTINE_TINTS : []), ...STRONG_TINTS].filter((tint) => !taken.has(tint));
      give(finding, free.find((tint) => ![...usual.values()].includes(tint)) ?? free[0]);
    }
  }
}

/** For what the page knows only by its cause. @param {Finding[]} findings @param {string | undefined} cause @param {boolean} warmUp */
function findingOfCause(findings, cause, warmUp) {
  return findings.find((finding) => finding.cause === cause && finding.warmUp === warmUp);
}
