"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const form = byId("filters");
const rows = all("#results tbody tr").map((row) => ({ row, cells: all(".cell", row).map((cell) => [cell, [...cell.children]]) }));

const has = (names, wanted) => !wanted || (names ?? "").split(" ").includes(wanted);

function chosenFilter() {
  const [op, backend, check, dtype, reach] = ["op", "backend", "check", "dtype", "reach"].map((id) => byId(id)?.value ?? "");
  const words = op.toLowerCase().split(/[\s,]+/).filter(Boolean);
  const statuses = all("[name=status]:checked").map((box) => box.value);
  return {
    takesOp: (data) =>
      (!words.length || words.some((word) => data.op.toLowerCase().includes(word))) &&
      (!backend || data.backend === backend),
    takesResult: (data) =>
      has(data.check, check) &&
      has(data.dtype, dtype) &&
      has(data.reach, reach) &&
      (!statuses.length || statuses.includes(data.status)),
  };
}

// Touching only what changes keeps a table of thousands of cells quick.
function show(element, visible) {
  if (element.hidden === visible) element.hidden = !visible;
  return visible;
}

const share = (shown, total) => [...new Set([shown, total])].map((count) => count.toLocaleString("en")).join(" of ");

function filterMatrix(filter) {
  const usedColumns = new Set();
  let shown = 0, total = 0, previousOp = null;
  for (const { row, cells } of rows) {
    const before = shown, takesOp = filter.takesOp(row.dataset);
    cells.forEach(([, chips], column) => {
      total += chips.length;
      for (const chip of takesOp ? chips : []) {
        if (!show(chip, filter.takesResult(chip.dataset))) continue;
        shown += 1;
        usedColumns.add(column);
      }
    });
    if (show(row, shown > before)) {
      row.classList.toggle("same-op", row.dataset.op === previousOp);
      previousOp = row.dataset.op;
    }
  }
  all("#results thead .cell").forEach((heading, column) => show(heading, usedColumns.has(column)));
  for (const { cells } of rows) cells.forEach(([cell], column) => show(cell, usedColumns.has(column)));
  show(document.querySelector("#results table"), !show(byId("no-match"), shown === 0));
  byId("shown").textContent = share(shown, total);
}

function applyFilters() {
  const filter = chosenFilter();
  if (rows.length) filterMatrix(filter);
  for (const list of all(".list")) {
    const items = all(".item", list);
    const shown = items.filter((item) => show(item, filter.takesOp(item.dataset) && filter.takesResult(item.dataset)));
    list.querySelector("small").textContent = share(shown.length, items.length);
  }
}

function clearFilters() {
  all("input, select", form).forEach((field) => (field.type === "checkbox" ? (field.checked = false) : (field.value = "")));
  applyFilters();
}

function select(chip) {
  all(".chip.selected").forEach((other) => other.classList.remove("selected"));
  chip.classList.add("selected");
  const { op, backend } = chip.closest("tr").dataset;
  const name = [op, chip.dataset.check, chip.dataset.dtype, backend].filter(Boolean).join(" · ");
  byId("detail").hidden = false;
  byId("detail").textContent = `${name} · ${chip.title}`;
  const target = chip.hash && byId(chip.hash.slice(1));
  if (target?.hidden) clearFilters();
  if (target) target.open = true;
}

async function copy(button) {
  const code = button.previousElementSibling;
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(code); // a page served over plain HTTP has no clipboard
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

form.addEventListener("input", applyFilters);
form.addEventListener("reset", clearFilters);
form.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("click", ({ target }) => {
  if (target.matches("td .chip")) select(target);
  if (target.matches(".along a *")) byId(target.parentNode.getAttribute("href").slice(1)).open = true;
  if (target.matches(".copy")) copy(target);
});
for (const element of [form, ...all(".copy")]) element.hidden = false;
applyFilters();
