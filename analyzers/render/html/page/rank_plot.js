/* exported rankPanel */

const RANK_HEIGHT = 22;
const LATE_HEIGHT = 5;

/** Each pixel's column is divided among idling, waiting and working. @param {RankRow} row @returns {Lane} */
function rankLane(row) {
  return {
    name: row.label,
    note: row.figures,
    ink: row.isLate ? "bad" : "ink",
    height: RANK_HEIGHT + (row.late.shares.length > 0 || row.isLate ? LATE_HEIGHT + 2 : 0),
    draw(pen, x) {
      fillStretch(pen, x, row.start, row.end, { height: RANK_HEIGHT, fill: "busy" });
      for (let pixel = 0, right = x.range()[1]; pixel < right; pixel++) {
        const [idle, waiting, late] = [row.idle, row.waiting, row.late].map((bins) =>
          shareOver(bins, x.invert(pixel), x.invert(pixel + 1)),
        );
        pen.fillStyle = colour("waiting");
        pen.fillRect(pixel, RANK_HEIGHT, 1, -RANK_HEIGHT * Math.min(1, idle + waiting));
        pen.fillStyle = colour("idle");
        pen.fillRect(pixel, RANK_HEIGHT, 1, -RANK_HEIGHT * idle);
        if (late === 0) continue;
        pen.fillStyle = colour("bad");
        pen.globalAlpha = 0.25 + 0.75 * late;
        pen.fillRect(pixel, RANK_HEIGHT + 2, 1, LATE_HEIGHT);
        pen.globalAlpha = 1;
      }
      if (row.hangsFrom === null) return;
      if (row.isLate) pen.translate(0, RANK_HEIGHT + 2);
      const look = row.isLate ? { height: LATE_HEIGHT, fill: "bad" } : { height: RANK_HEIGHT, fill: "waiting" };
      fillStretch(pen, x, row.hangsFrom, row.end, look);
    },
    tipAt(time, slack) {
      const share = (/** @type {Bins} */ bins) => percentText(shareOver(bins, time - slack, time + slack));
      return `${row.label}, around ${(time / 1e9).toFixed(3)} s\nIdle: ${share(row.idle)}\nWaiting for a late rank: ${share(row.waiting)}`;
    },
  };
}

/**
 * The ranks against time, the late ones first.
 * @param {Ranks} ranks @param {Device} first the device whose phases are marked @param {string} runName
 * @param {(device: number, time: number, slack: number) => void} onPick
 */
function rankPanel(ranks, first, runName, onPick) {
  const { rows } = ranks;
  const chart = new LaneChart(
    rows.map(({ label, figures }) => `${label}: ${figures}.`).join(" "),
    ranks,
    new PhaseBand(first),
  );
  const lanes = rows.map(rankLane);
  chart.setLanes(lanes);
  chart.drawing.canvas.addEventListener("click", ({ offsetX, offsetY }) => {
    const device = rows[lanes.findIndex((lane) => lane === chart.laneAt(offsetY))]?.device ?? null;
    if (device !== null) onPick(device, chart.x.invert(offsetX), chart.slack());
  });
  /** @type {[string, string][]} */
  const waits = [
    ["waiting", "Waiting in a collective for a late rank"],
    ["late", "Other ranks are waiting for this one"],
  ];
  const view = panel(
    `The ${ranks.noun}s over time`,
    [
      runTag(runName),
      el("span", "soft small", "Click a row to open it in the timeline."),
      el("span", "end", ...chart.zoomButtons()),
    ],
    chart.drawing.element,
    keyView([
      ["busy", "Working"],
      ["idle", "Idle"],
      ...(rows.some((row) => row.waiting.shares.length > 0 || row.hangsFrom !== null) ? waits : []),
    ]),
  );
  view.classList.add("ranks");
  return view;
}
