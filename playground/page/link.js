/** @file Encodes a workspace in a URL's fragment, which a browser sends to no server. */
import { strToU8, zlibSync } from "fflate";
import { isWorkspace } from "./workspace.js";

/** @typedef {import("./workspace.js").Workspace} Workspace */

export const LINK_PREFIX = "#run=";
const MAX_DECODED_BYTES = 4 << 20;

/**
 * @param {Workspace} workspace
 * @returns {string} The fragment, with its "#".
 * @throws {RangeError} If decodeFragment() would refuse it.
 */
export function encodeFragment(workspace) {
  const bytes = strToU8(JSON.stringify(workspace));
  const encoded = zlibSync(bytes, { level: 9 }).toBase64({
    alphabet: "base64url",
    omitPadding: true,
  });
  // Firefox refuses a URL above 1 MiB.
  if (bytes.length > MAX_DECODED_BYTES || encoded.length > 1e6)
    throw new RangeError("The pattern and its data files are too large for a link.");
  return LINK_PREFIX + encoded;
}

/**
 * @param {string} fragment Starts with LINK_PREFIX.
 * @returns {Promise<Workspace | undefined>} Undefined if it is truncated, invalid or too large.
 */
export async function decodeFragment(fragment) {
  const decoder = new TextDecoder();
  let json = "";
  let byteCount = 0;
  const sink = new WritableStream({
    write(chunk) {
      byteCount += chunk.length;
      if (byteCount > MAX_DECODED_BYTES) throw new RangeError("exceeds MAX_DECODED_BYTES");
      json += decoder.decode(chunk, { stream: true });
    },
  });
  try {
    const encoded = fragment.slice(LINK_PREFIX.length);
    await new Blob([Uint8Array.fromBase64(encoded, { alphabet: "base64url" })])
      .stream()
      .pipeThrough(new DecompressionStream("deflate"))
      .pipeTo(sink);
    const value = JSON.parse(json);
    return isWorkspace(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
