// A table that is too wide for the screen wraps its cells. If that is not enough, it becomes a card for each row.
function fitTables() {
  const frames = [...document.querySelectorAll(".scroller")];
  const tooWide = () => frames.filter((frame) => frame.scrollWidth > frame.clientWidth + 1);
  for (const frame of frames) frame.classList.remove("wrapped", "cards");
  for (const frame of tooWide()) frame.classList.add("wrapped");
  for (const frame of tooWide()) {
    const [head, ...rows] = frame.querySelector("table").rows;
    for (const row of rows) for (const cell of row.cells) cell.dataset.name = head.cells[cell.cellIndex].textContent;
    frame.classList.add("cards");
  }
}
let fittedWidth = innerWidth;
fitTables();
document.addEventListener("toggle", fitTables, true);
// A phone resizes its window whenever its address bar slides away.
addEventListener("resize", () => fittedWidth !== (fittedWidth = innerWidth) && fitTables());
