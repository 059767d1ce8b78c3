/** @file Highlighting for coNCePTuaL. The keywords and functions are those of lang/. */
import { StreamLanguage } from "@codemirror/language";
import { catalog } from "./catalog.js";

const KEYWORD = new RegExp(`^(?:${catalog.keywordPattern})$`, "i");
const NUMBER = /^(?:\d*\.\d+|\d+)(?:[kmgt](?!h)|e[-+]?\d+)?(?:st|nd|rd|th)?/i;

/**
 * @param {import("@codemirror/language").StringStream} stream
 * @param {{isInString: boolean}} state A string may span lines.
 * @returns {string | null} The name of a highlighting tag.
 */
function scanToken(stream, state) {
  if (state.isInString || stream.eat('"')) {
    stream.match(/^(?:[^"\\]|\\.?)*/);
    state.isInString = !stream.eat('"');
    return "string";
  }
  if (stream.eat("#")) {
    stream.skipToEnd();
    return "comment";
  }
  if (stream.match(NUMBER)) return "number";
  if (stream.match(/^[a-z]\w*/i)) {
    if (catalog.functionNames.includes(stream.current().toUpperCase()) && stream.peek() === "(")
      return "macroName";
    return KEYWORD.test(stream.current()) ? "keyword" : "variableName";
  }
  if (!stream.match("...")) stream.next();
  return null;
}

export const conceptualLanguage = StreamLanguage.define({
  name: "coNCePTuaL",
  startState: () => ({ isInString: false }),
  token: scanToken,
  languageData: { commentTokens: { line: "#" } },
});
