// Numbers and results as a reader wants them. Thousands get no mark, since half the world reads it as a decimal one.

const MOST_CLASSES = 3;
const LEAST_PROBABILITY = 0.005;

function decimalsFor(value, digits) {
  return value ? Math.max(0, digits - 1 - Math.floor(Math.log10(Math.abs(value)))) : 0;
}

function fixed(value, decimals) {
  const isExtreme = decimals > 8 || Math.abs(value) >= 1e9;
  const text = isExtreme ? value.toExponential(2) : value.toFixed(decimals);
  return Number(text) ? text.replace(/^-/, "−") : text.replace(/^-/, "");
}

// As one would dial it in.
function settingText(value, digits = 6) {
  return String(Math.abs(value) < 10 ** digits ? Number(value.toPrecision(digits)) : Math.round(value));
}

function withUnit(text, column) {
  return `${text} ${column.unit}`.trim();
}

function labelOf(column) {
  return column.unit ? `${column.title} (${column.unit})` : column.title;
}

// With all their digits, so that an end that is typed back in lies inside.
function spanText(span, column) {
  const ends = span.low === span.high ? [span.low] : [span.low, span.high];
  return withUnit(ends.map((end) => settingText(end, 12)).join(" to "), column);
}

// The ends of an axis, with enough digits to tell them apart.
function endTexts(span) {
  const decimals = decimalsFor(span.high - span.low, 2);
  return [fixed(span.low, decimals), fixed(span.high, decimals)];
}

function inputText(input, value) {
  return input.levels.length ? input.levels.find((level) => level.code === value).name : settingText(value, 4);
}

function listed(names, most = 6) {
  if (names.length <= most + 1) return names.join(", ");
  return `${names.slice(0, most).join(", ")} and ${names.length - most} more`;
}

function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

// A model is never certain, so nothing is rounded to all or nothing.
function percent(probability) {
  const whole = Math.round(100 * probability);
  if (whole > 99) return ">99%";
  return whole < 1 ? "<1%" : `${whole}%`;
}

// The predicted class comes first. Within a predicted species, that need not be the likeliest variety of all.
function topClasses({ value, probabilities }) {
  const others = [...probabilities.keys()].filter((code) => code !== value && probabilities[code] >= LEAST_PROBABILITY);
  others.sort((a, b) => probabilities[b] - probabilities[a]);
  return [value, ...others].slice(0, MOST_CLASSES);
}

function classText(output, result, code) {
  return `${output.classes[code]}: ${percent(result.probabilities[code])}`;
}

// "403 min" and "(383 to 423)": three digits, or as many as tell the ends apart.
function numberTexts(output, { value, lower, upper }) {
  const halfWidth = (upper - lower) / 2;
  const decimals = Math.max(decimalsFor(Math.max(Math.abs(value), halfWidth), 3), decimalsFor(halfWidth, 1));
  const interval = output.has_interval ? `(${fixed(lower, decimals)} to ${fixed(upper, decimals)})` : "";
  return [withUnit(fixed(value, decimals), output), interval];
}

function resultText(output, result) {
  if (!output.classes.length) return numberTexts(output, result).join(" ").trim();
  return topClasses(result).map((code) => classText(output, result, code)).join(", ");
}
