/** @file Runs the native program, as the reference for the playground's output. */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { dirname } from "node:path";

/**
 * Runs a command line that starts with "ncsim" in a shell, with the native program.
 * @param {string} command
 */
export function runNatively(command) {
  const { status, stderr } = spawnSync("sh", ["-c", command], {
    encoding: "utf8",
    env: { ...process.env, PATH: `${dirname(process.env.NCSIM)}:${process.env.PATH}` },
  });
  assert.ok(status === 0 || status === 3, `${command}: ${stderr}`);
}
