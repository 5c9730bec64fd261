// Mixtures keep their total.

// The setting with one input moved. The other parts of a mixture keep their proportions, which is Cox's direction.
function moved(setting, place, value) {
  const changed = [...setting];
  changed[place] = value;
  const mixture = PROFILE.mixture;
  if (!mixture?.places.includes(place)) return changed;
  const others = mixture.places.filter((other) => other !== place);
  const sum = others.reduce((total, other) => total + setting[other], 0);
  const room = Math.max(mixture.total - value, 0);
  for (const other of others) changed[other] = room * (sum ? setting[other] / sum : 1 / others.length);
  return changed;
}

// Pasted rows are predicted as they stand, so one that misses the total is told.
function missedTotal(setting) {
  const mixture = PROFILE.mixture;
  if (!mixture) return null;
  const sum = mixture.places.reduce((total, place) => total + setting[place], 0);
  if (Math.abs(sum - mixture.total) <= mixture.tolerance * mixture.total) return null;
  return `The mixture adds up to ${settingText(sum)}, not ${mixture.total}.`;
}
