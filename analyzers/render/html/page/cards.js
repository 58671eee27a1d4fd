/* exported findingCard, observationCard */

/**
 * What findings and observations have in common. A closed card still shows its cost and its gain.
 * @param {Card} card @param {string} runName
 * @param {{title: string, cost: Child[], picture: Child[], more: string[], meaning: string, action: Child}} parts
 */
function cardView(card, runName, { title, cost, picture, more, meaning, action }) {
  const view = el(
    "details",
    "card",
    el(
      "summary",
      "head",
      el("h3", "", title),
      runTag(runName),
      el("span", "badge", card.badge),
      el("span", "end", card.gain && el("span", "gain when-closed", card.gain), ...cost),
    ),
    el("p", "", card.summary),
    ...picture,
    card.fix && el("p", "fix", el("b", "", "Fix: "), card.fix),
    fold(
      card.cause === "unknown" ? "The best lead" : "Why gapscope says so",
      el("ul", "", ...[...card.evidence, ...more].map((sentence) => el("li", "", sentence))),
      el("p", "soft", meaning, " To read more, run ", el("code", "", `gapscope explain ${card.cause}`)),
    ),
    (card.gain || action) &&
      el("div", "head", card.gain && el("span", "gain", `Expected gain: ${card.gain}`), el("span", "end", action)),
  );
  view.open = card.open;
  return view;
}

/** @param {Finding} finding @param {string} runName @param {(() => void) | undefined} showGap */
function findingCard(finding, runName, showGap) {
  const { worst, hang, cost } = finding;
  // A report that an older release saved does not say where its worst gaps are.
  const label = hang
    ? "Show it on the timeline"
    : worst
      ? `Show the worst ${worst.gapCount > 1 ? "burst" : "gap"} (${worst.time})`
      : "Show its longest gap";
  const card = cardView(finding, runName, {
    title: finding.number > 0 ? `${finding.number}. ${finding.title}` : finding.title,
    cost: [el("span", "cost", el("b", "", `${cost.time} lost`), " ", el("span", "soft percent", cost.percent))],
    picture: hang ? [hangView(hang)] : [chainView(finding.chain), ...codeViews(finding.code)],
    more: finding.ruledOut.map((reason) => `Ruled out: ${reason}.`),
    meaning: finding.meaning,
    action: showGap ? button(label, showGap) : el("span", "soft small", "This page holds none of its gaps."),
  });
  card.classList.add("finding");
  return tinted(card, finding.tint);
}

/** @param {Observation} observation @param {string} runName */
function observationCard(observation, runName) {
  const card = cardView(observation, runName, {
    title: observation.title,
    cost: [observation.time && el("b", "", observation.time)],
    picture: codeViews(observation.code),
    more: [],
    meaning: "",
    action: null,
  });
  if (observation.cause !== "straggler") return tinted(card, "busy");
  // The evidence is what says why the rank is late.
  card.querySelector(".fix + .fold")?.setAttribute("open", "");
  return tinted(card, "waiting");
}
