/** @file Renders the lessons and the manual's pages as HTML for the playground. */
import { posix } from "node:path";
import { Marked } from "marked";
import { split } from "shlex";
import { splitQuotedWord } from "../command.js";

/** @typedef {import("marked").Token} Token */

/**
 * @param {string} text
 * @returns {string}
 */
export function escapeHtml(text) {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/**
 * Images are dropped, because the report shows the same run. A link to a lesson or an example opens
 * it, and any other link becomes plain text, because the page is offline.
 * @param {Token[]} tokens
 * @param {{directory?: string, entryIds?: string[], renderCommands?: (script: string) => string,
 *   headingOffset?: number}} context `directory` is the document's, relative to examples/.
 * @returns {string}
 */
function renderTokens(
  tokens,
  { directory = "", entryIds = [], renderCommands, headingOffset = 0 },
) {
  const marked = new Marked({
    renderer: {
      image: () => "",
      heading({ tokens: children, depth }) {
        const tag = `h${Math.max(depth + headingOffset, 2)}`;
        return `<${tag}>${this.parser.parseInline(children)}</${tag}>`;
      },
      link({ href, tokens: children }) {
        const id = posix.join(directory, href).replace(/\.(md|ncptl)$/, "");
        const content = this.parser.parseInline(children);
        return entryIds.includes(id) ? `<a href="#" data-entry="${id}">${content}</a>` : content;
      },
      code: ({ lang, text }) => (lang === "sh" && renderCommands ? renderCommands(text) : false),
    },
  });
  return marked
    .parser(tokens)
    .replace(/<p>\s*<\/p>\n/g, "")
    .replace(/<thead>\s*<tr>(\s*<th><\/th>)*\s*<\/tr>\s*<\/thead>/g, "");
}

/**
 * @param {string} markdown
 * @returns {Token[]}
 */
function tokenize(markdown) {
  return new Marked().lexer(markdown).filter(({ type }) => type !== "space");
}

/**
 * @param {string} markdown
 * @returns {string} Without the title. A script that writes a pattern becomes that pattern.
 */
export function renderManualPage(markdown) {
  /** @type {(script: string) => string} */
  const renderCommands = (script) =>
    `<pre>${escapeHtml(script.match(/\.ncptl <<'END'\n(.*?)\nEND$/ms)?.[1] ?? script)}</pre>`;
  return renderTokens(tokenize(markdown).slice(1), { headingOffset: 1, renderCommands });
}

/**
 * @param {string} markdown The lessons' index.
 * @returns {string} Its last table, which has the network's defaults, and the paragraph before.
 */
export function renderLessonDefaults(markdown) {
  const tokens = tokenize(markdown);
  const tableIndex = tokens.findLastIndex(({ type }) => type === "table");
  return renderTokens(tokens.slice(tableIndex - 1, tableIndex + 1), {});
}

/**
 * @param {string} script A `sh` block.
 * @returns {string[][]} The options of each command, which follow "ncsim" and the pattern's path.
 */
function listCommandOptions(script) {
  return script
    .replaceAll("\\\n", "")
    .split("\n")
    .map((line) => {
      const [program, path, ...options] = split(line.replace(/\s#.*/, ""));
      if (program !== "ncsim" || !path?.endsWith(".ncptl"))
        throw new Error(`expected "ncsim PATTERN.ncptl OPTION...", found "${line}"`);
      return options;
    });
}

/**
 * @param {string} summary
 * @param {string} html
 * @returns {string}
 */
function renderCollapsed(summary, html) {
  return html && `<details><summary>${escapeHtml(summary)}</summary>${html}</details>`;
}

/**
 * @param {string[]} words
 * @param {string[]} previousWords Parts of `words` that these lack are bold.
 * @returns {string}
 */
function renderRunLabel(words, previousWords) {
  /** @type {(part: string) => string} */
  const trimComma = (part) => part.replace(/,$/, "");
  const previousParts = new Set(previousWords.flatMap(splitQuotedWord).map(trimComma));
  /** @type {(part: string) => string} */
  const renderPart = (part) =>
    `<span${previousParts.has(trimComma(part)) ? "" : ' class="changed"'}>${escapeHtml(part)}</span>`;
  return words.map((word) => splitQuotedWord(word).map(renderPart).join("")).join(" ");
}

/**
 * Splits a lesson at its quoted pattern, which the editor replaces. The answers are collapsed:
 * every section but Predict, Run and Change, and in Change the text after the first command.
 * @param {string} markdown
 * @param {string[]} entryIds
 * @param {(options: string[]) => {runIndex: number, labelWords: string[]}} registerRun
 * @returns {{title: string, introductionHtml: string, lessonHtml: string, questionHtml: string}}
 */
export function renderLesson(markdown, entryIds, registerRun) {
  /** @type {string[] | undefined} */
  let previousWords;
  /** @type {(options: string[]) => string} */
  const renderCommand = (options) => {
    const { runIndex, labelWords } = registerRun(options);
    const label = renderRunLabel(labelWords, previousWords ?? labelWords);
    previousWords = labelWords;
    // A command whose picture is the network opens the report at that card.
    const cardId = options.some((word) => word.startsWith("--backend=network")) ? "network" : "";
    return (
      `<button type="button" class="lesson-run" data-run="${runIndex}" data-card="${cardId}">` +
      `<strong>Run</strong> <code>${label}</code></button>`
    );
  };
  /** @type {(script: string) => string} */
  const renderCommands = (script) => listCommandOptions(script).map(renderCommand).join("");
  /** @type {(tokens: Token[]) => string} */
  const render = (tokens) =>
    renderTokens(tokens, { directory: "lessons", entryIds, renderCommands });

  const tokens = tokenize(markdown);
  const footer = /** @type {Token} */ (tokens.pop());
  /** @type {{heading: string, body: Token[]}[]} */
  const sections = [];
  for (const token of tokens) {
    if (token.type === "heading" && token.depth <= 2)
      sections.push({ heading: token.text, body: [] });
    else sections.at(-1)?.body.push(token);
  }
  const [{ heading: title, body: opening }, ...laterSections] = sections;
  const patternIndex = opening.findIndex(({ type }) => type === "code");
  const question = laterSections.find(({ heading }) => heading === "Predict");
  if (patternIndex < 0 || !question || !footer.raw.includes("(README.md)"))
    throw new Error(
      `lesson "${title}" lacks its quoted pattern, its Predict section or its footer`,
    );

  const sectionsHtml = laterSections.map(({ heading, body }) => {
    const headingHtml = `<h2>${escapeHtml(heading)}</h2>`;
    if (heading === "Predict" || heading === "Run") return headingHtml + render(body);
    if (heading !== "Change")
      return renderCollapsed(
        heading === "Why" ? "Show the answer, and why" : heading,
        render(body),
      );
    const answerIndex = body.findIndex((token) => token.type === "code" && token.lang === "sh") + 1;
    const taskHtml = render(body.slice(0, answerIndex));
    return (
      headingHtml + taskHtml + renderCollapsed("Show the answer", render(body.slice(answerIndex)))
    );
  });
  const nextLink = footer.raw.match(/Next:.*/s)?.[0];
  return {
    title,
    introductionHtml: `<h2>${escapeHtml(title)}</h2>${render(opening.slice(0, patternIndex))}`,
    lessonHtml:
      render(opening.slice(patternIndex + 1)) +
      sectionsHtml.join("") +
      (nextLink ? `<nav>${render(tokenize(nextLink))}</nav>` : ""),
    questionHtml: render(question.body),
  };
}
