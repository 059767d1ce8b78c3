/** @file Reads a pattern or a data file that the user opens. */

const MAX_FILE_MIB = 2;

/**
 * @param {File} file UTF-8, UTF-16 with a byte-order mark, or else Windows-1252.
 * @returns {Promise<string>} With LF line ends.
 * @throws {RangeError} If `file` is too large or is not text.
 */
export async function readTextFile(file) {
  if (file.size > MAX_FILE_MIB << 20)
    throw new RangeError(`${file.name} exceeds the playground's limit of ${MAX_FILE_MIB} MiB.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()];
  let text;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    text = new TextDecoder("windows-1252").decode(bytes);
  }
  if (text.includes("\0")) throw new RangeError(`${file.name} is not a text file.`);
  return text.replace(/\r\n?/g, "\n");
}
