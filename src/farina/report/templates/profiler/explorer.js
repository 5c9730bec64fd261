// The present setting. Fields, results and traces all follow from it, so they cannot disagree.

class Explorer {
  constructor() {
    this.problems = new Map(); // by the input's place
    this.listeners = [];
    this.controls = PROFILE.inputs.map((input, place) => controlOf(input, place, (entry) => this.enter(place, entry)));
    this.panels = PROFILE.inputs.map((input) => PROFILE.outputs.map((output, k) => tracePanel(input, output, k)));
    this.controls.forEach((control, place) => {
      const traces = element("div", { class: "traces" }, ...this.panels[place].map((panel) => panel.node));
      byId("inputs").append(element("div", { class: "input" }, control.node, traces));
    });
    for (const { name, setting } of [...PROFILE.offers, { name: "Typical setting", setting: PROFILE.start }]) {
      byId("offers").append(button(name, () => this.load(setting)));
    }
  }

  load(setting) {
    this.setting = setting;
    this.move = null;
    this.problems.clear();
    this.controls.forEach((control, place) => control.show(setting[place]));
    this.redraw();
  }

  enter(place, { value, problem }) {
    if (problem) this.problems.set(place, problem);
    else this.change(place, value);
    this.redraw();
  }

  change(place, value) {
    // A move counts from where it began, so that a mixture's proportions survive a visit to the whole total.
    if (this.move?.place !== place) this.move = { place, from: this.setting };
    const before = this.setting;
    this.setting = moved(this.move.from, place, value);
    this.problems.delete(place);
    this.setting.forEach((now, other) => {
      if (other === place || now === before[other]) return;
      this.controls[other].show(now);
      this.problems.delete(other);
    });
  }

  notes(prediction) {
    if (prediction) return [noteOn(this.setting, prediction)].filter(Boolean);
    const texts = [...this.problems].map(([place, problem]) => `${PROFILE.inputs[place].title}: ${problem}.`);
    return (texts.length ? texts : [NO_VALUE]).map((text) => ({ text, isWarning: true }));
  }

  redraw() {
    const [prediction] = this.problems.size ? [null] : predict([this.setting]);
    showReadout(prediction, this.notes(prediction));
    byId("inputs").classList.toggle("without-result", !prediction);
    if (prediction) drawTraces(this.panels, this.setting, prediction);
    for (const listener of this.listeners) listener(this.setting);
  }
}
