// Each chart gives its readings to a pointer, a finger and the arrow keys. They are parsed at the first use.
const tip = Object.assign(document.createElement("div"), { className: "tip", role: "status" });
document.body.append(tip);
let pointed = null;

function hide() {
  pointed?.classList.remove("pointed");
  tip.replaceChildren();
  pointed = null;
}

function line(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function show(figure, { labels, places, texts }, index) {
  const [[left, top], [name, ...values]] = [places[index], texts[index]];
  hide();
  (pointed = figure).classList.add("pointed");
  figure.style.setProperty("--left", `${left}%`);
  figure.style.setProperty("--top", top < 0 ? "-200vh" : `${top}%`);
  tip.append(line("b", name), ...values.flatMap((value, at) => (value ? line("div", labels[at] ? `${labels[at]}: ${value}` : value) : [])));
  // Above the chart, where it hides no data and no finger hides it.
  const box = figure.querySelector(".plot").getBoundingClientRect();
  tip.style.left = "0";
  const x = box.left + (box.width * left) / 100 - tip.offsetWidth / 2;
  tip.style.left = `${scrollX + Math.max(4, Math.min(x, document.documentElement.clientWidth - tip.offsetWidth - 4))}px`;
  tip.style.top = `${scrollY + Math.max(4, box.top - tip.offsetHeight - 2)}px`;
}

function least(places, measure) {
  const sizes = places.map(measure);
  return sizes.indexOf(Math.min(...sizes));
}

// Where readings are closer than a pointer can aim, its height chooses among them, so that a peak can be hit.
function nearest({ places, scattered }, box, event) {
  const across = ([left]) => Math.abs(box.left + (box.width * left) / 100 - event.clientX);
  const upwards = ([, top]) => Math.abs(box.top + (box.height * top) / 100 - event.clientY);
  const away = (place) => Math.hypot(across(place), upwards(place));
  if (scattered) return least(places, away);
  const reach = Math.max(event.pointerType === "touch" ? 6 : 2, Math.min(...places.map(across)));
  return least(places, (place) => (across(place) <= reach ? away(place) : Infinity));
}

// Up and down lead to the highest and the lowest value or, in a map, to the nearest reading that way.
function stepped({ places, scattered }, index, key) {
  const [left, top] = places[index];
  const vertical = (way) => {
    const cost = ([x, y]) => (y < 0 ? Infinity : -way * y);
    const next = ([x, y], at) => (way * (y - top) > 0 ? Math.abs(y - top) + Math.abs(x - left) : at === index ? 1e9 : Infinity);
    return least(places, scattered ? next : cost);
  };
  const moves = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: places.length - 1 };
  const to = key === "ArrowUp" ? vertical(-1) : key === "ArrowDown" ? vertical(1) : moves[key];
  return Math.max(0, Math.min(to, places.length - 1));
}

for (const source of document.querySelectorAll(".readings")) {
  const figure = source.parentNode;
  const plot = figure.querySelector(".plot");
  let parsed, index;
  const readings = () => (parsed ??= JSON.parse(source.textContent));
  const newest = () => Math.max(0, readings().texts.findLastIndex(([, first]) => first));
  const go = (to) => show(figure, readings(), (index = to));
  const point = (event) => {
    if (event.target.closest(".plot")) go(nearest(readings(), plot.getBoundingClientRect(), event));
  };
  plot.tabIndex = 0;
  figure.addEventListener("pointermove", point);
  figure.addEventListener("pointerdown", point);
  figure.addEventListener("pointerleave", (event) => event.pointerType !== "touch" && hide());
  plot.addEventListener("focus", () => pointed !== figure && go(index ?? newest()));
  plot.addEventListener("blur", () => pointed === figure && hide());
  plot.addEventListener("keydown", (event) => {
    const to = stepped(readings(), index ?? newest(), event.key);
    if (event.key === "Escape") hide();
    if (Number.isNaN(to) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    go(to);
  });
}
document.addEventListener("pointerdown", (event) => event.target.closest(".pointed .plot") || hide());
