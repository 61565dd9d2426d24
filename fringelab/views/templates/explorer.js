// The explorer's two pictures and their captions. explorer_widgets.py describes the model.
{% include "canvas.js" %}

const SETTINGS = {{ settings | tojson }};
const TOOLS = {{ tools | tojson }};

// The cells that the mouse has been dragged over, under a brush that is wide enough to see.
class Stroke {
  constructor(picture, colour) {
    this.picture = picture;
    this.colour = colour;
    this.nodes = new Set();
  }

  extendTo(node) {
    const [x1, y1] = this.picture.cell(node);
    const [x0, y0] = this.last ?? [x1, y1];
    const count = Math.abs(x1 - x0) + Math.abs(y1 - y0);
    for (let i = 0; i <= count; i++) {
      // One step along x or y at a time, so that no diagonal move can slip through the wall.
      const across = Math.round(i * Math.abs(x1 - x0) / (count || 1));
      this.brush(x0 + Math.sign(x1 - x0) * across, y0 + Math.sign(y1 - y0) * (i - across));
    }
    this.last = [x1, y1];
  }

  brush(centreX, centreY) {
    const { pen, columns, rows, nodeSize } = this.picture;
    const reach = Math.floor(1.5 / nodeSize);
    pen.fillStyle = this.colour;
    for (let y = Math.max(0, centreY - reach); y <= Math.min(rows - 1, centreY + reach); y++) {
      for (let x = Math.max(0, centreX - reach); x <= Math.min(columns - 1, centreX + reach); x++) {
        this.nodes.add(y * columns + x);
        pen.fillRect(x * nodeSize, y * nodeSize, nodeSize, nodeSize);
      }
    }
  }
}

// One side's picture and caption. It calls `onEdit(tool, nodes, map)` when the mouse is used on it.
class Side {
  constructor(element, currentTool, onEdit) {
    this.canvas = element.querySelector("canvas");
    this.caption = element.querySelector(".caption");
    let stroke = null;
    this.canvas.onpointerdown = event => {
      if (!this.picture || event.button) return;
      const tool = currentTool();
      if (tool === "source" || tool === "target") {
        onEdit(tool, [this.picture.nodeAt(event)], this.picture.layout.map);
      } else if (this.picture instanceof GridCanvas) {
        this.canvas.setPointerCapture(event.pointerId);
        stroke = new Stroke(this.picture, tool === "wall" ? "#404040" : "white");
        stroke.extendTo(this.picture.nodeAt(event));
      }
    };
    this.canvas.onpointermove = event => stroke?.extendTo(stroke.picture.nodeAt(event));
    this.canvas.onlostpointercapture = () => {
      if (stroke) onEdit(currentTool(), [...stroke.nodes], stroke.picture.layout.map);
      stroke = null;
    };
  }

  async draw(layout, search) {
    if (this.picture?.layout !== layout) this.picture = await fitCanvas(this.canvas, layout, 420, 340);
    const read = (Type, bytes) => new Type(bytes.buffer.slice(bytes.byteOffset, bytes.byteOffset + bytes.byteLength));
    this.picture.draw({ ...search, indices: read(Uint32Array, search.indices), codes: read(Uint8Array, search.codes) });
    this.caption.innerHTML = search.caption;
  }
}

function render({ model, el }) {
  const side = `<div class="side"><canvas role="img" aria-label="The map and the search"></canvas><div class="caption"></div></div>`;
  el.classList.add("fringelab-pictures");
  el.innerHTML = `<div class="sides">${side}${side}</div><div class="legend"></div><div role="status" hidden></div>`;
  const status = el.querySelector("[role=status]");
  const sides = [...el.querySelectorAll(".side")].map(each => new Side(each, () => TOOLS[model.get("tool")], addEdit));

  function unansweredEdits() {
    return model.get("edits").filter(edit => edit.number > model.get("answered").edit);
  }

  // A widget sends one change at a time, and merges those that wait. So a burst of clicks reaches
  // the kernel as one list, which it answers with one search.
  function addEdit(tool, nodes, map) {
    const waiting = unansweredEdits();
    const number = (waiting.at(-1)?.number ?? model.get("answered").edit) + 1;
    model.set("edits", [...waiting, { number, tool, nodes, map }]);
    model.save_changes();
  }

  // The browser decides this for itself, because a busy kernel cannot say that it is behind.
  function showStatus() {
    const changed = SETTINGS.some(name => model.get(name) !== model.get("answered")[name]);
    const behind = changed || unansweredEdits().length > 0;
    const waiting = "Searching… This waits for any running cell, and for the compilation of an algorithm's first use.";
    status.textContent = behind ? waiting : model.get("failure");
    status.hidden = !status.textContent;
    el.classList.toggle("out-of-date", !status.hidden);
  }

  async function draw() {
    const [layout, searches] = [model.get("map_layout"), model.get("searches")];
    await Promise.all(searches.map((search, index) => sides[index].draw(layout, search)));
    el.querySelector(".legend").innerHTML = model.get("legend");
    showStatus();
  }

  let drawing = draw();
  // A new answer is drawn even if its searches are the same, to wipe a stroke that did nothing.
  for (const name of ["answered", "searches", "failure"]) {
    model.on(`change:${name}`, () => {
      drawing = drawing.then(draw, draw);
    });
  }
  for (const name of [...SETTINGS, "edits"]) model.on(`change:${name}`, showStatus);
}

export default { render };
