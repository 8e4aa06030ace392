// Sorts, filters and downloads tables. A saved table brings all its rows as JSON, of which only
// those in view become elements. Any other table is read from its elements.

const FILTER_FROM_ROWS = 8;
const MORE_ROWS = 1000;
const collator = new Intl.Collator("en", { numeric: true });
const views = new Map();

function element(tag, properties = {}) {
  return Object.assign(document.createElement(tag), properties);
}

function counted(number) {
  return number.toLocaleString("en");
}

function numberIn(text) {
  return text === "" ? NaN : Number(text.replace(/∞|inf/, "Infinity").replace(/[,%]/g, ""));
}

function columnsOf(table) {
  const rows = [...table.tBodies[0].rows];
  return [...table.tHead.rows[0].cells].map((_, at) => {
    const texts = rows.map((row) => row.cells[at].textContent.trim().replace(/^NaN$/, ""));
    return { texts, numeric: texts.every((text) => text === "" || !Number.isNaN(numberIn(text))) };
  });
}

function csvLine(cells) {
  const quoted = cells.map((cell) => (/[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell));
  return `${quoted.join(",") || '""'}\r\n`;
}

class TableView {
  constructor(table, saved) {
    this.table = table;
    this.saved = saved;
    this.columns = saved?.columns ?? columnsOf(table);
    this.elements = [...table.tBodies[0].rows];
    this.limit = this.elements.length;
    this.all = [...this.columns[0].texts.keys()];
    this.order = this.all;
    this.matching = this.all;
    this.addTools();
    if (this.all.length > 1) this.addSorting();
    this.describe();
  }

  addTools() {
    const label = "Filter these rows";
    this.filter = element("input", { type: "search", placeholder: label, ariaLabel: label });
    this.filter.oninput = () => this.update();
    this.status = element("output");
    this.more = element("button", { onclick: () => this.showMore() });
    this.download = element("button", { onclick: () => this.save() });
    const tools = element("div", { className: "tools" });
    if (this.all.length >= FILTER_FROM_ROWS) tools.append(this.filter);
    tools.append(this.status, this.more);
    if (this.saved) tools.append(this.download);
    this.table.closest(".wb-table")?.querySelector(".wb-note")?.remove();
    (this.table.closest(".wb-scroll") ?? this.table).before(tools);
  }

  // A click sorts upwards, a second downwards, and a third restores the first order.
  addSorting() {
    const next = { null: "ascending", ascending: "descending", descending: null };
    const heads = [...this.table.tHead.rows[0].cells];
    heads.forEach((head, at) => {
      const button = element("button");
      button.append(...head.childNodes);
      head.append(button);
      head.onclick = () => {
        const direction = next[head.getAttribute("aria-sort")];
        heads.forEach((other) => other.removeAttribute("aria-sort"));
        if (direction) head.setAttribute("aria-sort", direction);
        this.order = direction ? this.sorted(this.columns[at], direction) : this.all;
        this.update();
      };
    });
  }

  // Empty cells go last in either direction, and ties keep their order.
  sorted({ texts, saved, numeric }, direction) {
    const sign = direction === "ascending" ? 1 : -1;
    const numbers = numeric && (saved ?? texts).map(numberIn);
    const compare = numeric
      ? (a, b) => (numbers[a] > numbers[b]) - (numbers[a] < numbers[b])
      : (a, b) => collator.compare(texts[a], texts[b]);
    return [...this.all].sort((a, b) => (texts[a] === "") - (texts[b] === "") || sign * compare(a, b));
  }

  // A row matches if it holds every word, so "{tea, jam}" also finds "{jam, milk, tea}".
  update() {
    const words = this.filter.value.toLowerCase().split(/[\s,{}]+/).filter(Boolean);
    this.searched ??= this.all.map((row) => this.columns.map(({ texts }) => texts[row]).join(" ").toLowerCase());
    this.matching = this.order.filter((row) => words.every((word) => this.searched[row].includes(word)));
    const rows = document.createDocumentFragment();
    for (const row of this.matching.slice(0, this.limit)) rows.append(this.elementOf(row));
    this.table.tBodies[0].replaceChildren(rows);
    this.describe();
  }

  elementOf(row) {
    if (!this.elements[row]) {
      this.elements[row] = element("tr", { id: this.saved.rowPrefix + (row + 1) });
      for (const { texts, numeric } of this.columns) {
        const style = numeric ? "" : "text-align:left";
        this.elements[row].append(element("td", { textContent: texts[row], style }));
      }
    }
    return this.elements[row];
  }

  showMore() {
    this.limit += MORE_ROWS;
    this.table.closest(".wb-scroll").classList.add("unfolded");
    this.update();
  }

  // A row beyond those shown follows them alone, since thousands of rows are slow to lay out.
  reveal(row) {
    this.filter.value = "";
    this.update();
    const position = this.order.indexOf(row);
    if (position < this.limit) return;
    this.table.tBodies[0].append(this.elementOf(row));
    this.status.value += ` Row ${counted(position + 1)} follows them.`;
  }

  describe() {
    const matches = this.matching.length;
    const hidden = matches - this.limit;
    this.status.value = this.summary();
    this.more.hidden = hidden <= 0;
    this.more.textContent = hidden > MORE_ROWS ? `Show ${counted(MORE_ROWS)} more` : `Show all ${counted(matches)}`;
    this.download.hidden = !matches;
    this.download.textContent = matches > 1 ? `Download ${counted(matches)} rows (CSV)` : "Download (CSV)";
  }

  summary() {
    const held = this.all.length;
    const matches = this.matching.length;
    const total = this.saved?.rowCount ?? held;
    const first = `The ${this.saved?.ranked && this.order === this.all ? "best" : "first"} ${counted(this.limit)}`;
    const sentences = [];
    if (!total) {
      sentences.push("No rows.");
    } else if (this.filter.value) {
      sentences.push(`${counted(matches)} of ${counted(held)} rows match.`);
      if (matches > this.limit) sentences.push(`${first} are shown.`);
    } else if (this.limit < held) {
      sentences.push(`${first} of ${counted(total)} rows.`);
    }
    if (held < total) {
      sentences.push(`This page holds ${counted(held)} rows; all ${counted(total)} are in the file ${this.saved.file}.`);
    }
    return sentences.join(" ");
  }

  save() {
    const lines = this.matching.map((row) => csvLine(this.columns.map(({ texts, saved }) => (saved ?? texts)[row])));
    // The byte order mark is how Excel knows that a file is UTF-8.
    const parts = ["\ufeff", csvLine(this.columns.map(({ heading }) => heading)), ...lines];
    const href = URL.createObjectURL(new Blob(parts, { type: "text/csv" }));
    element("a", { href, download: this.saved.file }).click();
  }
}

// A link to a row works whatever the table shows at the time.
function followLink(hash) {
  const id = decodeURIComponent(hash.slice(1));
  const [, prefix, number] = id.match(/^(.*:)(\d+)$/) ?? [];
  if (!views.has(prefix)) return;
  views.get(prefix).reveal(number - 1);
  document.querySelector("tr.linked")?.classList.remove("linked");
  const row = document.getElementById(id);
  row?.classList.add("linked");
  requestAnimationFrame(() => row?.scrollIntoView({ block: "center" }));
}

for (const table of document.querySelectorAll(".wb-table table, table.dataframe")) {
  const isPlain = table.tHead?.rows.length === 1 && table.querySelector("th") && table.tBodies.length;
  if (!isPlain || table.querySelector("[rowspan], [colspan]")) continue;
  const data = table.closest(".output")?.querySelector('.wb-table + script[type="application/json"]');
  const view = new TableView(table, data && JSON.parse(data.textContent));
  if (view.saved) views.set(view.saved.rowPrefix, view);
}
// A second click on the same link changes no address, so clicks are watched too.
addEventListener("click", (event) => followLink(event.target.closest('a[href^="#"]')?.hash ?? ""));
addEventListener("hashchange", () => followLink(location.hash));
followLink(location.hash);
