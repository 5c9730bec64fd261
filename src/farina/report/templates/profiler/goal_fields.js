// The fields in which a reader changes the goals' weights and limits.

const GOAL_PARTS = { weight: "Weight", least: "Lower limit", most: "Upper limit" };

function aimText(goal) {
  if (goal.aim === "target") return `Bring ${labelOf(goal)} to ${goal.target}`;
  const verbs = { minimize: "Minimize", maximize: "Maximize", within: "Keep" };
  return `${verbs[goal.aim]} ${labelOf(goal)}`;
}

// An empty limit is no limit.
function readGoalPart(part, text, unit) {
  if (part !== "weight") return text.trim() ? readNumber(text, unit) : { value: null };
  const entry = readNumber(text, "");
  return entry.value < 0 ? { problem: "it cannot be below 0" } : entry;
}

class GoalFields {
  constructor(onChange) {
    this.fields = PROFILE.goals.map((goal) => {
      const fields = Object.entries(GOAL_PARTS).map(([part, name]) => {
        const label = `${name} of ${goal.title}`;
        const node = numberField({ "aria-label": label });
        node.hidden = part === "weight" && goal.aim === "within";
        node.addEventListener("input", onChange);
        return { part, label, node };
      });
      byId("goals").append(tableRow([element("span", {}, ...breakable(aimText(goal))), ...fields.map(({ node }) => node)]));
      return fields;
    });
    this.reset();
  }

  reset() {
    this.texts = PROFILE.goals.flatMap((goal) => Object.keys(GOAL_PARTS).map((part) => goal[part] ?? ""));
  }

  get texts() {
    return this.fields.flat().map(({ node }) => node.value);
  }

  set texts(texts) {
    this.fields.flat().forEach(({ node }, k) => (node.value = texts[k]));
  }

  // The `goals` as typed, and any `problems` with them.
  read() {
    const problems = [];
    const goals = PROFILE.goals.map((original, k) => {
      const goal = { ...original };
      for (const { part, label, node } of this.fields[k]) {
        const { value, problem } = readGoalPart(part, node.value, goal.unit);
        goal[part] = value;
        node.setAttribute("aria-invalid", Boolean(problem));
        if (problem) problems.push(`${label}: ${problem}.`);
      }
      if ((goal.least ?? -Infinity) > (goal.most ?? Infinity)) {
        problems.push(`The lower limit of ${goal.title} is above its upper one.`);
      }
      return goal;
    });
    if (goals.every((goal) => goal.aim === "within" || goal.weight === 0)) {
      problems.push("Give at least one goal a weight above 0.");
    }
    return { goals, problems };
  }
}
