// The results at the present setting, with any warning beside them.

const UNINFORMATIVE = "predicted no better than by guessing";

function resultParts(output, result) {
  if (!result) return ["no result"];
  if (output.classes.length) {
    return topClasses(result).map((code, rank) => {
      return element(rank ? "span" : "b", { class: `class rank-${rank}` }, classText(output, result, code));
    });
  }
  const [value, interval] = numberTexts(output, result);
  return [element("b", {}, value), " ", element("span", {}, interval)];
}

function resultCard(output, result) {
  const card = element("div", { class: "result" }, element("span", { class: "name" }, output.title));
  card.append(element("output", { "aria-label": output.title }, ...resultParts(output, result)));
  if (output.is_uninformative) card.append(element("span", { class: "doubt" }, UNINFORMATIVE));
  return card;
}

function showReadout(prediction, notes) {
  byId("results").replaceChildren(...PROFILE.outputs.map((output, k) => resultCard(output, prediction?.results[k])));
  const lines = notes.map((note) => element("p", { class: note.isWarning ? "caution" : "remark" }, note.text));
  byId("notes").replaceChildren(...lines);
}
