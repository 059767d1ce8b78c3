/** @file Converts between the values of the controls and ncsim's arguments. */
import { join, quote, split } from "shlex";

/**
 * The values of the controls. An empty string selects ncsim's default.
 * @typedef {object} RunOptions
 * @property {string} tasks
 * @property {string} network
 * @property {Record<string, string>} parameters The pattern's own options, by long name.
 * @property {string} sweeps Values of --sweep, as shell words.
 * @property {string} extra Any other arguments, as shell words.
 */

/**
 * @typedef {object} Parameter
 * @property {string} longName
 * @property {string} shortName
 * @property {string} description
 * @property {string} defaultValue
 * @property {boolean} needsSeparator Whether it must follow "--".
 */

/** A control's value that cannot become arguments. */
export class OptionError extends Error {}

/**
 * @param {string} text
 * @param {string} fieldName For the error message.
 * @returns {string[]}
 */
export function splitWords(text, fieldName) {
  try {
    return split(text);
  } catch (cause) {
    throw new OptionError(`${fieldName}: a quotation mark or a backslash is unmatched`, { cause });
  }
}

/**
 * @param {string} word
 * @returns {string[]} The shell-quoted `word`, split after each comma, where a line may wrap.
 */
export function splitQuotedWord(word) {
  return quote(word).split(/(?<=,)/);
}

/**
 * @param {string} fileName
 * @param {RunOptions} options
 * @param {Parameter[]} parameters Those that the pattern declares. Other values are left out.
 * @param {string} backends The value of --backend.
 * @param {string[]} [outputArguments] Further built-in options.
 * @returns {string[]} The arguments after "ncsim".
 */
export function buildArguments(fileName, options, parameters, backends, outputArguments = []) {
  /** @type {(name: string) => boolean} */
  const isDeclared = (name) => parameters.some(({ longName }) => longName === name);
  /** @type {(name: string, value: string) => string[]} */
  const formatOption = (name, value) => (value.trim() ? [`--${name}=${value.trim()}`] : []);
  /** @type {(name: string, value: string) => string[]} */
  const formatBuiltin = (name, value) =>
    formatOption(isDeclared(name) ? `ncsim-${name}` : name, value);
  /** @type {(afterSeparator: boolean) => string[]} */
  const formatParameters = (afterSeparator) =>
    parameters
      .filter(({ needsSeparator }) => needsSeparator === afterSeparator)
      .filter(({ longName }) => Object.hasOwn(options.parameters, longName))
      .flatMap(({ longName }) => formatOption(longName, options.parameters[longName]));

  const extraWords = splitWords(options.extra, "More options");
  const separatorIndex = extraWords.includes("--") ? extraWords.indexOf("--") : extraWords.length;
  const builtinWords = extraWords.slice(0, separatorIndex);
  if (!isDeclared("backend") && builtinWords.some((word) => /^--backend(=|$)/.test(word)))
    throw new OptionError("More options: the report is --backend=html; Download has the others");
  const separatedWords = [...formatParameters(true), ...extraWords.slice(separatorIndex + 1)];
  return [
    fileName.startsWith("-") ? `./${fileName}` : fileName,
    ...formatBuiltin("tasks", options.tasks),
    ...formatBuiltin("network", options.network),
    ...formatParameters(false),
    ...builtinWords,
    ...splitWords(options.sweeps, "Sweep").flatMap((value) =>
      formatBuiltin("sweep", value.replace(/^--sweep=/, "")),
    ),
    ...outputArguments,
    ...formatBuiltin("backend", backends),
    ...(separatedWords.length > 0 ? ["--", ...separatedWords] : []),
  ];
}

/**
 * Assigns the options of a lesson's command to the controls. --backend and --output are dropped.
 * @param {string[]} words Options, each with a value, and no operand.
 * @param {Parameter[]} parameters
 * @returns {RunOptions}
 */
export function parseArguments(words, parameters) {
  /** @type {RunOptions} */
  const options = { tasks: "", network: "", parameters: {}, sweeps: "", extra: "" };
  const sweepValues = [];
  const extraWords = [];
  for (let index = 0; index < words.length; index++) {
    const match = words[index].match(/^(--[^=]+|-[^-])=?(.*)$/s);
    if (!match) throw new OptionError(`expected an option, found '${words[index]}'`);
    const [name, value] = [match[1], match[2] || words[++index]];
    const parameter = parameters.find(
      ({ longName, shortName }) => name === `--${longName}` || name === `-${shortName}`,
    );
    if (parameter) options.parameters[parameter.longName] = value;
    else if (name === "--tasks" || name === "-T") options.tasks = value;
    else if (name === "--network") options.network = value;
    else if (name === "--sweep") sweepValues.push(value);
    else if (!["--backend", "--output", "-o"].includes(name))
      extraWords.push(name.startsWith("--") ? `${name}=${value}` : name + value);
  }
  return { ...options, sweeps: join(sweepValues), extra: join(extraWords) };
}
