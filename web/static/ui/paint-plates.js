// Copies plates, such as the legend and the scale bar, from the page to a canvas.

/** @typedef {OffscreenCanvasRenderingContext2D} Context */

/** From the canvas's edge, and between plates, in CSS pixels. */
const MARGIN = 12;

/**
 * The only gradients are ramps, which run evenly from left to right.
 * @type {(context: Context, box: DOMRect, style: CSSStyleDeclaration) => void}
 */
function paintBox(context, { x, y, width, height }, style) {
  const colors = style.backgroundImage.match(/rgba?\([^)]*\)/g) ?? [];
  const ramp = context.createLinearGradient(x, 0, x + width, 0);
  for (const [i, color] of colors.entries()) ramp.addColorStop(i / Math.max(1, colors.length - 1), color);
  context.fillStyle = colors.length > 0 ? ramp : style.backgroundColor;
  const radius = Number.parseFloat(style.borderRadius);
  context.beginPath();
  context.roundRect(x, y, width, height, radius);
  context.fill();
  if (radius > 0) return;
  const [left = 0, right = 0, bottom = 0] = [
    style.borderLeftWidth,
    style.borderRightWidth,
    style.borderBottomWidth,
  ].map(Number.parseFloat);
  context.fillStyle = style.borderBottomColor;
  context.fillRect(x, y, left, height);
  context.fillRect(x + width - right, y, right, height);
  context.fillRect(x, y + height - bottom, width, bottom);
}

/** @type {(context: Context, text: string, box: DOMRect) => void} */
function paintLine(context, text, { x, y, width, height }) {
  const { fontBoundingBoxAscent: ascent, fontBoundingBoxDescent: descent } = context.measureText(text);
  context.fillText(text, x, y + (height + ascent - descent) / 2, width);
}

/**
 * Breaks the text where the page does.
 * @type {(context: Context, node: Text) => void}
 */
function paintText(context, node) {
  const line = document.createRange();
  for (let start = 0, end = 1; end <= node.length; end++) {
    line.setStart(node, start);
    line.setEnd(node, Math.min(end + 1, node.length));
    if (end < node.length && line.getClientRects().length < 2) continue;
    line.setEnd(node, end);
    paintLine(context, line.toString(), line.getBoundingClientRect());
    start = end;
  }
}

/** @type {(context: Context, part: Element) => void} */
function paint(context, part) {
  if (!part.checkVisibility() || part.matches("button, [type=checkbox]")) return;
  const [box, style] = [part.getBoundingClientRect(), getComputedStyle(part)];
  const pen = { fillStyle: style.color, font: `${style.fontWeight} ${style.fontSize} ${style.fontFamily}` };
  if (part instanceof HTMLInputElement) {
    const text = part.value || part.placeholder;
    const { width } = Object.assign(context, pen).measureText(text);
    const x = ["right", "end"].includes(style.textAlign) ? box.right - width : box.x;
    return paintLine(context, text, new DOMRect(x, box.y, width, box.height));
  }
  paintBox(context, box, style);
  for (const child of part.childNodes) {
    if (child instanceof Element) paint(context, child);
    else if (child instanceof Text) paintText(Object.assign(context, pen), child);
  }
}

/**
 * Lines the plates up along the foot of a canvas that has ratio pixels to a CSS pixel.
 * @type {(context: Context, plates: Element[], ratio: number) => void}
 */
export function paintPlates(context, plates, ratio) {
  let left = MARGIN;
  for (const plate of plates.filter((each) => !each.hasAttribute("hidden"))) {
    plate.classList.add("unrolled");
    const box = plate.getBoundingClientRect();
    context.save();
    context.setTransform(
      ratio,
      0,
      0,
      ratio,
      ratio * (left - box.x),
      context.canvas.height - ratio * (MARGIN + box.bottom),
    );
    paint(context, plate);
    context.restore();
    plate.classList.remove("unrolled");
    left += box.width + MARGIN;
  }
}
