// The player in replay.html. Its data come from replay.py.
const packed = new Blob([Uint8Array.from(atob("{{ data }}"), letter => letter.charCodeAt(0))]);
const data = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).json();
const [changeStep, changeNode, changeState] = data.changes;
const lastStep = data.steps.node.length - 1;
const states = new Uint8Array(data.indices.length);

const element = id => document.getElementById(id);
const slider = element("slider");
const unit = element("by");

let canvas;
let step = 0;
let changesApplied = 0;
let timer = null;

function numberText(value) {
  return (value < 1e308 ? value : Infinity).toLocaleString("en", { maximumSignificantDigits: value % 1 ? 6 : 21 });
}

function story() {
  if (!step) return "No node has been visited yet.";
  const [node, g, f, action] = ["node", "g", "f", "action"].map(name => data.steps[name][step]);
  const h = Number((f - g).toPrecision(12));
  const sum = `g ${numberText(g)} + h ${numberText(h)} = f ${numberText(f)}`;
  return `Visit to ${data.names[node]}, with ${sum}: ${data.actions[action]}.`;
}

// A crowded graph can be wider than a narrow page.
function scrollToShow(node) {
  const frame = element("frame");
  const [x] = canvas.point(node);
  if (x < frame.scrollLeft + 20 || x > frame.scrollLeft + frame.clientWidth - 20) {
    frame.scrollLeft = x - frame.clientWidth / 2;
  }
}

function show(wanted) {
  if (wanted < step) {
    changesApplied = 0;
    states.fill(0);
  }
  step = wanted;
  while (changeStep[changesApplied] <= step) {
    states[changeNode[changesApplied]] = changeState[changesApplied];
    changesApplied++;
  }
  canvas.draw({
    indices: data.indices,
    codes: states,
    palette: data.palette,
    source: data.source,
    targets: data.targets,
    jumps: data.jumps.filter(([, , firstStep]) => firstStep <= step),
    path: step === lastStep ? data.path : [],
    current: step ? data.indices[data.steps.node[step]] : null,
  });
  if (step) scrollToShow(data.indices[data.steps.node[step]]);
  for (const name of {{ counters | tojson }}) {
    element(name).textContent = numberText(name === "visited" ? step : data.steps[name][step]);
  }
  element("story").textContent = story();
  data.states.forEach((state, index) => {
    const count = states.filter(each => each === state).length;
    document.querySelectorAll(".count")[index].textContent = count === 1 ? " (1 node)" : ` (${numberText(count)} nodes)`;
  });
}

function moveSlider(distance) {
  slider.valueAsNumber += distance;
  show(unit.value === "step" ? slider.valueAsNumber : data.iterationEnds[slider.valueAsNumber]);
  element("back").disabled = slider.valueAsNumber === 0;
  element("next").disabled = slider.value === slider.max;
}

function changeUnit() {
  pause();
  slider.max = unit.value === "step" ? lastStep : data.iterationEnds.length - 1;
  slider.value = unit.value === "step" ? step : data.iterationEnds.findIndex(end => end >= step);
  moveSlider(0);
}

function pause() {
  clearInterval(timer);
  timer = null;
  element("play").textContent = "Play";
}

function play() {
  if (slider.value === slider.max) slider.value = 0;
  element("play").textContent = "Pause";
  timer = setInterval(() => {  // about 15 seconds in all, or less
    moveSlider(Math.ceil(slider.max / 300));
    if (slider.value === slider.max) pause();
  }, Math.min(800, Math.max(50, 15000 / slider.max)));
}

function moveOnce(distance) {
  pause();
  moveSlider(distance);
}

// The picture is drawn for the width that it has, since shrinking it would shrink its text too.
async function fitToPage() {
  canvas = await fitCanvas(element("view"), data.layout, Math.min(760, document.body.clientWidth || 760), 420);
  show(step);
}

fitToPage().then(() => {
  window.onresize = fitToPage;
  slider.oninput = () => moveSlider(0);
  unit.onchange = changeUnit;
  element("play").onclick = () => (timer ? pause() : play());
  element("back").onclick = () => moveOnce(-1);
  element("next").onclick = () => moveOnce(1);
  element("still").hidden = true;
  element("player").hidden = false;
  unit.value = data.by;
  changeUnit();
});
