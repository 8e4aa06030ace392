const FILTER_FROM_ROWS = 8;
const words = new Intl.Collator("en", { numeric: true });

function numberIn(text) {
  return text === "" ? NaN : Number(text.replace("∞", "Infinity").replace(/[,%]/g, ""));
}

// Empty cells go last in either direction, and ties keep the order in which they came.
function sortRows(rows, column, direction) {
  const keyed = rows.map((row) => {
    const text = row.cells[column].textContent.trim().replace(/^NaN$/, "");
    return { row, text, number: numberIn(text) };
  });
  const numeric = keyed.every(({ text, number }) => text === "" || !Number.isNaN(number));
  const compare = numeric
    ? (a, b) => (a.number > b.number) - (a.number < b.number)
    : (a, b) => words.compare(a.text, b.text);
  keyed.sort((a, b) => (a.text === "") - (b.text === "") || direction * compare(a, b));
  return keyed.map(({ row }) => row);
}

function addSorting(table, rows) {
  const heads = [...table.tHead.rows[0].cells];
  heads.forEach((head, column) => {
    const button = document.createElement("button");
    button.append(...head.childNodes);
    head.append(button);
    head.addEventListener("click", () => {
      const ascending = head.getAttribute("aria-sort") !== "ascending";
      heads.forEach((other) => other.removeAttribute("aria-sort"));
      head.setAttribute("aria-sort", ascending ? "ascending" : "descending");
      table.tBodies[0].replaceChildren();
      for (const row of sortRows(rows, column, ascending ? 1 : -1)) table.tBodies[0].append(row);
    });
  });
}

function addFilter(tools, rows) {
  const box = Object.assign(document.createElement("input"), {
    type: "search", placeholder: "Filter these rows", ariaLabel: "Filter these rows",
  });
  const tally = document.createElement("output");
  const texts = rows.map((row) => [...row.cells].map((c) => c.textContent).join(" ").toLowerCase());
  box.addEventListener("input", () => {
    const terms = box.value.toLowerCase().split(/\s+/);
    rows.forEach((row, n) => (row.hidden = !terms.every((term) => texts[n].includes(term))));
    tally.value = box.value && `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  });
  tools.prepend(box);
  tools.append(tally);
}

for (const table of document.querySelectorAll(".wb-table table, table.dataframe")) {
  const rows = [...(table.tBodies[0]?.rows ?? [])];
  const tools = Object.assign(document.createElement("div"), { className: "tools" });
  const saved = table.closest("[data-file]")?.dataset;
  if (saved) {
    tools.append(Object.assign(document.createElement("a"), {
      href: encodeURIComponent(saved.file),
      textContent: saved.rows > rows.length ? `All rows: ${saved.file}` : saved.file,
    }));
  }
  const plain = table.tHead?.rows.length === 1 && !table.querySelector("[rowspan], [colspan]");
  if (plain && rows.length > 1) addSorting(table, rows);
  if (plain && rows.length >= FILTER_FROM_ROWS) addFilter(tools, rows);
  if (tools.children.length) (table.closest(".wb-scroll") ?? table).before(tools);
}
