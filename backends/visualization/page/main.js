/** @file Builds the page. */
import { showAnalysis } from "./analysis.js";
import { showCollectives } from "./collectives.js";
import { initControls } from "./controls.js";
import { run } from "./data.js";
import { showLinks } from "./links.js";
import { showLogs } from "./logs.js";
import { showMatrix } from "./matrix.js";
import { showNetwork } from "./network.js";
import { isPathLegible } from "./overlays.js";
import { showPathCauses } from "./path_causes.js";
import { showPorts } from "./ports.js";
import { initSelection } from "./selection.js";
import { initSourcePane } from "./source.js";
import { updateState } from "./state.js";
import { showSummary } from "./summary.js";
import { showTaskTimes } from "./task_times.js";
import { initTheme } from "./theme.js";
import { initTimeline } from "./timeline.js";

initTheme();
showSummary();
initTimeline();
initControls();
initSelection();
initSourcePane();
showNetwork();
showAnalysis();
showPathCauses();
showPorts();
showTaskTimes();
showMatrix();
showCollectives();
showLinks();
showLogs();
updateState({
  showPath: run.deadlockedCount === 0 && run.stepCount > 0 && isPathLegible(run.steps),
});
