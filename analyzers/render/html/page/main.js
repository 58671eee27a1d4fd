function showPage() {
  /** @type {{run?: Run, comparison?: Comparison}} */
  const { run, comparison } = JSON.parse(document.getElementById("data")?.textContent ?? "{}");
  for (const runs of run ? [[run]] : (comparison?.workloads.map((workload) => workload.runs) ?? [])) assignTints(runs);

  const subject = run ? [run.label, run.source] : [`A comparison of ${comparison?.runs.length} runs`];
  document.title = `${run?.label ?? comparison?.runs[0]?.label} · gapscope`;
  document.body.append(
    el(
      "header",
      "",
      el("span", "brand", "gapscope"),
      el("span", "subject", subject.filter(Boolean).join(" · ")),
      themeButton(),
    ),
  );
  if (run) document.body.append(new RunView(run, lengthsOf([run])).page());
  if (comparison) document.body.append(comparisonPage(comparison));
}

showPage();
