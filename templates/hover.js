for (const plot of document.querySelectorAll("[data-hover]")) {
  const points = JSON.parse(plot.dataset.hover);
  const cursor = plot.appendChild(document.createElement("div"));
  const tip = plot.appendChild(document.createElement("div"));
  cursor.className = "cursor";
  tip.className = "tip";
  const show = (event) => {
    const box = plot.getBoundingClientRect();
    const distance = ([place]) => Math.abs(place - (100 * (event.clientX - box.left)) / box.width);
    const [place, text] = points.reduce((best, point) => (distance(point) < distance(best) ? point : best));
    tip.textContent = text;
    cursor.style.left = tip.style.left = `${place}%`;
    tip.style.transform = `translateX(-${place}%)`;
    plot.classList.add("pointed");
  };
  plot.addEventListener("pointermove", show);
  plot.addEventListener("pointerdown", show);
  plot.addEventListener("mouseleave", () => plot.classList.remove("pointed"));
}
