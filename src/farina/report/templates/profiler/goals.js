// Picking from the front under the reader's own weights and limits, by the rule of analysis/goals.py.

// 1 at the least acceptable value: the limit, or else the worst one measured. 0 at the target or the best.
function objective(goal, value) {
  const { measured } = goal;
  const low = goal.least ?? measured.low;
  const high = goal.most ?? measured.high;
  const narrowest = 1e-3 * (measured.high - measured.low);
  if (goal.target !== null) {
    const room = value < goal.target ? goal.target - low : high - goal.target;
    return Math.abs(value - goal.target) / Math.max(room, narrowest);
  }
  const gain = goal.aim === "maximize" ? value - low : high - value;
  return 1 - gain / Math.max(high - low, narrowest);
}

// A setting that the search left on a limit may pass it by a last digit here.
function meetsLimits(goals, values) {
  return goals.every(({ place, measured, least, most }) => {
    const slack = 1e-9 * (measured.high - measured.low);
    return values[place] >= (least ?? -Infinity) - slack && values[place] <= (most ?? Infinity) + slack;
  });
}

// The weighted geometric mean of the ramps. A ramp extends to `ideal` where that beats the measured best.
function desirability(aims, objectives, ideal) {
  const totalWeight = aims.reduce((total, aim) => total + aim.weight, 0);
  return aims.reduce((product, aim, k) => {
    const ramp = clamped((1 - objectives[k]) / (1 - Math.min(ideal[k], 0)), { low: 0, high: 1 });
    return product * ramp ** (aim.weight / totalWeight);
  }, 1);
}

// Of points that meet the limits. Where all have a desirability of 0, the one that comes nearest.
function mostDesirable(goals, points) {
  const aims = goals.filter((goal) => goal.aim !== "within" && goal.weight > 0);
  const objectives = points.map(({ values }) => aims.map((aim) => objective(aim, values[aim.place])));
  const ideal = aims.map((_, k) => Math.min(...objectives.map((own) => own[k])));
  const ranked = objectives.map((own, k) => {
    return { point: points[k], overall: desirability(aims, own, ideal), worst: Math.max(...own) };
  });
  ranked.sort((a, b) => b.overall - a.overall || a.worst - b.worst);
  return ranked[0].point;
}
