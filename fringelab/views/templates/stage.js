// Draws a scene on a canvas, for the replay and the explorer. A place is a node's number in the
// scene, and on a grid it is y * width + x.
class Stage {
  // `width` and `height` are the most room that it may take, in CSS pixels.
  static async create(canvas, scene, width, height) {
    const stage = new Stage();
    Object.assign(stage, { canvas, scene, pen: canvas.getContext("2d") });
    if (scene.ground) {
      stage.ground = new Image();
      stage.ground.src = scene.ground;
      await stage.ground.decode();
      stage.fitGrid(width, height);
    } else stage.fitGraph(width, height);
    return stage;
  }

  resize(width, height) {
    Object.assign(this, { width, height });
    this.canvas.width = Math.ceil(2 * width), this.canvas.height = Math.ceil(2 * height);
    this.canvas.style.width = `${width}px`;
    this.pen.scale(2, 2);
  }

  fitGrid(width, height) {
    const [columns, rows] = this.scene.size;
    this.dot = Math.min(width / columns, height / rows, 40);
    this.resize(columns * this.dot, rows * this.dot);
    this.point = place => [(place % columns + 0.5) * this.dot, (Math.floor(place / columns) + 0.5) * this.dot];
    this.layer = document.createElement("canvas");  // a pixel for each of the ground's
    this.layer.width = this.ground.width, this.layer.height = this.ground.height;
  }

  fitGraph(width, height) {
    const { points, labels } = this.scene;
    const [across, down] = [0, 1].map(axis => points.reduce((most, p) => Math.max(most, p[axis]), 0));
    this.pen.font = "13px sans-serif";
    const widest = Math.max(...labels.flatMap(label => label.slice(0, 2)).map(text => this.pen.measureText(text).width));
    const [left, top] = labels.length ? [Math.min(16 + widest, width / 4), 42] : [10, 10];
    const scale = Math.min((width - 2 * left) / (across || 1e-9), (height - 2 * top) / (down || 1e-9));
    this.dot = labels.length ? 15 : Math.max(1.5, Math.min(10, width / 3 / Math.sqrt(points.length)));
    this.resize(2 * left + across * scale, 2 * top + down * scale);
    this.onPage = ([x, y]) => [left + x * scale, top + y * scale];
    this.point = place => this.onPage(points[place]);
  }

  // The place under the pointer: its cell, or the nearest node.
  placeAt(event) {
    const box = this.canvas.getBoundingClientRect();
    const x = (event.clientX - box.left) / box.width, y = (event.clientY - box.top) / box.height;
    if (this.ground) {
      const [columns, rows] = this.scene.size;
      const cell = (share, count) => Math.max(0, Math.min(count - 1, Math.floor(share * count)));
      return cell(y, rows) * columns + cell(x, columns);
    }
    const gaps = this.scene.points.map(this.onPage).map(p => Math.hypot(p[0] - x * this.width, p[1] - y * this.height));
    return gaps.reduce((best, gap, place) => (gap < gaps[best] ? place : best), 0);
  }

  // places[i] gets the colour palette[codes[i]], or none if that code is 0.
  draw({ places = [], codes = [], palette = [], jumps = [], path = [], ends = [], current = null }) {
    const pen = this.pen;
    pen.fillStyle = "white", pen.lineJoin = "round";
    pen.fillRect(0, 0, this.width + 1, this.height + 1);
    if (this.ground) {
      this.drawCells(places, codes, palette);
      this.links(jumps, "#56B4E9", 0.8);
      this.line(path);
    } else {
      const labelled = this.scene.labels.length;
      this.links(this.scene.edges, "#ccc", labelled ? 1.2 : 0.6);
      if (labelled) this.line(path), this.drawArrows();
      this.scene.points.forEach((_, place) => (this.disc(place, "white"), this.stroke("#bbb", 1)));
      codes.forEach((code, i) => code && this.disc(places[i], `rgb(${palette[code]})`));
      if (labelled) this.drawLabels();
      else this.line(path);
    }
    ends.forEach((place, square) => {
      this.outline(place, square, Math.max(this.dot + (this.ground ? 0 : 5), 10));
      this.stroke("white", 4), this.stroke("black", 2);
    });
    if (current !== null) this.outline(current, false, Math.max(this.dot, 8) + 12), this.stroke("#D55E00", 2.5);
  }

  drawCells(places, codes, palette) {
    const { pen, layer } = this, [columns, rows] = this.scene.size;
    const image = new ImageData(layer.width, layer.height);
    codes.forEach((code, i) => {
      if (!code) return;
      const x = Math.floor((places[i] % columns) * layer.width / columns);
      const y = Math.floor(Math.floor(places[i] / columns) * layer.height / rows);
      const at = 4 * (y * layer.width + x);
      image.data.set(palette[code], at), image.data[at + 3] = 255;
    });
    layer.getContext("2d").putImageData(image, 0, 0);
    pen.imageSmoothingEnabled = this.dot < 1;
    for (const picture of [this.ground, layer]) pen.drawImage(picture, 0, 0, this.width, this.height);
  }

  drawArrows() {
    const pen = this.pen;
    pen.fillStyle = "#888";
    for (const edge of this.scene.directed ? this.scene.edges : []) {
      const [[x0, y0], [x, y]] = edge.map(this.point);
      pen.save(), pen.translate(x, y), pen.rotate(Math.atan2(y - y0, x - x0));
      pen.fill(new Path2D("M-8 0 l-9 4 v-8 z")), pen.restore();
    }
  }

  drawLabels() {
    for (const [x, y, text] of this.scene.costs) this.text(text, ...this.onPage([x, y]), "#555", 11, "center");
    this.scene.labels.forEach(([name, note, dx, dy], place) => {
      const [x, y] = this.point(place), align = ["right", "center", "left"][Math.round(dx * 1.3) + 1];
      const middle = y - dy * (note ? 25 : 18);
      this.text(name, x + 13 * dx, middle - (note ? 7 : 0), "black", 13, align);
      this.text(note, x + 13 * dx, middle + 7, "#0060A0", 11, align);
    });
  }

  text(text, x, y, fillStyle, size, textAlign) {
    const font = `${size}px sans-serif`;
    Object.assign(this.pen, { font, textAlign, textBaseline: "middle", fillStyle, strokeStyle: "white", lineWidth: 5 });
    this.pen.strokeText(text, x, y), this.pen.fillText(text, x, y);
  }

  links(pairs, colour, width) {
    this.pen.beginPath();
    for (const [a, b] of pairs) this.pen.moveTo(...this.point(a)), this.pen.lineTo(...this.point(b));
    this.stroke(colour, width);
  }

  line(places) {
    this.pen.beginPath();
    for (const place of places) this.pen.lineTo(...this.point(place));
    this.stroke("white", 4), this.stroke("black", 2);
  }

  disc(place, colour) {
    this.outline(place, false, this.dot);
    this.pen.fillStyle = colour, this.pen.fill();
  }

  outline(place, square, across) {
    const [x, y] = this.point(place);
    this.pen.beginPath();
    if (square) this.pen.rect(x - across / 2, y - across / 2, across, across);
    else this.pen.arc(x, y, across / 2, 0, 2 * Math.PI);
  }

  stroke(strokeStyle, lineWidth) {
    Object.assign(this.pen, { strokeStyle, lineWidth }).stroke();
  }
}
