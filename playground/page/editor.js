/** @file The CodeMirror editor of the pattern. Tab is not bound, so it moves the focus. */
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { nextDiagnostic, setDiagnostics } from "@codemirror/lint";
import { EditorState, StateEffect, StateField } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  MatchDecorator,
  ViewPlugin,
} from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { conceptualLanguage } from "./language.js";

/**
 * `line` counts from 1. `from` and `to` are UTF-16 offsets within that line.
 * @typedef {{file: string, severity: "error" | "warning", message: string, line: number,
 *   from: number, to: number}} SourceDiagnostic
 */

/** @type {import("@codemirror/state").StateEffectType<number[]>} */
const selectLinesEffect = StateEffect.define();

/** Marks the lines that are selected in the report, until the next edit. */
const selectedLinesField = StateField.define({
  create: () => Decoration.none,
  update(decorations, { effects, docChanged, newDoc }) {
    const lines = effects.find((effect) => effect.is(selectLinesEffect))?.value;
    if (!lines) return docChanged ? Decoration.none : decorations;
    const decoration = Decoration.line({ class: "selected-line" });
    return Decoration.set(
      /** @type {number[]} */ (lines)
        .filter((line) => line <= newDoc.lines)
        .map((line) => decoration.range(newDoc.line(line).from)),
    );
  },
  provide: (field) => EditorView.decorations.from(field),
});

const indentDecorator = new MatchDecorator({
  regexp: /^ *\S/g,
  decorate(add, from, to) {
    const style = `--hanging-indent: ${Math.min(to - from + 3, 20)}ch`;
    add(from, from, Decoration.line({ attributes: { style } }));
  },
});

/** Indents the continuation of a wrapped line further than its start. */
const hangingIndentPlugin = ViewPlugin.define(
  (view) => ({
    decorations: indentDecorator.createDeco(view),
    update(update) {
      if (update.docChanged || update.viewportChanged)
        this.decorations = indentDecorator.createDeco(update.view);
    },
  }),
  { decorations: (plugin) => plugin.decorations },
);

export class PatternEditor {
  #view;
  #extensions;

  /**
   * @param {HTMLElement} parent
   * @param {(text: string) => void} handleEdit
   */
  constructor(parent, handleEdit) {
    this.#view = new EditorView({ parent });
    this.#extensions = [
      lineNumbers(),
      history(),
      highlightSpecialChars(),
      bracketMatching(),
      conceptualLanguage,
      syntaxHighlighting(classHighlighter),
      selectedLinesField,
      hangingIndentPlugin,
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Pattern" }),
      keymap.of([
        { key: "Mod-Enter", run: () => true }, // handled by the page, instead of inserting a line
        { key: "F8", run: nextDiagnostic },
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) handleEdit(state.doc.toString());
      }),
    ];
  }

  /** @param {string} text Replaces the document and clears the undo history. */
  loadText(text) {
    this.#view.setState(EditorState.create({ doc: text, extensions: this.#extensions }));
    this.#view.scrollDOM.scrollTop = 0;
  }

  /** @param {SourceDiagnostic[]} diagnostics For the current text. */
  showDiagnostics(diagnostics) {
    const { state } = this.#view;
    const marks = diagnostics.map(({ severity, message, line, from, to }) => {
      const { from: lineStart, length } = state.doc.line(Math.min(line, state.doc.lines));
      const end = Math.min(Math.max(to, from + 1), length);
      // An empty range, as at the end of the pattern, is widened to one character.
      const start = Math.max(Math.min(from, end - 1), 0);
      return { severity, message, from: lineStart + start, to: lineStart + end };
    });
    this.#view.dispatch(setDiagnostics(state, marks));
  }

  goToDiagnostic() {
    nextDiagnostic(this.#view);
    this.#view.dispatch({ scrollIntoView: true });
    this.#view.focus();
  }

  /** @param {number[]} lines In ascending order. */
  markLines(lines) {
    const { doc } = this.#view.state;
    const scrollEffects = lines
      .slice(0, 1)
      .map((line) => EditorView.scrollIntoView(doc.line(Math.min(line, doc.lines)).from));
    this.#view.dispatch({ effects: [selectLinesEffect.of(lines), ...scrollEffects] });
  }
}
