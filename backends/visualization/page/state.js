/** @file Selection and display state, shared by the timeline and the source pane. */

/**
 * The result of a hit test in the timeline.
 * @typedef {object} HitTarget
 * @property {[number, number]} tasks The first and the last.
 * @property {number} begin
 * @property {number} end
 * @property {number} line 0 if there is none.
 * @property {string[]} details A title, and then sentences.
 * @property {number[]} operationIndices Several if sends coincide; none if the run is aggregated.
 */

/**
 * @typedef {object} UiState
 * @property {[number, number] | null} selectedLines The first and the last selected line.
 * @property {HitTarget | null} hitTarget Under the pointer, or selected with the keyboard.
 * @property {number | null} cursorTime The position of the time cursor.
 * @property {string} status
 * @property {boolean} showArrows
 * @property {boolean} showCollectiveTraffic In the timeline and in the matrix.
 * @property {boolean} showPath
 */

/** @type {UiState} */
export const state = {
  selectedLines: null,
  hitTarget: null,
  cursorTime: null,
  status: "",
  showArrows: true,
  showCollectiveTraffic: false,
  showPath: false,
};

/** @type {((changes: Partial<UiState>) => void)[]} */
const listeners = [];

/**
 * Call without `changes` to notify listeners of a new viewport or theme.
 * @param {Partial<UiState>} [changes]
 */
export function updateState(changes = {}) {
  Object.assign(state, changes);
  for (const listener of listeners) listener(changes);
}

/** @param {(changes: Partial<UiState>) => void} listener */
export function addStateListener(listener) {
  listeners.push(listener);
}

/**
 * @param {number} line
 * @returns {boolean}
 */
export function isLineSelected(line) {
  return (
    state.selectedLines !== null && state.selectedLines[0] <= line && line <= state.selectedLines[1]
  );
}

/**
 * @param {HTMLElement} element A check box.
 * @param {"showArrows" | "showCollectiveTraffic" | "showPath"} name
 */
export function bindCheckbox(element, name) {
  const checkbox = /** @type {HTMLInputElement} */ (element);
  checkbox.addEventListener("change", () => updateState({ [name]: checkbox.checked }));
  addStateListener(() => {
    checkbox.checked = state[name];
  });
}
