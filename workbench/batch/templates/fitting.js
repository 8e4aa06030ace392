// Keeps wide tables and formulas readable: on a screen they scroll and say so, on paper they shrink.

const PRINTED_WIDTH = 670; // A4 within its margins, in pixels.
const PRINTED_SCALE = 0.85;
const LONG_TEXT = 16;

function hintWhileCut(box, content, text) {
  const hint = Object.assign(document.createElement("p"), { className: "hint", textContent: text, hidden: true });
  box.before(hint);
  const observer = new ResizeObserver(() => {
    const isCut = box.scrollWidth > box.clientWidth + 1;
    hint.hidden = !isCut;
    box.classList.toggle("cut", isCut);
  });
  observer.observe(box);
  observer.observe(content);
}

// Once a table has to scroll anyway, its columns of long text need not be squeezed.
function markLongText(table) {
  const [heads, ...rows] = [...table.rows].map((row) => [...row.cells]);
  heads?.forEach((head, at) => {
    const isLong = rows.some((cells) => cells[at]?.textContent.length > LONG_TEXT);
    head.classList.toggle("long-text", isLong);
    if (at === 0) table.classList.toggle("long-names", isLong);
  });
}

function scaleForPrint(table) {
  table.style.width = "min-content";
  table.style.setProperty("--print-scale", Math.min(PRINTED_SCALE, PRINTED_WIDTH / table.offsetWidth));
  table.style.width = "";
}

const tables = document.querySelectorAll("main table");
for (const table of tables) {
  if (!table.closest(".wb-scroll")) {
    const box = Object.assign(document.createElement("div"), { className: "wb-scroll" });
    table.before(box);
    box.append(table);
  }
  markLongText(table);
  hintWhileCut(table.closest(".wb-scroll"), table, "Scroll sideways for more columns →");
}
for (const formula of document.querySelectorAll('math[display="block"]')) {
  hintWhileCut(formula, formula, "Scroll sideways for the rest of the formula →");
}
addEventListener("beforeprint", () => tables.forEach(scaleForPrint));
