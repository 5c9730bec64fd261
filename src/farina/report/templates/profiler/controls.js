// An input's slider and field, or its list of categories. `onEntry` gets a `value`, or a `problem`.

function categoryControl(input, id, onEntry) {
  const options = input.levels.map((level) => element("option", { value: level.code }, level.name));
  const list = element("select", { id, autocomplete: "off" }, ...options);
  list.addEventListener("input", () => onEntry({ value: Number(list.value) }));
  return {
    node: element("div", { class: "control" }, element("label", { for: id }, ...breakable(labelOf(input))), list),
    show: (value) => (list.value = value),
  };
}

// A round number near the slider's position. Its ends are the measured ones exactly.
function sliderValue(input, position) {
  const { low, high } = input.measured;
  const step = 10 ** Math.floor(Math.log10((high - low) / 100));
  if (position < low + step / 2) return low;
  if (position > high - step / 2) return high;
  return Number((Math.round(position / step) * step).toPrecision(15));
}

function typedEntry(input, text) {
  const entry = readNumber(text, input.unit);
  const problem = entry.problem ?? impossibility(input, entry.value);
  return problem ? { problem } : entry;
}

function numberControl(input, id, onEntry) {
  const { low, high } = input.measured;
  const field = numberField({ id, "aria-describedby": `${id}-range ${id}-problem` });
  if (low >= 0) field.inputMode = "decimal"; // a phone's decimal keys lack a minus
  const slider = element("input", {
    type: "range",
    min: low,
    max: high,
    step: input.is_whole ? 1 : "any",
    autocomplete: "off",
    "aria-label": `Slider for ${input.title}`,
  });
  slider.disabled = low === high;
  const message = element("span", { class: "problem", id: `${id}-problem` });

  function mark({ value, problem }) {
    field.setAttribute("aria-invalid", Boolean(problem));
    field.classList.toggle("outside", !problem && !isWithin(value, input.measured));
    message.textContent = problem ?? "";
    if (!problem) slider.value = value;
  }

  function show(value) {
    const isEnd = value === low || value === high;
    field.value = settingText(value, isEnd ? 12 : 6);
    mark({ value });
  }

  field.addEventListener("input", () => {
    const entry = typedEntry(input, field.value);
    mark(entry);
    onEntry(entry);
  });
  slider.addEventListener("input", () => {
    const value = sliderValue(input, slider.valueAsNumber);
    show(value);
    onEntry({ value });
  });
  const label = element("label", { for: id }, ...breakable(labelOf(input)));
  const range = element("span", { class: "range", id: `${id}-range` }, `measured ${spanText(input.measured, input)}`);
  return { node: element("div", { class: "control" }, label, slider, field, range, message), show };
}

function controlOf(input, place, onEntry) {
  return (input.levels.length ? categoryControl : numberControl)(input, `profiler-input-${place}`, onEntry);
}
