/** @param {boolean} dark */
function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  redrawAll();
}

function showPage() {
  /** @type {{run?: Run, comparison?: Comparison}} */
  const { run, comparison } = JSON.parse(document.getElementById("data")?.textContent ?? "{}");
  const darkness = matchMedia("(prefers-color-scheme: dark)");
  setTheme(darkness.matches);
  darkness.addEventListener("change", () => setTheme(darkness.matches));
  assignTints(run ? [run] : (comparison?.workloads.flatMap((workload) => workload.runs) ?? []));

  const subject = run ? [run.label, run.source] : (comparison?.labels ?? []);
  document.title = `${subject[0]} · gapscope`;
  const theme = button("Light / dark", () => setTheme(document.documentElement.dataset.theme !== "dark"));
  document.body.append(
    el("header", "", el("span", "brand", "gapscope"), el("span", "", subject.filter(Boolean).join(" · ")), theme),
  );
  if (run) document.body.append(new RunView(run, lengthsOf([run])).page());
  if (comparison) document.body.append(comparisonPage(comparison));
}

showPage();
