import { Connection } from "./connection.js";
import { clipTool } from "./ui/clip.js";
import { setUpColoring } from "./ui/coloring.js";
import { setUpDisplay } from "./ui/display.js";
import { element, loadIcons, setIcon } from "./ui/dom.js";
import { setUpEngine } from "./ui/engine.js";
import { setUpSavingPoints } from "./ui/export.js";
import { setUpFilter } from "./ui/filter.js";
import { setUpLayerChoice } from "./ui/layer-choice.js";
import { setUpLayers } from "./ui/layers.js";
import { setUpLayout } from "./ui/layout.js";
import { measureTool } from "./ui/measure.js";
import { complain } from "./ui/notices.js";
import { setUpOperating } from "./ui/operate.js";
import { pickTool } from "./ui/pick.js";
import { setUpPresenting } from "./ui/presenting.js";
import { profileTool } from "./ui/profile.js";
import { setUpRangeImage } from "./ui/range-image.js";
import { setUpRestoring } from "./ui/restore.js";
import { setUpResult } from "./ui/result.js";
import { setUpSaving } from "./ui/save.js";
import { setUpScaleBar } from "./ui/scale-bar.js";
import { sensorTool } from "./ui/sensor.js";
import { setUpShader } from "./ui/shader.js";
import { setUpFollowing, setUpSharing } from "./ui/share.js";
import { setUpShortcuts } from "./ui/shortcuts.js";
import { setUpSpeed } from "./ui/speed.js";
import { setUpStatus } from "./ui/status.js";
import { setUpTimeline } from "./ui/timeline.js";
import { setUpTools } from "./ui/tools.js";
import { setUpTour } from "./ui/tour.js";
import { setUpUnitLabels } from "./ui/unit-labels.js";
import { setUpUploads } from "./ui/uploads.js";
import { volumeTool } from "./ui/volume.js";
import { setUpVoxelSize } from "./ui/voxel-size.js";
import { Viewport } from "./view/viewport.js";

// A control leaves its failed request to these, which show the server's words.
addEventListener("error", (event) => complain(event.error ?? event.message));
addEventListener("unhandledrejection", (event) => {
  // Any other kind is a fault of the page, which belongs in the console too.
  if (event.reason?.name === "Error") event.preventDefault();
  complain(event.reason);
});

loadIcons();
for (const target of document.querySelectorAll("[data-icon]")) setIcon(target, target.getAttribute("data-icon") ?? "");
setUpLayout();
setUpShortcuts();
setUpPresenting();

const connection = new Connection();
const viewport = new Viewport(element("view", HTMLCanvasElement), connection);
const page = { connection, viewport };
Object.assign(window, { voxcast: page });

setUpStatus(page);
setUpLayerChoice(page);
setUpLayers(page);
setUpUploads(page, setUpTour(page));
setUpVoxelSize(page);
setUpColoring(page);
setUpFilter(page);
setUpUnitLabels(page);
setUpDisplay(page);
setUpScaleBar(page);
setUpSpeed(page);
setUpTimeline(page);
setUpEngine(page);
setUpTools(page, {
  clip: clipTool(page),
  measure: measureTool(page),
  pick: pickTool(page),
  profile: profileTool(page),
  sensor: sensorTool(page),
  volume: volumeTool(page),
});
setUpRangeImage(page);
setUpSaving(page);
setUpSavingPoints(page);
setUpShader(page, setUpOperating(page));
setUpResult(page);
setUpSharing(page);
setUpFollowing(page);
setUpRestoring(page);
