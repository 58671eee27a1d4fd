/* exported comparisonPage */

/** A bar to the right for more time, to the left for less. @param {number} size from -1 to 1 */
function swingView(size) {
  const bar = el("div", "");
  bar.style.left = `${50 + 50 * Math.min(0, size)}%`;
  bar.style.width = `${50 * Math.abs(size)}%`;
  return el("td", "", el("div", "swing", bar));
}

/** @param {Table} table */
function tableView({ heads, alignment, rows, leftOut }) {
  if (rows.length === 0) return null;
  const classOf = (/** @type {number} */ i) => (alignment[i] === "r" ? "right" : heads[i] ? "" : "aside");
  const head = el("tr", "", ...heads.map((text, i) => el("th", classOf(i), text)));
  const drawn = rows.some((row) => row.bar !== 0);
  if (drawn) head.lastChild?.before(el("td", ""));
  const body = rows.map(({ cells, tone, bar }) => {
    const row = el("tr", tone, ...cells.map((text, i) => el(i === 0 ? "th" : "td", classOf(i), text)));
    if (drawn) row.lastChild?.before(swingView(bar));
    return row;
  });
  return el(
    "div",
    "scroll",
    el("table", "", el("thead", "", head), el("tbody", "", ...body)),
    leftOut > 0 && el("p", "soft small", `${countText(leftOut)} more rows are in the text and JSON forms.`),
  );
}

/** @param {string} title @param {Table} table @param {...Child} more */
function tablePanel(title, table, ...more) {
  return table.rows.length > 0 && panel(title, [], tableView(table), ...more);
}

/** @param {Candidate[]} candidates */
function candidateViews(candidates) {
  return (
    candidates.length > 0 &&
    el(
      "div",
      "columns",
      ...candidates.map(({ difference, effects, why, experiment }) =>
        tinted(
          el(
            "section",
            "card",
            el("div", "head", el("h3", "", difference), el("span", "badge", "candidate")),
            el("p", "", "May explain:"),
            el("ul", "", ...effects.map((effect) => el("li", "", effect))),
            el("p", "soft", why),
            el("p", "fix", el("b", "", "To confirm: "), experiment),
          ),
          "accent",
        ),
      ),
    )
  );
}

/** @param {Difference} difference @param {boolean} alone @returns {Child[]} */
function differenceViews(difference, alone) {
  return [
    !alone && el("h2", "", difference.summary),
    ...warningViews(difference.warnings),
    tablePanel(
      "Where the difference is",
      difference.parts,
      difference.unexplained && el("p", "soft", difference.unexplained),
    ),
    candidateViews(difference.candidates),
    tablePanel("Findings", difference.findings, difference.gain && el("p", "fix", difference.gain)),
  ];
}

/** @param {Run[]} runs */
function sideBySide(runs) {
  const lengths = lengthsOf(runs);
  const rows = [];
  for (let first = 0; first < runs.length; first += 2) {
    const views = runs.slice(first, first + 2).map((run) => new RunView(run, lengths));
    rows.push(
      el(
        "div",
        "columns",
        ...views.map((view) =>
          el(
            "div",
            "side",
            view.timeSpent(view.run.label, el("p", "soft small", `${view.run.figures} ${view.run.headline}`)),
            view.pictures,
            el("div", "stack", ...view.cards(true)),
          ),
        ),
      ),
    );
  }
  return rows;
}

/** @param {Workload} workload @returns {Child[]} */
function workloadViews(workload) {
  return [
    tablePanel("The runs", workload.figures),
    ...workload.differences.flatMap((difference) => differenceViews(difference, workload.differences.length === 1)),
    workload.rhythms.length > 0 &&
      panel("Clock or data?", [], ...workload.rhythms.map((sentence) => el("p", "", sentence))),
    ...sideBySide(workload.runs),
  ];
}

/** One of many programs; it is drawn when it is first opened. @param {Workload} workload */
function foldedWorkload(workload) {
  const fold = el(
    "details",
    "workload",
    el("summary", "", el("b", "", workload.name), el("span", workload.eventful ? "" : "soft", workload.summary)),
  );
  fold.addEventListener("toggle", () => fold.append(el("div", "stack", ...workloadViews(workload))), { once: true });
  return fold;
}

/** @param {Comparison} comparison */
function comparisonPage(comparison) {
  const { workloads } = comparison;
  const programs =
    workloads.length === 1
      ? workloadViews(workloads[0])
      : [tablePanel("The programs", comparison.overview), ...workloads.map(foldedWorkload)];
  return el(
    "main",
    "stack",
    el("section", "hero", el("h1", "long", comparison.summary)),
    ...warningViews(comparison.warnings),
    ...programs,
    tablePanel("The machines", comparison.facts),
    tablePanel("The probes", comparison.measurements),
    candidateViews(comparison.candidates),
  );
}
