"use strict";

const filter = document.querySelector("input");

function applyFilter() {
  const words = filter.value.toLowerCase().split(/\s+/);
  for (const table of document.querySelectorAll("table.names")) {
    const rows = [...table.tBodies[0].rows];
    for (const row of rows) {
      const text = row.textContent.toLowerCase();
      row.hidden = !words.every((word) => text.includes(word));
    }
    const shown = rows.filter((row) => !row.hidden).length;
    table.closest("section").querySelector("output").value = `${shown} of ${rows.length} rows`;
  }
}

// The first click puts the largest number, or the first name, on top.
function sortBy(heading) {
  const table = heading.closest("table");
  const isNumeric = heading.classList.contains("n");
  const descends = heading.ariaSort ? heading.ariaSort === "ascending" : isNumeric;
  for (const other of table.tHead.rows[0].cells) other.ariaSort = null;
  heading.ariaSort = descends ? "descending" : "ascending";

  const collator = new Intl.Collator("en", { numeric: true });
  const compare = isNumeric ? (a, b) => a.replaceAll(",", "") - b.replaceAll(",", "") : collator.compare;
  const rows = [...table.tBodies[0].rows].map((row) => [row.cells[heading.cellIndex].textContent, row]);
  rows.sort(([a], [b]) => (descends ? compare(b, a) : compare(a, b)));
  table.tBodies[0].replaceChildren();
  for (const [, row] of rows) table.tBodies[0].append(row);
}

filter.addEventListener("input", applyFilter);
for (const heading of document.querySelectorAll("th")) heading.addEventListener("click", () => sortBy(heading));
applyFilter();
