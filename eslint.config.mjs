import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build*/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  { files: ["{backends,playground}/**/*.js"], languageOptions: { globals: globals.browser } },
  {
    files: ["tests/**/*.{js,mjs}", "playground/**/*.mjs"],
    languageOptions: { globals: globals.node },
  },
];
