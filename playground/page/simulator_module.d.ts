/** Emscripten's output, which bundle.mjs resolves in the module directory. */
declare module "simulator-module" {
  const createModule: ConstructorParameters<typeof import("../simulator.js").Simulator>[0];
  export default createModule;
}
