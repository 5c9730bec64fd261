// From a spreadsheet's clipboard text to settings, and back.

const MOST_PASTED_ROWS = 10000;
const BRACKETED = /^(.+?)[\s_]*[([]([^()[\]]+)[)\]]$/;

class PasteError extends Error {}

// Spreadsheets put tabs between cells. The text of a CSV file has semicolons or commas.
function separatorOf(text) {
  if (text.includes("\t") || PROFILE.inputs.length === 1) return "\t";
  if (text.includes(";")) return ";";
  return /^[^\n]*\p{L}[^\n]*,/u.test(text) ? "," : "\t";
}

// A cell that holds a separator or a line break is in quotes.
function cellsOf(text) {
  const separator = separatorOf(text);
  const pattern = new RegExp(`(?:"((?:[^"]|"")*)"|([^${separator}\\n]*))(${separator}|\\n|$)`, "g");
  const lines = [[]];
  for (const [, quoted, plain, end] of text.replace(/\n+$/, "").matchAll(pattern)) {
    lines.at(-1).push(plain ?? quoted.replaceAll('""', '"'));
    if (!end) break;
    if (end === "\n") lines.push([]);
  }
  return lines;
}

// A wavelength is the same whatever its decimal mark.
function headingKey(text) {
  return nameKey(text).replace(/^(\d+),(\d+)$/, "$1.$2");
}

// For each input, the columns under its name. Failing that, those under its name with some unit.
function columnsNamed(headings) {
  const keys = headings.map(headingKey);
  const stems = headings.map((heading) => headingKey(BRACKETED.exec(heading.trim())?.[1] ?? heading));
  const placesOf = (key, among) => [...among.keys()].filter((place) => among[place] === key);
  const exact = PROFILE.inputs.map((input) => placesOf(headingKey(input.name), keys));
  const measured = PROFILE.outputs.flatMap((output) => placesOf(headingKey(output.name), keys));
  const taken = new Set([...exact.flat(), ...measured]);
  return PROFILE.inputs.map((input, k) => {
    return exact[k].length ? exact[k] : placesOf(headingKey(input.title), stems).filter((place) => !taken.has(place));
  });
}

// A measurement may equal a wavelength by chance, and a category the name of its column.
function isHeader(columns) {
  const named = PROFILE.inputs.filter((_, k) => columns[k].length);
  const isTelling = (input) => Number.isNaN(Number(input.name)) && !input.levels.length;
  return named.some(isTelling) || named.length > PROFILE.inputs.length / 2;
}

function columnUnder(input, places, header) {
  if (places.length > 1) throw new PasteError(`More than one column could be ${input.name}. Paste only one of them.`);
  const heading = header[places[0]].trim();
  const unit = BRACKETED.exec(heading)?.[2];
  if (unit && input.unit && nameKey(heading) !== nameKey(input.name) && !isSameUnit(unit, input.unit)) {
    throw new PasteError(`“${heading}” is in ${unit}, but the model takes ${input.unit}.`);
  }
  return places[0];
}

// Instruments often write a spectrum downwards: its values alone, or with the wavelengths in the first column.
function runsDownwards(lines) {
  if (PROFILE.has_sliders || lines[0].length >= PROFILE.inputs.length) return false;
  if (lines[0].length === 1) return lines.length === PROFILE.inputs.length;
  return columnsNamed(lines.map((cells) => cells[0])).every((places) => places.length);
}

// The `header` and the `rows` of cells, and the `columns` that hold the inputs.
function sheetOf(text) {
  let lines = cellsOf(text.replace(/^\n+/, ""));
  if (lines.length > MOST_PASTED_ROWS + 1) {
    throw new PasteError(`The page takes ${MOST_PASTED_ROWS} rows at a time. For more, use farina predict.`);
  }
  if (runsDownwards(lines)) lines = lines[0].map((_, k) => lines.map((cells) => cells[k] ?? ""));
  const [first, ...rest] = lines;
  const named = columnsNamed(first);
  if (isHeader(named)) {
    const absent = PROFILE.inputs.filter((_, k) => !named[k].length).map((input) => input.name);
    if (absent.length) throw new PasteError(`There is no column for ${listed(absent)}.`);
    if (!rest.length) throw new PasteError("These are only the headings. Paste them together with their rows.");
    const columns = PROFILE.inputs.map((input, k) => columnUnder(input, named[k], first));
    return { header: first, rows: rest, columns };
  }
  if (first.length !== PROFILE.inputs.length) {
    const counts = `The first row has ${counted(first.length, "cell")}, and the model takes ${PROFILE.inputs.length}`;
    throw new PasteError(`${counts}. Paste just those columns, or include the headings.`);
  }
  return { header: PROFILE.inputs.map((input) => input.name), rows: lines, columns: [...first.keys()] };
}

function readLevel(input, text) {
  const levels = input.levels;
  const level =
    levels.find(({ name }) => name === text.trim()) ?? levels.find(({ name }) => headingKey(name) === headingKey(text));
  if (level) return { value: level.code };
  return { problem: `“${text.trim()}” is none of ${listed(levels.map(({ name }) => name))}` };
}

function readCell(input, text, marks) {
  if (!text.trim()) return { problem: input.is_imputed ? "empty, which only farina predict can fill in" : "empty" };
  return input.levels.length ? readLevel(input, text) : readNumber(text, input.unit, marks);
}

// The decimal `marks` of the sheet, and its `rows`, each with its `cells` and a `setting` or `problems`.
// A column's own cells say whether its 1,500 is one and a half. Where they do not, the other columns do.
function readSheet({ header, rows, columns }) {
  const ownMarks = PROFILE.inputs.map((input, k) => {
    return marksIn(input.levels.length ? [] : rows.map((cells) => cells[columns[k]] ?? ""));
  });
  const marks = new Set(ownMarks.flatMap((own) => [...own]));
  const readRow = (cells) => {
    if (cells.slice(header.length).some((cell) => cell.trim())) {
      return { cells, problems: [`it has ${cells.length} cells, and the first row ${header.length}`] };
    }
    const entries = PROFILE.inputs.map((input, k) => {
      return readCell(input, cells[columns[k]] ?? "", ownMarks[k].size ? ownMarks[k] : marks);
    });
    const problems = entries.flatMap(({ problem }, k) => (problem ? [`${PROFILE.inputs[k].title}: ${problem}`] : []));
    return problems.length ? { cells, problems } : { cells, setting: entries.map(({ value }) => value) };
  };
  return { marks, rows: rows.map(readRow) };
}

// A spreadsheet would run a text that starts like a formula.
function cellText(text) {
  const startsFormula = /^\s*[-+=@]/.test(text) && !/^\s*[-+][\d.,' ]*(e[-+]?\d+)? ?%?$/i.test(text);
  const plain = startsFormula ? `'${text}` : text;
  return /["\t\n]/.test(plain) ? `"${plain.replaceAll('"', '""')}"` : plain;
}

function clipboardText(lines) {
  return lines.map((cells) => `${cells.map(cellText).join("\t")}\n`).join("");
}
