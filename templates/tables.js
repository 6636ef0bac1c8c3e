// A table that is too wide for the screen becomes a card for each row, with the column's name over each value.
function fitTables() {
  const frames = [...document.querySelectorAll(".scroller")];
  for (const frame of frames) frame.classList.remove("cards");
  for (const frame of frames.filter((one) => one.scrollWidth > one.clientWidth + 1)) {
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
