// What a typed or pasted text means as a number.

const NUMERAL = /^([-+]?) ?([.,]?\d(?:[\d.,' ]*\d)?[.,]?)(e[-+]?\d+)? ?(.*)$/i;
const FORMS = {
  point: /^(\d*|[1-9]\d{0,2}([,' ])(\d{2,3}\2)*\d{3})(\.\d*)?$/,
  comma: /^(\d*|[1-9]\d{0,2}([.' ])(\d{3}\2)*\d{3})(,\d*)?$/,
};
const THOUSANDS_MARKS = { point: /[,' ]/g, comma: /[.' ]/g };

// What all spellings of a name or a unit share.
function nameKey(text) {
  return text.replace(/º/g, "°").normalize("NFKC").replace(/[\s_\u200b]+/g, " ").trim().toLowerCase();
}

function isSameUnit(first, second) {
  const key = (unit) => nameKey(unit).replace(/^deg|[° ]/g, "");
  return key(first) === key(second);
}

// Whether a number in `unit` may end in this text. A percent sign agrees with any percentage, such as "% d.b.".
function canFollow(text, unit) {
  if (!text || (text === "%" && unit.includes("%"))) return true;
  return Boolean(unit) && isSameUnit(text, unit);
}

// The value under each decimal mark, NaN where that mark cannot be meant, and any text that follows.
function numeralOf(text) {
  const plain = text
    .replace(/[！-～]/g, (wide) => wide.normalize("NFKC"))
    .replace(/[−–]/g, "-")
    .replace(/’/g, "'")
    .replace(/\s+/g, " ");
  const parts = NUMERAL.exec(plain.trim());
  if (!parts) return { point: NaN, comma: NaN, unit: "" };
  const [, sign, digits, power = "", unit] = parts;
  const under = (mark) => {
    const bare = digits.replace(THOUSANDS_MARKS[mark], "");
    if (!FORMS[mark].test(digits) || (power && bare !== digits)) return NaN;
    return Number(sign + bare.replace(",", ".") + power);
  };
  return { point: under("point"), comma: under("comma"), unit };
}

// The decimal mark that must be meant, if only one can be.
function markOf(numeral) {
  if (Number.isNaN(numeral.point) === Number.isNaN(numeral.comma)) return null;
  return Number.isNaN(numeral.point) ? "comma" : "point";
}

// The marks that some of the texts must mean.
function marksIn(texts) {
  return new Set(texts.map((text) => markOf(numeralOf(text))).filter(Boolean));
}

// A `value`, or a `problem` in words. `marks` are those that the neighboring cells use.
function readNumber(text, unit, marks = new Set()) {
  const typed = text.trim();
  if (!typed) return { problem: "a number is needed" };
  const numeral = numeralOf(typed);
  const mark = markOf(numeral) ?? (marks.size === 1 ? [...marks][0] : null);
  const value = numeral[mark ?? "point"];
  if (!Number.isFinite(value) || !canFollow(numeral.unit, unit)) {
    return { problem: `“${typed}” is not a number${unit ? ` in ${unit}` : ""}` };
  }
  const isInDoubt = !mark && numeral.point !== numeral.comma && (typed.includes(",") || marks.size > 1);
  if (isInDoubt) return { problem: `“${typed}” could be ${numeral.comma} or ${numeral.point}; write one of those` };
  return { value };
}
