// Draws a search on a canvas, for the replay and the explorer. `layout` comes from canvas.py, and
// a node is its index in that layout. Lengths are in CSS pixels.

// A GridCanvas or a GraphCanvas, which takes no more room than `width` by `height` if it can.
async function fitCanvas(canvas, layout, width, height) {
  if (!layout.terrain) return new GraphCanvas(canvas, layout, width, height);
  const terrain = new Image();
  terrain.src = layout.terrain;
  await terrain.decode();
  return new GridCanvas(canvas, layout, width, height, terrain);
}

class SearchCanvas {
  constructor(canvas, layout) {
    this.canvas = canvas;
    this.layout = layout;
    this.pen = canvas.getContext("2d");
  }

  resize(width, height) {
    this.width = width;
    this.height = height;
    this.canvas.width = Math.ceil(2 * width);
    this.canvas.height = Math.ceil(2 * height);
    this.canvas.style.width = `${width}px`;
    this.pen.scale(2, 2);
  }

  // Node indices[i] gets the colour palette[codes[i]], or none if that code is 0.
  draw({ indices = [], codes = [], palette = [], jumps = [], path = [], source, targets, current = null }) {
    this.pen.fillStyle = "white";
    this.pen.lineJoin = "round";
    this.pen.fillRect(0, 0, this.width + 1, this.height + 1);
    this.drawSpace({ indices, codes, palette, jumps, path });
    this.circle(source, this.endSize);
    this.strokeWithRim();
    for (const target of targets) {
      const [x, y] = this.point(target);
      this.pen.beginPath();
      this.pen.rect(x - this.endSize / 2, y - this.endSize / 2, this.endSize, this.endSize);
      this.strokeWithRim();
    }
    if (current !== null) {
      this.circle(current, Math.max(this.nodeSize, 8) + 12);
      this.stroke("#D55E00", 2.5);
    }
  }

  // Where the pointer is, in the picture's own pixels.
  pointer(event) {
    const box = this.canvas.getBoundingClientRect();
    return [(event.clientX - box.left) * this.width / box.width, (event.clientY - box.top) * this.height / box.height];
  }

  drawLines(pairs, colour, width) {
    this.pen.beginPath();
    for (const [from, to] of pairs) {
      this.pen.moveTo(...this.point(from));
      this.pen.lineTo(...this.point(to));
    }
    this.stroke(colour, width);
  }

  drawPath(path) {
    this.pen.beginPath();
    for (const node of path) this.pen.lineTo(...this.point(node));
    this.strokeWithRim();
  }

  circle(node, diameter) {
    this.pen.beginPath();
    this.pen.arc(...this.point(node), diameter / 2, 0, 2 * Math.PI);
  }

  stroke(strokeStyle, lineWidth) {
    Object.assign(this.pen, { strokeStyle, lineWidth }).stroke();
  }

  strokeWithRim() {
    this.stroke("white", 4);
    this.stroke("black", 2);
  }
}

class GridCanvas extends SearchCanvas {
  constructor(canvas, layout, width, height, terrain) {
    super(canvas, layout);
    [this.columns, this.rows] = layout.size;
    this.nodeSize = Math.min(width / this.columns, height / this.rows, 40);
    this.endSize = Math.max(this.nodeSize, 10);
    this.resize(this.columns * this.nodeSize, this.rows * this.nodeSize);
    this.terrain = terrain;
    this.colours = document.createElement("canvas");  // a pixel for each of the terrain's
    this.colours.width = terrain.width;
    this.colours.height = terrain.height;
  }

  cell(node) {
    return [node % this.columns, Math.floor(node / this.columns)];
  }

  point(node) {
    return this.cell(node).map(position => (position + 0.5) * this.nodeSize);
  }

  nodeAt(event) {
    const [x, y] = this.pointer(event);
    const clamp = (length, count) => Math.max(0, Math.min(count - 1, Math.floor(length / this.nodeSize)));
    return clamp(y, this.rows) * this.columns + clamp(x, this.columns);
  }

  drawSpace({ indices, codes, palette, jumps, path }) {
    const image = new ImageData(this.colours.width, this.colours.height);
    codes.forEach((code, i) => {
      if (!code) return;
      const [column, row] = this.cell(indices[i]);
      const x = Math.floor(column * image.width / this.columns);
      const y = Math.floor(row * image.height / this.rows);
      const offset = 4 * (y * image.width + x);
      image.data.set(palette[code], offset);
      image.data[offset + 3] = 255;
    });
    this.colours.getContext("2d").putImageData(image, 0, 0);
    this.pen.imageSmoothingEnabled = this.nodeSize < 1;
    for (const picture of [this.terrain, this.colours]) this.pen.drawImage(picture, 0, 0, this.width, this.height);
    this.drawLines(jumps, "#56B4E9", 0.8);
    this.drawPath(path);
  }
}

