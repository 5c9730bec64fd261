// Each output against each input, while the other inputs stay.

const TRACE = { width: 132, height: 78, left: 34, right: 128, top: 5, bottom: 63 };
const LEVEL_LETTERS = 15; // that fit along a trace

function traceValues(input, present) {
  if (input.levels.length) return input.levels.map((level) => level.code);
  const { low, high } = spanOf([input.measured.low, input.measured.high, present]);
  const last = PROFILE.trace_points - 1;
  const values = Array.from({ length: last }, (_, k) => low + ((high - low) * k) / last);
  return [...values, high, present].sort((a, b) => a - b);
}

// For each input, its points: a `value` and the `prediction` there. One call of the model serves them all.
function tracePoints(setting) {
  const values = PROFILE.inputs.map((input, place) => traceValues(input, setting[place]));
  const predictions = predict(values.flatMap((own, place) => own.map((value) => moved(setting, place, value))));
  let next = 0;
  return values.map((own) => own.map((value) => ({ value, prediction: predictions[next++] })));
}

// All traces of an output share a scale, which holds the measured range, so that their slopes compare.
function outputSpan(output, k, points) {
  if (output.classes.length) return { low: 0, high: 1 };
  const results = points.flat().flatMap(({ prediction }) => (prediction ? [prediction.results[k]] : []));
  return spanOf([output.measured.low, output.measured.high, ...results.flatMap(({ lower, upper }) => [lower, upper])]);
}

// Where an input's values lie along its traces, and the labels there.
function inputAxis(input, points, present) {
  const { left, right } = TRACE;
  const count = input.levels.length;
  if (!count) {
    const span = spanOf(points.map(({ value }) => value));
    const labels = [
      { text: settingText(span.low, 4), x: left, anchor: "start" },
      { text: settingText(span.high, 4), x: right, anchor: "end" },
    ];
    return { x: scale(span, left, right), labels };
  }
  const slot = (right - left) / count;
  const x = (code) => left + slot * (input.levels.findIndex((level) => level.code === code) + 0.5);
  const letters = Math.floor(LEVEL_LETTERS / count);
  const label = (name, at, most) => {
    return { text: name.length > most ? `${name.slice(0, most - 1)}…` : name, x: at, anchor: "middle" };
  };
  // Where there is no room to name all categories, the present one is named.
  if (letters < 4) return { x, slot, labels: [label(inputText(input, present), (left + right) / 2, LEVEL_LETTERS)] };
  return { x, slot, labels: input.levels.map(({ name, code }) => label(name, x(code), letters)) };
}

function pathThrough(corners) {
  return corners.map(([x, y], k) => `${k ? "L" : "M"}${x.toFixed(1)} ${y.toFixed(1)}`).join("");
}

// Each point stands for the stretch halfway to its neighbors.
function hatching(points, axis) {
  const xs = points.map(({ value }) => axis.x(value));
  const edges = [TRACE.left, ...xs.slice(1).map((x, k) => (x + xs[k]) / 2), TRACE.right];
  const boxes = points.map(({ prediction }, k) => {
    if (prediction && !prediction.isExtrapolated) return "";
    return `M${edges[k]} ${TRACE.top}H${edges[k + 1]}V${TRACE.bottom}H${edges[k]}Z`;
  });
  return boxes.join("");
}

// The runs of points to join. A line breaks where the model has no value, and each category is a short one of its own.
function stretches(points, k, axis) {
  const runs = [[]];
  for (const { value, prediction } of points) {
    const x = axis.x(value);
    const result = prediction?.results[k];
    if (!result) runs.push([]);
    else if (axis.slot) runs.push([-0.3, 0.3].map((side) => ({ x: x + side * axis.slot, result })));
    else runs.at(-1).push({ x, result });
  }
  return runs.filter((run) => run.length);
}

// The heights to draw: a number itself, or the probability of each class that leads at present.
function heightsOf(output, present) {
  if (!output.classes.length) return [(result) => result.value];
  return topClasses(present).map((code) => (result) => result.probabilities[code]);
}

function band(run, y) {
  const upper = run.map(({ x, result }) => [x, y(result.upper)]);
  const lower = run.map(({ x, result }) => [x, y(result.lower)]);
  return `${pathThrough([...upper, ...lower.reverse()])}Z`;
}

// The shapes are made once, and `draw` only moves them.
function tracePanel(input, output, k) {
  const { width, height, left, right, top, bottom } = TRACE;
  const frame = shape("rect", { class: "frame", x: left, y: top, width: right - left, height: bottom - top });
  const hatched = shape("path", { class: "hatched" });
  const interval = shape("path", { class: "band" });
  const ranks = Array.from({ length: output.classes.length ? MOST_CLASSES : 1 }, (_, rank) => rank);
  const lines = ranks.map((rank) => shape("path", { class: `line rank-${rank}` }));
  const dot = shape("circle", { class: "dot", r: 3 });
  const ends = [bottom, top + 7].map((y) => shape("text", { x: left - 3, y, "text-anchor": "end" }));
  const labels = shape("g");
  const description = `${output.title} against ${input.title}`;
  const picture = shape("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": description });
  picture.append(frame, hatched, interval, ...lines, dot, ...ends, labels);

  function draw({ points, axis, span, value, present }) {
    const y = scale(span, bottom, top);
    const runs = stretches(points, k, axis);
    const heights = heightsOf(output, present);
    hatched.setAttribute("d", hatching(points, axis));
    if (output.has_interval) interval.setAttribute("d", runs.map((run) => band(run, y)).join(""));
    lines.forEach((line, rank) => {
      const through = (run) => pathThrough(run.map(({ x, result }) => [x, y(heights[rank](result))]));
      line.setAttribute("d", heights[rank] ? runs.map(through).join("") : "");
    });
    setAttributes(dot, { cx: axis.x(value), cy: y(heights[0](present)) });
    const texts = output.classes.length ? ["0%", "100%"] : endTexts(span);
    ends.forEach((end, side) => setText(end, texts[side]));
    if (labels.textContent !== axis.labels.map(({ text }) => text).join("")) {
      const label = ({ text, x, anchor }) => shape("text", { x, y: height - 3, "text-anchor": anchor }, text);
      labels.replaceChildren(...axis.labels.map(label));
    }
  }

  const caption = element("span", {}, ...breakable(labelOf(output)));
  return { node: element("div", { class: "trace" }, caption, picture), draw };
}

// Setting the same text again would lay it out again.
function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// `panels` has a row for each input, with a panel for each output.
function drawTraces(panels, setting, prediction) {
  const points = tracePoints(setting);
  const spans = PROFILE.outputs.map((output, k) => outputSpan(output, k, points));
  PROFILE.inputs.forEach((input, place) => {
    const value = setting[place];
    const shared = { points: points[place], axis: inputAxis(input, points[place], value), value };
    panels[place].forEach((panel, k) => panel.draw({ ...shared, span: spans[k], present: prediction.results[k] }));
  });
}
