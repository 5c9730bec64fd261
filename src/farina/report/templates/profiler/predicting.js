// The model's results by output, and what a reader must know about them. All arithmetic is in `compute`.

const NO_VALUE = "A formula of the model has no value for these inputs, as when it divides by zero.";
const MOST_NAMED_INPUTS = 3;

function resultOf(output, values) {
  const value = values[output.place];
  const details = output.place + 1;
  if (output.classes.length) return { value, probabilities: values.slice(details, details + output.classes.length) };
  if (!output.has_interval) return { value, lower: value, upper: value };
  return { value, lower: values[details], upper: values[details + 1] };
}

// For each setting a prediction, or null if the model has none.
function predict(settings) {
  return compute(settings).map((values) => {
    if (!values.every(Number.isFinite)) return null;
    return {
      results: PROFILE.outputs.map((output) => resultOf(output, values)),
      isExtrapolated: values[PROFILE.flag_place] === 1,
    };
  });
}

function clamped(value, span) {
  return Math.min(Math.max(value, span.low), span.high);
}

function isWithin(value, span) {
  return Math.abs(value - clamped(value, span)) <= 1e-9 * (span.high - span.low);
}

function impossibility(input, value) {
  if (input.least !== null && value < input.least) return `it cannot be below ${withUnit(input.least, input)}`;
  if (input.most !== null && value > input.most) return `it cannot be above ${withUnit(input.most, input)}`;
  return null;
}

// The inputs whose value lies outside one of their spans, each with that value.
function outside(setting, which) {
  const numbers = PROFILE.inputs.map((input, k) => ({ input, value: setting[k] }));
  return numbers.filter(({ input, value }) => !input.levels.length && !isWithin(value, input[which]));
}

function beyondMeasuredNote(beyond) {
  const causes = beyond.slice(0, MOST_NAMED_INPUTS).map(({ input, value }) => {
    const entered = withUnit(settingText(value, 12), input);
    return `${input.title} is ${entered}, where ${spanText(input.measured, input)} was measured`;
  });
  if (beyond.length > causes.length) causes.push(`and so for ${beyond.length - causes.length} more`);
  return `Extrapolated: ${causes.join("; ")}. Do not rely on these results.`;
}

function testedOnlyNote(beyond) {
  const spans = beyond.map(({ input }) => `${input.title} ${spanText(input.trained, input)}`);
  return `Measured, but only in the rows kept back to test the model, which learned from ${listed(spans, 2)}.`;
}

// Why the model flags a setting: a `text`, and whether it `isWarning`. Null if it does not.
function noteOn(setting, prediction) {
  if (!prediction.isExtrapolated) return null;
  const beyondMeasured = outside(setting, "measured");
  if (beyondMeasured.length) return { text: beyondMeasuredNote(beyondMeasured), isWarning: true };
  const beyondTrained = outside(setting, "trained");
  if (beyondTrained.length) {
    const [atTheEdge] = predict([setting.map((value, k) => clamped(value, PROFILE.inputs[k].trained))]);
    if (atTheEdge && !atTheEdge.isExtrapolated) return { text: testedOnlyNote(beyondTrained), isWarning: false };
  }
  const text = "Extrapolated: each input is within its range, but the model saw no setting like this.";
  return { text: `${text} Do not rely on these results.`, isWarning: true };
}
