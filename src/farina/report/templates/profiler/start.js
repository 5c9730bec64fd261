// Starting the profiler, as the reader left it if they come back to the page.

const explorer = PROFILE.has_sliders ? new Explorer() : null;
const front = explorer && PROFILE.front.length > 1 ? new Front(explorer) : null;
const pasting = new Pasting();

// What was left counts only for the same study. A page that has been written again may have other inputs or goals.
const MEMORY = `farina profiler ${location.pathname}`;
const STUDY = JSON.stringify([PROFILE.inputs, PROFILE.goals]);

// A browser may refuse storage, or lack room. The page then starts afresh.
function recall() {
  try {
    const left = JSON.parse(sessionStorage.getItem(MEMORY));
    return left?.study === STUDY ? left : {};
  } catch {
    return {};
  }
}

function remember() {
  const left = { study: STUDY, setting: explorer?.setting, goals: front?.fields.texts, pasted: byId("paste").value };
  try {
    sessionStorage.removeItem(MEMORY);
    sessionStorage.setItem(MEMORY, JSON.stringify(left));
  } catch {
    // as for `recall`
  }
}

const recalled = recall();
explorer?.load(recalled.setting ?? PROFILE.start);
if (front && recalled.goals) front.fields.texts = recalled.goals;
front?.judge();
byId("paste").value = recalled.pasted ?? "";
pasting.update();
addEventListener("pagehide", remember);
