import { Connection } from "./connection.js";
import { element, notify } from "./panel.js";
import { Renderer } from "./renderer.js";
import { Viewer } from "./viewer.js";

addEventListener("error", (event) => notify(event.error?.message ?? event.message));

const canvas = element("grid", HTMLCanvasElement);
canvas.addEventListener("webglcontextlost", () => notify("The browser took the graphics card away. Reload the page."));
const renderer = await Renderer.create(canvas);

/** @type {Viewer | undefined} */
let viewer;
const connection = new Connection(
  (reply) => {
    if (reply.type === "scene") viewer = new Viewer(reply, connection, renderer);
    else viewer?.receive(reply);
  },
  (reason) => {
    notify(reason || "The connection to Voxcast is lost. Start it again, then reload this page.");
    viewer?.update();
  },
);
