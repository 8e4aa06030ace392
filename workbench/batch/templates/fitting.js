// Keeps wide tables and formulas readable: on a screen they scroll and say so, on paper they shrink.

const PRINTED_WIDTH = 670; // A4 within its margins, in pixels.
const LONG_TEXT = 16;

function hintWhileCut(box, content, text) {
  const hint = Object.assign(document.createElement("p"), { className: "hint", textContent: text, hidden: true });
  box.before(hint);
  const overflows = () => box.scrollWidth > box.clientWidth + 1;
  const observer = new ResizeObserver(() => {
    // The class changes widths, so it is judged without them, or it could go on and off for ever.
    const scrolled = box.scrollLeft;
    box.classList.remove("cut");
    box.classList.toggle("cut", overflows());
    box.scrollLeft = scrolled;
    hint.hidden = !overflows();
  });
  observer.observe(box);
  observer.observe(content);
}

// Tells tables.css which columns hold long text, and whether two sets name each row.
function markColumns(table) {
  const [heads, ...rows] = [...table.rows].map((row) => [...row.cells]);
  heads?.forEach((head, at) => {
    const isLong = rows.some((cells) => cells[at]?.textContent.length > LONG_TEXT);
    head.classList.toggle("long-text", isLong);
    if (at === 0) table.classList.toggle("long-names", isLong);
  });
  const isSet = (cell) => /^\{.*\}$/s.test(cell?.textContent);
  table.classList.toggle("two-sides", rows.every((cells) => isSet(cells[0]) && isSet(cells[1])));
}

function scaleForPrint(table) {
  table.style.width = "min-content";
  table.style.setProperty("--print-scale", Math.min(1, PRINTED_WIDTH / table.offsetWidth));
  table.style.width = "";
}

const tables = document.querySelectorAll("main table");
for (const table of tables) {
  if (!table.closest(".wb-scroll")) {
    const box = Object.assign(document.createElement("div"), { className: "wb-scroll" });
    table.before(box);
    box.append(table);
  }
  markColumns(table);
  hintWhileCut(table.closest(".wb-scroll"), table, "Scroll sideways for more columns →");
}
for (const formula of document.querySelectorAll('math[display="block"]')) {
  hintWhileCut(formula, formula, "Scroll sideways for the rest of the formula →");
}
addEventListener("beforeprint", () => tables.forEach(scaleForPrint));
