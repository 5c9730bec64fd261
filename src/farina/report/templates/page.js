{
  const PRINTED_WIDTH = 680; // pixels between the margins of A4
  const PRINTED_TYPE = 0.8; // of a table's size on the screen

  // A table says when it scrolls.
  for (const hint of document.querySelectorAll(".scrolls")) {
    const frame = hint.nextElementSibling;
    new ResizeObserver(() => {
      hint.hidden = frame.scrollWidth <= frame.clientWidth + 1;
    }).observe(frame);
  }

  // A figure that had to shrink can be shown at its own size.
  for (const button of document.querySelectorAll(".enlarge")) {
    const figure = button.closest("figure");
    const picture = figure.querySelector("img");
    const toggle = () => {
      if (button.hidden) return;
      button.textContent = figure.classList.toggle("enlarged") ? "Shrink" : "Enlarge";
    };
    button.addEventListener("click", toggle);
    picture.addEventListener("click", toggle);
    new ResizeObserver(() => {
      button.hidden = figure.clientWidth >= 0.9 * picture.getAttribute("width");
    }).observe(figure);
  }

  // Paper can neither unfold nor scroll.
  let unfolded = [];
  addEventListener("beforeprint", () => {
    const folded = Array.from(document.querySelectorAll("details:not([open])"));
    unfolded.push(...folded.filter((details) => details.querySelector("table, figure")));
    for (const details of unfolded) details.open = true;
    for (const table of document.querySelectorAll(".scroll > table")) {
      table.style.width = "min-content";
      const shrink = Math.min(1, PRINTED_WIDTH / (PRINTED_TYPE * table.offsetWidth));
      table.style.width = "";
      table.style.setProperty("--shrink", shrink);
    }
  });
  addEventListener("afterprint", () => {
    for (const details of unfolded) details.open = false;
    unfolded = [];
  });
}
