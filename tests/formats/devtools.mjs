// Loads traces into the trace engine of Chrome DevTools, and prints a line of JSON for each.
//
//   node devtools.mjs TRACE...

import fs from "node:fs";

globalThis.DOMRect ??= class {}; // the engine requires this browser global
const { TraceModel } = await import("@paulirish/trace_engine");

for (const trace of process.argv.slice(2)) {
  const model = TraceModel.Model.createWithAllHandlers();
  await model.parse(JSON.parse(fs.readFileSync(trace, "utf8")).traceEvents);
  const { Flows, Renderer } = model.parsedTrace().data;
  // The slices of each program thread that the flame chart draws.
  const slices = [...Renderer.processes].flatMap(([pid, { threads }]) =>
    [...threads.values()]
      .filter(({ name }) => name === "program")
      .flatMap(({ entries }) => entries.filter((entry) => Renderer.entryToNode.has(entry)))
      .map(({ cat, name, ts, dur = 0 }) => [pid - 1, cat, name, ts, ts + dur]),
  );
  const flows = Flows.flows.map((flow) => flow.map(({ pid, ts }) => [pid, ts]));
  console.log(JSON.stringify({ flows, slices }));
}
