// Predictions for pasted rows: shown as a table, and copied back with the columns of `farina predict`.

const MOST_SHOWN_ROWS = 200;
const MOST_SHOWN_COLUMNS = 8;

// Each row gains its `prediction`, if it has one, and its `note`.
function predictRows(rows) {
  const predictions = predict(rows.flatMap((row) => (row.setting ? [row.setting] : [])));
  let next = 0;
  return rows.map((row) => {
    if (!row.setting) {
      const isBlank = row.cells.every((cell) => !cell.trim());
      return { ...row, note: { text: isBlank ? "An empty row." : `${listed(row.problems, 2)}.`, isWarning: true } };
    }
    const prediction = predictions[next++];
    if (!prediction) return { ...row, note: { text: NO_VALUE, isWarning: true } };
    return { ...row, prediction, note: rowNote(row.setting, prediction) };
  });
}

function rowNote(setting, prediction) {
  const impossible = PROFILE.inputs.flatMap((input, k) => {
    const problem = impossibility(input, setting[k]);
    return problem ? [`${input.title}: ${problem}.`] : [];
  });
  const fault = impossible[0] ?? missedTotal(setting);
  return fault ? { text: fault, isWarning: true } : noteOn(setting, prediction);
}

function predictedCells(prediction, decimalMark) {
  if (!prediction) return PROFILE.headings.map((_, k) => (k === PROFILE.flag_place ? "true" : ""));
  const written = (value) => String(Number(value.toPrecision(12))).replace(".", decimalMark);
  const cells = PROFILE.outputs.flatMap((output, k) => {
    const { value, lower, upper, probabilities } = prediction.results[k];
    if (output.classes.length) return [output.classes[value], ...probabilities.map(written)];
    return (output.has_interval ? [value, lower, upper] : [value]).map(written);
  });
  return PROFILE.flag_place === null ? cells : [...cells, String(prediction.isExtrapolated)];
}

// That of the pasted numbers or, if they have none, of the browser's language.
function decimalMarkFor(marks) {
  if (marks.size === 1) return marks.has("comma") ? "," : ".";
  return (0.5).toLocaleString().includes(",") ? "," : ".";
}

// The new predictions replace any earlier ones among the pasted columns.
function linesToCopy(header, rows, decimalMark) {
  const kept = [...header.keys()].filter((k) => !PROFILE.headings.includes(header[k]));
  const own = (cells) => kept.map((k) => cells[k] ?? "");
  const lines = rows.map(({ cells, prediction }) => [...own(cells), ...predictedCells(prediction, decimalMark)]);
  return [[...own(header), ...PROFILE.headings], ...lines];
}

// Of a wide sheet, only the first few columns that are no inputs are shown, since those name the sample.
function pastedTable({ header, columns }, rows) {
  const others = [...header.keys()].filter((k) => !columns.includes(k));
  const shown = header.length <= MOST_SHOWN_COLUMNS ? [...header.keys()] : others.slice(0, 2);
  const titles = PROFILE.outputs.map(({ title, is_uninformative }) => {
    return is_uninformative ? `${title} (${UNINFORMATIVE})` : `${title}, predicted`;
  });
  const lines = rows.slice(0, MOST_SHOWN_ROWS).map(({ cells, prediction, note }, k) => {
    const results = PROFILE.outputs.map((output, j) => (prediction ? resultText(output, prediction.results[j]) : ""));
    const line = tableRow([k + 1, ...shown.map((j) => cells[j] ?? ""), ...results]);
    if (!note) return [line];
    const text = element("p", { class: note.isWarning ? "caution" : "remark" }, `Row ${k + 1}: ${note.text}`);
    return [line, element("tr", {}, element("td", { colspan: line.cells.length }, text))];
  });
  return table(["Row", ...shown.map((k) => header[k]), ...titles], lines.flat());
}

function pastedStatus(rows) {
  const numbersOf = (test) => rows.flatMap((row, k) => (test(row) ? [k + 1] : []));
  const failed = numbersOf((row) => !row.prediction);
  const doubtful = numbersOf((row) => row.prediction && row.note?.isWarning);
  const named = (numbers) => `${numbers.length > 1 ? "rows" : "row"} ${listed(numbers)}`;
  const sentences = [`${counted(rows.length - failed.length, "row")} predicted.`];
  if (failed.length) sentences.push(`No prediction for ${named(failed)}.`);
  if (doubtful.length) sentences.push(`Do not rely on ${named(doubtful)}.`);
  if (rows.length > MOST_SHOWN_ROWS) sentences.push(`The first ${MOST_SHOWN_ROWS} are shown, and all are copied.`);
  return { text: sentences.join(" "), isWarning: failed.length + doubtful.length > 0 };
}

class Pasting {
  constructor() {
    const names = PROFILE.inputs.map(labelOf);
    const fromTo = `${names.length} columns, from ${names[0]} to ${names.at(-1)}`;
    byId("columns").textContent = PROFILE.has_sliders ? names.join(", ") : fromTo;
    byId("paste").addEventListener("input", () => this.update());
    byId("copy").addEventListener("click", () => this.copy());
  }

  update() {
    const text = byId("paste").value;
    byId("pasted").hidden = true;
    byId("copy-text").hidden = true;
    byId("copied").textContent = "";
    let status = { text: "" };
    try {
      if (text.trim()) status = this.show(sheetOf(text));
    } catch (error) {
      if (!(error instanceof PasteError)) throw error;
      status = { text: error.message, isWarning: true };
    }
    byId("paste-status").textContent = status.text;
    byId("paste-status").className = status.isWarning ? "caution" : "";
  }

  show(sheet) {
    const read = readSheet(sheet);
    const rows = predictRows(read.rows);
    this.lines = linesToCopy(sheet.header, rows, decimalMarkFor(read.marks));
    byId("rows").replaceChildren(pastedTable(sheet, rows));
    byId("pasted").hidden = false;
    return pastedStatus(rows);
  }

  async copy() {
    const text = clipboardText(this.lines);
    try {
      await navigator.clipboard.writeText(text);
      byId("copied").textContent = "Copied. Paste them into your spreadsheet.";
    } catch {
      // A browser withholds the clipboard from some pages, such as those of a plain http address.
      const box = byId("copy-text");
      box.value = text;
      box.hidden = false;
      box.focus();
      box.select();
      byId("copied").textContent = "Press Ctrl+C to copy them.";
    }
  }
}
