/* exported tablePanel */

/** A bar to the right for more time, to the left for less. @param {number} size from -1 to 1 */
function swingView(size) {
  const bar = el("div", "");
  bar.style.left = `${50 + 50 * Math.min(0, size)}%`;
  bar.style.width = `${50 * Math.abs(size)}%`;
  return el("td", "drawn", el("div", "swing", bar));
}

/** Where the columns do not fit, each row becomes a block, so that nothing is cut or out of sight. @param {HTMLTableElement} table */
function fitted(table) {
  const frame = el("div", "table", table);
  let width = 0;
  const fit = () => {
    if (frame.clientWidth === width) return;
    width = frame.clientWidth;
    frame.classList.remove("stacked");
    frame.classList.toggle("stacked", table.offsetWidth > width + 1);
  };
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(frame);
  return frame;
}

/** @param {Table} table */
function tableView({ heads, alignment, key, rows }) {
  const classOf = (/** @type {number} */ i) =>
    (i === 0 ? "name" : alignment[i] === "r" ? "right" : heads[i] ? "" : "aside") +
    (i === key && i > 0 ? " key-cell" : "");
  const head = el("tr", "", ...heads.map((text, i) => el("th", classOf(i), text)));
  const drawn = rows.some((row) => row.bar !== 0);
  if (drawn) head.lastChild?.before(el("td", "drawn"));
  const body = rows.map(({ cells, tone, bar }) => {
    const views = cells.map((text, i) => {
      const cell = el(i === 0 ? "th" : "td", classOf(i), text);
      if (i > 0 && i !== key && heads[i]) cell.dataset.head = heads[i];
      // A name may wrap anywhere, but not into a column of single letters.
      if (i === 0) cell.style.minWidth = `${Math.min(text.length + 2, 20)}ch`;
      return cell;
    });
    const row = el("tr", tone, ...views);
    if (drawn) row.lastChild?.before(swingView(bar));
    return row;
  });
  return fitted(el("table", "", el("thead", "", head), el("tbody", "", ...body)));
}

/** @param {string} title @param {string} caption @param {Table} table @param {...Child} more */
function tablePanel(title, caption, table, ...more) {
  return (
    table.rows.length > 0 &&
    panel(
      title,
      [caption && el("span", "soft small caption", caption)],
      tableView(table),
      table.leftOut > 0 &&
        el("p", "soft small", `${countText(table.leftOut)} more rows are in the text and JSON reports.`),
      ...more,
    )
  );
}