class GraphCanvas extends SearchCanvas {
  constructor(canvas, layout, width, height) {
    super(canvas, layout);
    this.labelled = layout.labels.length > 0;
    this.nodeSize = this.labelled ? 15 : Math.max(1.5, Math.min(10, width / 3 / Math.sqrt(layout.points.length)));
    this.endSize = Math.max(this.nodeSize + 5, 10);
    // Text keeps its size while the graph shrinks to fit. Many labels would then collide, so a
    // crowded graph is left too large, for the page to scroll.
    const leastScale = layout.crowded ? 340 : 100;
    this.origin = [0, 0];
    this.scale = Math.max(width, height, leastScale);
    let box = this.bounds();
    while ((box.right - box.left > width || box.bottom - box.top > height) && this.scale > leastScale) {
      this.scale *= 0.97;
      box = this.bounds();
    }
    this.origin = [-box.left, -box.top];
    this.resize(box.right - box.left, box.bottom - box.top);
  }

  point(node) {
    return this.layout.points[node].map((position, axis) => this.origin[axis] + position * this.scale);
  }

  nodeAt(event) {
    const [x, y] = this.pointer(event);
    const gaps = this.layout.points.map((_, node) => this.point(node)).map(p => Math.hypot(p[0] - x, p[1] - y));
    return gaps.reduce((nearest, gap, node) => (gap < gaps[nearest] ? node : nearest), 0);
  }

  // The box that holds every node and text.
  bounds() {
    const box = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
    const include = (x, y, halfWidth, halfHeight) => {
      box.left = Math.min(box.left, x - halfWidth);
      box.right = Math.max(box.right, x + halfWidth);
      box.top = Math.min(box.top, y - halfHeight);
      box.bottom = Math.max(box.bottom, y + halfHeight);
    };
    this.layout.points.forEach((_, node) => include(...this.point(node), 16, 16));
    for (const { x, y, width, size } of this.texts()) include(x, y, width / 2 + 4, size / 2 + 4);
    return box;
  }

  // Each cost, name and note, with its centre.
  *texts() {
    const measured = (text, size, colour) => {
      this.pen.font = `${size}px sans-serif`;
      return { text, size, colour, width: this.pen.measureText(text).width };
    };
    for (const { tail, head, share, text } of this.layout.costs) {
      const [[x0, y0], [x1, y1]] = [this.point(tail), this.point(head)];
      yield { ...measured(text, 11, "#555"), x: x0 + share * (x1 - x0), y: y0 + share * (y1 - y0) };
    }
    for (const [node, { name, note, dx, dy }] of this.layout.labels.entries()) {
      const [x, y] = this.point(node);
      const side = Math.round(dx * 1.3);  // -1, 0 or 1
      const middle = y - dy * (note ? 25 : 18);
      const lines = [[measured(name, 13, "black"), note ? -7 : 0], [measured(note, 11, "#0060A0"), 7]];
      for (const [line, down] of lines) {
        if (line.text) yield { ...line, x: x + 13 * dx + side * line.width / 2, y: middle + down };
      }
    }
  }

  drawSpace({ indices, codes, palette, path }) {
    this.drawLines(this.layout.edges, "#ccc", this.labelled ? 1.2 : 0.6);
    if (this.labelled) {
      this.drawPath(path);
      if (this.layout.directed) this.layout.edges.forEach(edge => this.drawArrowhead(edge));
    }
    this.layout.points.forEach((_, node) => {
      this.fillNode(node, "white");
      this.stroke("#bbb", 1);
    });
    codes.forEach((code, i) => {
      if (code) this.fillNode(indices[i], `rgb(${palette[code]})`);
    });
    if (!this.labelled) this.drawPath(path);
    Object.assign(this.pen, { textAlign: "center", textBaseline: "middle", strokeStyle: "white", lineWidth: 5 });
    for (const { text, size, colour, x, y } of this.texts()) {
      Object.assign(this.pen, { font: `${size}px sans-serif`, fillStyle: colour });
      this.pen.strokeText(text, x, y);
      this.pen.fillText(text, x, y);
    }
  }

  fillNode(node, colour) {
    this.circle(node, this.nodeSize);
    this.pen.fillStyle = colour;
    this.pen.fill();
  }

  drawArrowhead([tail, head]) {
    const [[x0, y0], [x1, y1]] = [this.point(tail), this.point(head)];
    this.pen.save();
    this.pen.translate(x1, y1);
    this.pen.rotate(Math.atan2(y1 - y0, x1 - x0));
    this.pen.fillStyle = "#888";
    this.pen.fill(new Path2D("M-8 0 l-9 4 v-8 z"));
    this.pen.restore();
  }
}
