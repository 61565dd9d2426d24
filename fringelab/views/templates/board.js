// One panel of the explorer, as an anywidget.
{% include "stage.js" %}

const WALL = 2;  // the tools are source, target, wall and erase

function render({ model, el }) {
  const canvas = Object.assign(document.createElement("canvas"), { role: "img", ariaLabel: "The map and the search" });
  el.classList.add("fringelab-board");
  el.append(canvas);
  let stage = null, stroke = null, drawing = Promise.resolve();

  async function draw() {
    const scene = model.get("scene"), view = model.get("view");
    const zoom = scene.crowded ? 1.4 : 1;  // drawn large and shrunk to fit, so its labels are small
    if (stage?.scene !== scene) stage = await Stage.create(canvas, scene, 420 * zoom, 340 * zoom);
    const read = (Type, bytes) => new Type(bytes.buffer.slice(bytes.byteOffset, bytes.byteOffset + bytes.byteLength));
    stage.draw({ ...view, places: read(Uint32Array, view.places), codes: read(Uint8Array, view.codes) });
  }

  // Add the cells on the way to this one, under a brush that is wide enough to see.
  function extend(place) {
    const [columns, rows] = stage.scene.size, reach = Math.floor(1.5 / stage.dot);
    const to = [place % columns, Math.floor(place / columns)], [x0, y0] = stroke.last ?? to;
    const count = Math.abs(to[0] - x0) + Math.abs(to[1] - y0);
    stage.pen.fillStyle = model.get("tool") === WALL ? "#404040" : "white";
    for (let i = 0; i <= count; i++) {
      // One step along x or y at a time, so that no diagonal move can slip through the wall.
      const across = Math.round(i * Math.abs(to[0] - x0) / (count || 1));
      const x = x0 + Math.sign(to[0] - x0) * across, y = y0 + Math.sign(to[1] - y0) * (i - across);
      for (let v = Math.max(0, y - reach); v <= Math.min(rows - 1, y + reach); v++)
        for (let u = Math.max(0, x - reach); u <= Math.min(columns - 1, x + reach); u++) {
          stroke.places.add(v * columns + u);
          stage.pen.fillRect(u * stage.dot, v * stage.dot, stage.dot, stage.dot);
        }
    }
    stroke.last = to;
  }

  canvas.onpointerdown = event => {
    if (!stage || event.button) return;
    const tool = model.get("tool"), place = stage.placeAt(event);
    if (tool < WALL) return model.send({ tool, places: [place] });
    canvas.setPointerCapture(event.pointerId);
    stroke = { places: new Set() };
    extend(place);
  };
  canvas.onpointermove = event => stroke && extend(stage.placeAt(event));
  canvas.onlostpointercapture = () => {
    if (stroke) model.send({ tool: model.get("tool"), places: [...stroke.places] });
    stroke = null;
  };

  const redraw = () => (drawing = drawing.then(draw, draw));
  const dim = () => el.classList.toggle("busy", model.get("busy"));
  // Draw when each answer is complete, even if it is the same, to wipe a stroke that did nothing.
  model.on("change:busy", () => (dim(), model.get("busy") || redraw()));
  redraw(), dim();
}

export default { render };
