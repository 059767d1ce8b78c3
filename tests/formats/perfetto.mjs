// Loads traces into the WebAssembly build of Perfetto's trace processor, and runs queries on each.
//
//   node perfetto.mjs UI-DIRECTORY '{"NAME": "SQL", ...}' TRACE...
//
// Prints a line of JSON for each trace: {"NAME": ROWS, ...}. The field numbers are those of
// Perfetto's trace_processor.proto.

import fs from "node:fs";
import path from "node:path";
import vm from "node:vm";

const Method = { APPEND: 1, FINALIZE: 2, QUERY: 3 };
const CellType = { NULL: 1, INTEGER: 2, REAL: 3, TEXT: 4 };

/** @param {number} number */
function encodeVarint(number) {
  const bytes = [];
  for (; number > 127; number >>>= 7) bytes.push((number & 127) | 128);
  return Buffer.from([...bytes, number]);
}

/**
 * @param {number} id
 * @param {number | Buffer} value
 */
function encodeField(id, value) {
  return typeof value === "number"
    ? Buffer.concat([encodeVarint(id << 3), encodeVarint(value)])
    : Buffer.concat([encodeVarint((id << 3) | 2), encodeVarint(value.length), value]);
}

/** Decodes the values of a protocol buffer sequentially. */
class ProtobufReader {
  /** @param {Buffer} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.offset = 0;
  }

  readVarint() {
    let value = 0n;
    for (let shift = 0n; ; shift += 7n) {
      const byte = this.bytes[this.offset++];
      value |= BigInt(byte & 127) << shift;
      if (byte < 128) return Number(BigInt.asIntN(64, value));
    }
  }

  /** @param {number} length */
  readBytes(length) {
    return this.bytes.subarray(this.offset, (this.offset += length));
  }
}

/**
 * Returns the payloads of the length-delimited fields at a path of nested field numbers.
 * @param {Buffer} message
 * @param {number[]} fieldPath
 * @returns {Buffer[]}
 */
function findFields(message, ...fieldPath) {
  if (fieldPath.length === 0) return [message];
  const payloads = [];
  for (const reader = new ProtobufReader(message); reader.offset < message.length; ) {
    const [key, value] = [reader.readVarint(), reader.readVarint()];
    const payload = (key & 7) === 2 && reader.readBytes(value);
    if (payload && key >> 3 === fieldPath[0]) {
      payloads.push(...findFields(payload, ...fieldPath.slice(1)));
    }
  }
  return payloads;
}

/** @param {Buffer} batch */
function decodeCells(batch) {
  const [types, integers, reals, texts] = [1, 2, 3, 5].map((id) =>
    Buffer.concat(findFields(batch, id)),
  );
  const [integerReader, realReader] = [new ProtobufReader(integers), new ProtobufReader(reals)];
  const strings = texts.toString().split("\0").values();
  const cellDecoders = {
    [CellType.NULL]: () => null,
    [CellType.INTEGER]: () => integerReader.readVarint(),
    [CellType.REAL]: () => realReader.readBytes(8).readDoubleLE(),
    [CellType.TEXT]: () => strings.next().value,
  };
  return Array.from(types, (type) => cellDecoders[type]());
}

/**
 * Starts the processor, which expects to be a web worker, and returns its RPC function.
 * @param {string} directory
 * @returns {Promise<(method: number, ...fields: Buffer[]) => Buffer>}
 */
async function startProcessor(directory) {
  const worker = { location: { href: "" } };
  Object.assign(globalThis, {
    self: worker,
    importScripts() {},
    XMLHttpRequest: class {
      response = fs.readFileSync(path.join(directory, "trace_processor.wasm"));
      open() {}
      send() {}
    },
  });
  vm.runInThisContext(fs.readFileSync(path.join(directory, "engine_bundle.js"), "utf8"));
  await new Promise((resolve) => setImmediate(resolve));

  const replies = [];
  const port = { postMessage: (reply) => replies.push(reply) };
  worker.onmessage({ data: port });
  let sequenceNumber = 0;
  return (method, ...fields) => {
    const header = [encodeField(1, ++sequenceNumber), encodeField(2, method)];
    const request = Buffer.concat([...header, ...fields]);
    port.onmessage({ data: encodeField(1, request) });
    return Buffer.concat(replies.splice(0));
  };
}

/** @param {Buffer[]} errors */
function throwIfErrors(errors) {
  if (errors.join("")) throw new Error(errors.join("\n"));
}

const [directory, queries, ...traces] = process.argv.slice(2);
const callProcessor = await startProcessor(directory);

/** @param {string} sql */
function runQuery(sql) {
  const reply = callProcessor(Method.QUERY, encodeField(103, encodeField(1, Buffer.from(sql))));
  throwIfErrors(findFields(reply, 1, 203, 2));
  const columnCount = findFields(reply, 1, 203, 1).length;
  const cells = findFields(reply, 1, 203, 3).flatMap(decodeCells);
  return Array.from({ length: cells.length / columnCount }, (_, row) =>
    cells.slice(row * columnCount, (row + 1) * columnCount),
  );
}

// Data that follows a finished trace starts a new one.
for (const trace of traces) {
  const reply = callProcessor(Method.APPEND, encodeField(101, fs.readFileSync(trace)));
  throwIfErrors(findFields(reply, 1, 201, 2));
  callProcessor(Method.FINALIZE);
  const results = Object.entries(JSON.parse(queries)).map(([name, sql]) => [name, runQuery(sql)]);
  console.log(JSON.stringify(Object.fromEntries(results)));
}
