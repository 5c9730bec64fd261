const form = document.querySelector("#calculator form");

function update() {
  const x = Array.from(form.elements, (field) => (field.value === "" ? NaN : Number(field.value)));
  const values = x.every(Number.isFinite) ? compute(x) : [];
  const rows = RESULTS.map(({ name, levels }, k) => {
    const row = document.createElement("tr");
    const known = Number.isFinite(values[k]);
    row.insertCell().textContent = name;
    row.insertCell().textContent = !known ? "–" : levels ? levels[values[k]] : Number(values[k].toPrecision(5));
    row.dataset.value = values[k];
    return row;
  });
  document.querySelector("#calculator tbody").replaceChildren(...rows);
}

form.addEventListener("input", update);
form.addEventListener("submit", (event) => event.preventDefault());
update();
