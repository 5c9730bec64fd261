// The trade-off front, as a picture and as a table. Either loads a setting.

const FRONT = { width: 320, height: 190, left: 46, right: 308, top: 10, bottom: 168 };

class Front {
  constructor(explorer) {
    this.explorer = explorer;
    this.outcomes = PROFILE.goals.filter((goal) => !goal.is_set);
    this.points = predict(PROFILE.front).map((prediction, k) => this.pointOf(k, prediction));
    this.fields = new GoalFields(() => this.pick());
    const headings = ["Setting", ...[...PROFILE.inputs, ...this.outcomes].map(labelOf)];
    byId("front").append(table(headings, this.points.map((point) => point.row)));
    byId("reset-goals").addEventListener("click", () => {
      this.fields.reset();
      this.pick();
    });
    this.addPlot();
    explorer.listeners.push((setting) => this.markLoaded(setting));
  }

  pointOf(index, prediction) {
    const setting = PROFILE.front[index];
    const number = index + 1;
    const load = () => this.explorer.load(setting);
    const values = [...prediction.results.map((result) => result.value), ...PROFILE.inputs_with_goals[index]];
    const row = tableRow([
      button(`Load ${number}`, load),
      ...PROFILE.inputs.map((input, k) => inputText(input, setting[k])),
      ...this.outcomes.map(({ place }) => fixed(values[place], decimalsFor(values[place], 4))),
    ]);
    const dot = shape("circle", { r: 5 }, shape("title", {}, `Load setting ${number}`));
    dot.addEventListener("click", load);
    return { setting, values, number, row, dot };
  }

  addPlot() {
    const [across, up] = ["Across", "Up"].map((name, side) => {
      const options = PROFILE.goals.map((goal) => element("option", { value: goal.place }, labelOf(goal)));
      const list = element("select", { autocomplete: "off" }, ...options);
      list.selectedIndex = side ? rivalGoal() : 0;
      list.addEventListener("input", () => draw());
      return { list, label: element("label", {}, name, list) };
    });
    const box = `0 0 ${FRONT.width} ${FRONT.height}`;
    const picture = shape("svg", { viewBox: box, role: "img", "aria-label": "The settings of the table below" });
    const draw = () => picture.replaceChildren(...this.plotted(across.list.value, up.list.value));
    byId("front-plot").append(up.label, picture, across.label);
    draw();
  }

  plotted(across, up) {
    const { height, left, right, top, bottom } = FRONT;
    const [xSpan, ySpan] = [across, up].map((k) => spanOf(this.points.map(({ values }) => values[k])));
    const x = scale(xSpan, left + 10, right - 10);
    const y = scale(ySpan, bottom - 10, top + 10);
    const [xEnds, yEnds] = [xSpan, ySpan].map(endTexts);
    const labels = ["low", "high"].flatMap((end, side) => [
      shape("text", { x: x(xSpan[end]), y: height - 8, "text-anchor": "middle" }, xEnds[side]),
      shape("text", { x: left - 4, y: y(ySpan[end]) + 3, "text-anchor": "end" }, yEnds[side]),
    ]);
    const dots = this.points.map(({ dot, values }) => setAttributes(dot, { cx: x(values[across]), cy: y(values[up]) }));
    const frame = shape("rect", { class: "frame", x: left, y: top, width: right - left, height: bottom - top });
    return [frame, ...labels, ...dots];
  }

  markLoaded(present) {
    for (const { setting, row, dot } of this.points) {
      const isLoaded = setting.every((value, k) => value === present[k]);
      row.classList.toggle("loaded", isLoaded);
      dot.classList.toggle("loaded", isLoaded);
      if (isLoaded) dot.parentNode.append(dot); // in front of its neighbors
    }
  }

  // Marks the points that miss a limit, and gives the best of the others, if there is one.
  judge() {
    const { goals, problems } = this.fields.read();
    if (problems.length) return this.refuse(problems.join(" "));
    const eligible = this.points.filter(({ values }) => meetsLimits(goals, values));
    for (const point of this.points) {
      for (const node of [point.row, point.dot]) node.classList.toggle("missed", !eligible.includes(point));
    }
    if (!eligible.length) return this.refuse("None of these settings meets the limits, so none is picked.");
    const best = mostDesirable(goals, eligible);
    byId("pick").className = "";
    const among = `Of ${counted(eligible.length, "setting")} within the limits`;
    byId("pick").textContent = `${among}, the best is number ${best.number}: ${described(best.setting)}.`;
    return best;
  }

  refuse(reason) {
    byId("pick").className = "caution";
    byId("pick").textContent = reason;
    return null;
  }

  pick() {
    const best = this.judge();
    if (best) this.explorer.load(best.setting);
  }
}

// The goal likeliest to pull against the first one.
function rivalGoal() {
  const aims = [...PROFILE.goals.keys()].filter((k) => k > 0 && PROFILE.goals[k].aim !== "within");
  return aims.find((k) => PROFILE.goals[k].aim !== PROFILE.goals[0].aim) ?? aims.at(-1) ?? PROFILE.goals.length - 1;
}

function described(setting) {
  return listed(PROFILE.inputs.map((input, k) => `${input.title} ${withUnit(inputText(input, setting[k]), input)}`));
}
