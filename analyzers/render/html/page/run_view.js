/* exported RunView, lengthsOf */

/** The shortest and longest gap, so that runs side by side share a scale. @param {Run[]} runs @returns {[number, number]} */
function lengthsOf(runs) {
  const lengths = runs.flatMap((run) => run.gaps.map((gap) => gap[2])).sort((a, b) => a - b);
  return [Math.max(1, lengths[0] ?? 1), lengths.at(-1) ?? 1];
}

/** @param {Run} run @returns {Gap[]} */
function gapsOf(run) {
  const stories = new Map(run.stories.map((story) => [story.gap, story]));
  return run.gaps.map(([device, start, length, index], i) => {
    const finding = run.findings.at(index);
    return { device, start, length, end: start + length, finding, tint: tintOf(finding?.cause), story: stories.get(i) };
  });
}

/** @param {Gap} gap */
function storyViews(gap) {
  const { story, finding } = gap;
  const launched = story?.launched ?? null;
  const launch =
    launched === null
      ? ""
      : `, queued by ${story?.launchCall} ${durationText(Math.abs(launched))} ${launched < 0 ? "before" : "into"} the gap`;
  const chain = chainView(story?.chain ?? finding?.chain ?? []);
  const note = story
    ? `Between ${story.before} and ${story.after}${launch}.`
    : `The page holds no threads for this gap.${chain ? " This is the finding's usual chain." : ""}`;
  return [
    el("div", "", el("b", "", swatch(gap.tint), gapText(gap)), el("p", "soft small", note)),
    ...(chain ? [tinted(chain, gap.tint)] : []),
    ...codeViews(story?.code),
  ];
}

// The parts of one run's page. A comparison sets the same parts of several runs side by side.
class RunView {
  /** @param {Run} run @param {[number, number]} lengths */
  constructor(run, lengths) {
    this.run = run;
    this.lengths = lengths;
    this.gaps = gapsOf(run);
    this.pictures = el("div", "pictures");
    /** @type {Timeline | undefined} */
    this.timeline = undefined;
    const first =
      run.wantedGap === null ? this.worstGap(run.findings.find((finding) => finding.open)) : this.gaps[run.wantedGap];
    this.showDevice(first?.device ?? run.devices[0]?.id, first);
  }

  /** @param {Finding | undefined} finding @returns {Gap | undefined} */
  worstGap(finding) {
    return this.gaps.filter((gap) => finding && gap.finding === finding).sort((a, b) => b.length - a.length)[0];
  }

  verdict() {
    const { run } = this;
    const tiles = run.tiles.map(({ label, value, note }) =>
      el("div", "", el("dt", "", label), el("dd", "value", value), el("dd", "note", note)),
    );
    const isGood = run.verdict === "healthy" && !run.observations.some((observation) => observation.open);
    return el(
      "section",
      isGood ? "hero healthy" : "hero",
      el("div", "", run.headline && el("p", "lead", run.figures), el("h1", "", run.headline || run.figures)),
      el("dl", "tiles", ...tiles),
    );
  }

  /** @param {string} title @param {...Child} more */
  timeSpent(title, ...more) {
    const { run } = this;
    if (run.devices.length === 0) return null;
    const shares = [
      { title: "Busy", cost: run.busy, tint: "busy" },
      ...run.findings.flatMap(({ title: name, cost, cause }) =>
        cost ? [{ title: name, cost, tint: tintOf(cause) }] : [],
      ),
      ...(run.rest ? [{ ...run.rest, tint: "routine" }] : []),
    ].filter(({ cost }, i) => i < 2 || cost.share >= 0.0005);
    const bar = el(
      "div",
      "bar",
      ...shares.map(({ title: name, cost, tint }) => {
        const part = el("div", "");
        part.title = `${name}: ${cost.time}`;
        part.style.background = `var(--${tint})`;
        part.style.flex = `${cost.share * 1000} 0 0`;
        return part;
      }),
    );
    bar.ariaHidden = "true";
    return panel(
      title,
      [],
      ...more,
      bar,
      el(
        "ul",
        "legend",
        ...shares.map(({ title: name, cost, tint }) =>
          el("li", "", swatch(tint), `${name} `, el("b", "", cost.percent), el("span", "soft", ` ${cost.time}`)),
        ),
      ),
    );
  }

