import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    files: ["*.js"],
    languageOptions: { sourceType: "script" },
    rules: {
      "no-undef": "off", // the scripts share one scope, which tsc checks
      "no-shadow": "error",
      "prefer-const": "error",
      eqeqeq: "error",
      // Text from a trace must stay text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
];
