/* exported RunView, lengthsOf */

/** The shortest and longest gap, so that runs side by side share a scale. @param {Run[]} runs @returns {[number, number]} */
function lengthsOf(runs) {
  const lengths = runs
    .flatMap((run) => [
      ...run.gaps.map((gap) => gap[2]),
      ...(run.gaps.length > 0 ? [] : run.findings.flatMap(({ worst }) => worst?.ns ?? [])),
    ])
    .sort((a, b) => a - b);
  return [Math.max(1, lengths[0] ?? 1), lengths.at(-1) ?? 1];
}

/** @param {string} heading @param {HTMLElement[]} cards */
function cardGroup(heading, cards) {
  return cards.length > 0 && el("section", "cards", heading && el("h2", "", heading), ...cards);
}

// The parts of one run's page. A comparison sets the same parts of several runs side by side, each under its name.
class RunView {
  /** @param {Run} run @param {[number, number]} lengths @param {string} [name] */
  constructor(run, lengths, name = "") {
    this.run = run;
    this.name = name;
    this.lateLeads = run.observations.some((one) => one.leads && one.cause === "straggler");
    this.gaps = gapsOf(run);
    this.panels = new GapPanels(run, name, this.gaps, lengths);
    this.showFirstGap();
  }

  // The one that was asked for, or else the worst of the finding that leads. A late rank's comes before the others.
  showFirstGap() {
    const { run, gaps, panels, lateLeads } = this;
    const [device, start] = run.gaps[run.wantedGap ?? -1] ?? [];
    const wanted = gaps.find((gap) => gap.device === device && gap.start === start);
    if (wanted) return panels.showGap(wanted);
    const late = run.ranks?.rows.find((row) => row.isLate)?.device ?? undefined;
    const open = run.findings.filter((one) => one.open);
    const finding = lateLeads ? open.find((one) => one.makesLate) : open[0];
    const worst = finding && worstGapOf(gaps, finding);
    if (worst && (!lateLeads || worst.device === late)) panels.showGap(worst, finding);
    else panels.showDevice(late ?? run.devices[0]?.id);
  }

  verdict() {
    const { run } = this;
    const tiles = run.tiles.map(({ label, value, note }) =>
      el("div", "", el("dt", "", label), el("dd", "value", value), el("dd", "note", note)),
    );
    const isGood = run.verdict === "healthy" && !run.observations.some((observation) => observation.leads);
    const headline = run.headline || run.figures;
    return el(
      "section",
      `hero ${isGood ? "healthy" : run.verdict === "hung" ? "hung" : ""}`,
      el(
        "div",
        "",
        run.headline && el("p", "lead", run.figures),
        run.warmUpText && el("p", "", run.warmUpText),
        el("h1", headline.length > 70 ? "long" : "", headline),
        run.ending && el("p", "lead", run.ending),
      ),
      el("dl", "tiles", ...tiles),
    );
  }

  /** @param {...Child} above */
  timeSpent(...above) {
    const { run } = this;
    if (run.devices.length === 0 && above.length === 0) return null;
    const remarks = run.remarks.length > 0 && el("p", "soft small", run.remarks.join(" "));
    return panel("Where the time went", [runTag(this.name)], ...above, ...timeBars(run), remarks);
  }

  /** @param {(finding: Finding) => boolean} test */
  findingCards(test) {
    return this.run.findings.filter(test).map((finding) => {
      const gap = worstGapOf(this.gaps, finding);
      const show =
        gap &&
        (() => {
          this.panels.showGap(gap, finding);
          this.panels.bringIntoView();
        });
      return findingCard(finding, this.name, show);
    });
  }

  /** @param {(observation: Observation) => boolean} test */
  observationCards(test) {
    return this.run.observations.filter(test).map((observation) => observationCard(observation, this.name));
  }

  ranks() {
    const { ranks, devices } = this.run;
    const first = devices.find(({ id }) => id === ranks?.rows[0].device) ?? devices[0];
    return (
      ranks &&
      rankPanel(ranks, first, this.name, (device, time, slack) => {
        this.panels.showMoment(device, time, slack);
        this.panels.bringIntoView();
      })
    );
  }

  // Those that deserve to be read.
  openCards() {
    return [
      ...this.observationCards((one) => one.leads),
      ...this.findingCards((one) => one.open),
      ...this.observationCards((one) => one.open && !one.leads),
    ];
  }

  /** @returns {Child[]} */
  closedCards() {
    const smaller = this.findingCards((one) => !one.open && one.number === 0);
    const all = this.run.steady.smallerCount + (this.run.warmUp?.smallerCount ?? 0);
    const missing = all - this.run.findings.filter((one) => one.number === 0).length;
    const listed = (/** @type {boolean} */ warmUp) =>
      this.findingCards((one) => !one.open && one.number > 0 && one.warmUp === warmUp);
    return [
      cardGroup(
        this.run.findings.some((one) => one.open) ? "Other causes of idle time" : "Causes of idle time",
        listed(false),
      ),
      cardGroup("Idle time during the warm-up", listed(true)),
      smaller.length > 0 &&
        fold(
          `${countText(smaller.length)} smaller finding${smaller.length > 1 ? "s" : ""}`,
          cardGroup("", smaller),
          missing > 0 && el("p", "soft", `The text report lists ${countText(missing)} more with --all.`),
        ),
      cardGroup(
        "Costs other than idle time",
        this.observationCards((one) => !one.open),
      ),
    ];
  }

  page() {
    const { run } = this;
    const isStraggler = (/** @type {Observation} */ one) => one.cause === "straggler";
    const ranks = [...this.observationCards((one) => one.open && isStraggler(one)), this.ranks()];
    const facts = run.machine.map(([name, value]) => el("div", "", el("dt", "", name), el("dd", "", value)));
    return el(
      "main",
      "rows",
      this.verdict(),
      ...warningViews(run.warnings),
      ...this.findingCards((one) => one.open && one.hang !== null),
      ...run.places.map(placesPanel),
      ...(this.lateLeads ? ranks : []),
      this.timeSpent(),
      ...this.observationCards((one) => one.leads && !isStraggler(one)),
      ...this.findingCards((one) => one.open && one.hang === null),
      ...this.observationCards((one) => one.open && !one.leads && !isStraggler(one)),
      ...(this.lateLeads ? [] : ranks),
      this.panels.element,
      flamePanel(run),
      ...this.closedCards(),
      run.missing.length > 0 &&
        panel(
          "To learn more",
          [],
          ...run.missing.flatMap(({ what, command }) => [
            el("p", "", `The trace lacks ${what}. To get that, use:`),
            el("code", "command", command),
          ]),
        ),
      facts.length > 0 && fold("The machine that the trace was taken on", el("dl", "facts", ...facts)),
    );
  }
}