  /** @param {Finding} finding */
  card(finding) {
    const worst = this.worstGap(finding);
    const cost =
      finding.cost &&
      el("span", "end", el("b", "", `${finding.cost.time} lost`), el("span", "soft", finding.cost.percent));
    const show =
      worst &&
      button("Show the worst gap", () => {
        this.showDevice(worst.device, worst);
        this.timeline?.drawing.canvas.focus();
      });
    const card = el(
      "details",
      "card",
      el("summary", "head", el("h3", "", finding.title), el("span", "badge", finding.badge), cost),
      el("p", "", finding.summary),
      chainView(finding.chain),
      ...codeViews(finding.code),
      finding.fix && el("p", "fix", el("b", "", "Fix: "), finding.fix),
      el(
        "details",
        "small",
        el("summary", "soft", finding.cause === "unknown" ? "The best lead" : "The evidence"),
        el(
          "ul",
          "",
          ...finding.evidence.map((sentence) => el("li", "", sentence)),
          ...finding.ruledOut.map((reason) => el("li", "", `Ruled out: ${reason}.`)),
        ),
        el("p", "soft", finding.meaning, " More: ", el("code", "", `gapscope explain ${finding.cause}`)),
      ),
      (finding.gain || show) &&
        el(
          "div",
          "head",
          finding.gain && el("span", "gain", `Expected gain: ${finding.gain}`),
          el("span", "end", show),
        ),
    );
    card.open = finding.open;
    return tinted(card, finding.cost ? tintOf(finding.cause) : "accent");
  }

  /** @param {boolean} open those that deserve to be read, or the rest */
  cards(open) {
    const { findings, observations } = this.run;
    const all = open ? [...observations, ...findings] : [...findings, ...observations];
    return all.filter((finding) => finding.open === open).map((finding) => this.card(finding));
  }

  /** @param {number | undefined} id @param {Gap} [gap] */
  showDevice(id, gap) {
    const device = this.run.devices.find((one) => one.id === id);
    if (!device || device.end <= device.start) return;
    const gaps = this.gaps.filter((one) => one.device === id);
    const plot = new GapPlot(device, gaps, this.lengths, (picked) => timeline.select(picked));
    const story = el("div", "story");
    story.ariaLive = "polite";
    const timeline = new Timeline(
      device,
      gaps,
      (view) => plot.showView(view),
      (picked) => story.replaceChildren(...storyViews(picked)),
    );
    this.timeline = timeline;
    const steps = [
      button("‹ Gap", () => timeline.step(-1), "Previous gap (P)"),
      button("Gap ›", () => timeline.step(1), "Next gap (N)"),
    ];
    for (const step of steps) step.disabled = gaps.length === 0;
    const listed = gaps.length === device.gapCount ? "all" : `the ${countText(gaps.length)} longest of`;
    const about =
      gaps.length > 0 ? `${listed} ${countText(device.gapCount)} gaps` : "no gap is long enough to be listed";
    this.pictures.replaceChildren(
      panel(
        "Gap length over time",
        [
          el("span", "soft small", about, plot.isWindow && "; zoom the timeline out to see more of the run"),
          this.devicePicker(device),
        ],
        gaps.length > 0 && plot.drawing.element,
      ),
      panel(
        "Timeline",
        [
          el("span", "soft small", "click a gap; drag to pan; Ctrl and the wheel zoom"),
          el(
            "span",
            "end",
            ...steps,
            button("−", () => timeline.move(0.5), "Zoom out (−)"),
            button("+", () => timeline.move(2), "Zoom in (+)"),
            button("Whole run", () => timeline.show([device.start, device.end]), "Whole run (0)"),
          ),
        ],
        timeline.drawing.element,
        story,
      ),
    );
    timeline.select(gap);
  }

  /** @param {Device} current */
  devicePicker(current) {
    if (this.run.devices.length < 2) return null;
    const picker = el(
      "select",
      "end",
      ...this.run.devices.map(({ id, name }) => new Option(`GPU ${id} ${name}`, String(id), false, id === current.id)),
    );
    picker.ariaLabel = "GPU";
    picker.addEventListener("change", () => {
      this.showDevice(Number(picker.value));
      this.pictures.querySelector("select")?.focus();
    });
    return picker;
  }

  page() {
    const { run } = this;
    const columns = (/** @type {HTMLElement[]} */ cards) => cards.length > 0 && el("div", "columns", ...cards);
    return el(
      "main",
      "stack",
      this.verdict(),
      ...warningViews(run.warnings),
      this.timeSpent("Where the time went"),
      columns(this.cards(true)),
      run.ranks.length > 0 && panel("The ranks", [], el("div", "small", ...run.ranks.map((line) => el("p", "", line)))),
      this.pictures,
      columns(this.cards(false)),
      run.missing.length > 0 &&
        panel(
          "To learn more, record again",
          [],
          ...run.missing.flatMap(({ what, command }) => [el("p", "", `For ${what}:`), el("code", "command", command)]),
        ),
      run.machine.length > 0 &&
        panel(
          "The machine",
          [],
          el(
            "dl",
            "facts",
            ...run.machine.map(([name, value]) => el("div", "", el("dt", "", name), el("dd", "", value))),
          ),
        ),
    );
  }
}
