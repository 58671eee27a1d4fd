/* exported comparisonPage */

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
            el("div", "head", el("h3", "", difference), el("span", "badge", "possible cause")),
            el("p", "", "This may explain:"),
            el("ul", "", ...effects.map((effect) => el("li", "", effect))),
            el("p", "soft", why),
            el("p", "note-box", el("b", "", "To confirm: "), experiment),
          ),
          "accent",
        ),
      ),
    )
  );
}

/** @param {Difference} difference @param {Workload} workload @returns {Child[]} */
function differenceViews({ summary, warnings, parts, unexplained, candidates, findings, gain }, { unit, differences }) {
  return [
    differences.length > 1 && el("h2", "", summary),
    ...warningViews(warnings),
    gain && el("p", `outcome ${gain.tone}`, el("b", "", gain.lead), " ", gain.text),
    tablePanel("Where the difference is", `Mean time per ${unit}`, parts, unexplained && el("p", "soft", unexplained)),
    candidateViews(candidates),
    tablePanel("Findings", `Time lost per ${unit}`, findings),
  ];
}

/** @param {Run[]} runs */
function sideBySide(runs) {
  const lengths = lengthsOf(runs);
  const sides = runs.map((run) => {
    const view = new RunView(run, lengths, run.label);
    return el(
      "div",
      "side",
      el(
        "div",
        "rows",
        view.timeSpent(el("p", "small", `${run.figures} ${run.warmUpText} ${run.headline} ${run.ending}`)),
        view.ranks(),
      ),
      view.panels.element,
      el("div", "rows", ...view.openCards()),
    );
  });
  return [sides.length > 0 && el("h2", "", "Each run as a whole"), el("div", "columns", ...sides)];
}

/** @param {Workload} workload @returns {Child[]} */
function workloadViews(workload) {
  return [
    tablePanel("The runs", `Time per ${workload.unit}`, workload.figures),
    ...workload.differences.flatMap((difference) => differenceViews(difference, workload)),
    workload.rhythms.length > 0 &&
      panel(
        "Do the stalls follow the clock or the steps?",
        [],
        ...workload.rhythms.map((sentence) => el("p", "", sentence)),
      ),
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
  fold.addEventListener("toggle", () => fold.append(el("div", "rows", ...workloadViews(workload))), { once: true });
  return fold;
}

/** @param {Comparison} comparison */
function comparisonPage(comparison) {
  const { workloads } = comparison;
  const renamed = comparison.runs.filter(({ name, label }) => name !== label);
  const programs =
    workloads.length === 1
      ? workloadViews(workloads[0])
      : [
          tablePanel(
            "The programs",
            `Mean time per ${[...new Set(workloads.map(({ unit }) => unit))].join(" or ")}`,
            comparison.overview,
          ),
          ...workloads.map(foldedWorkload),
        ];
  return el(
    "main",
    "rows",
    el("section", "hero", el("h1", "long", comparison.summary)),
    renamed.length > 0 &&
      el("ul", "run-names", ...renamed.map(({ name, label }) => el("li", "", runTag(name), el("code", "", label)))),
    ...warningViews(comparison.warnings),
    ...programs,
    tablePanel("The machines", "", comparison.facts),
    tablePanel("The probes", "", comparison.measurements),
    candidateViews(comparison.candidates),
  );
}
