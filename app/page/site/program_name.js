// Which of the two builds of the program this browser gets. The service worker has a copy of this.

/** A module whose one function is a relaxed multiply-add. */
const kRelaxedSimd = [
  0, 97, 115, 109, 1, 0, 0, 0, 1, 6, 1, 96, 1, 123, 1, 123, 3, 2, 1, 0, 10, 13, 1, 11, 0, 32, 0, 32, 0, 32, 0, 253, 133, 2, 11,
];

export const kProgramName = WebAssembly.validate(new Uint8Array(kRelaxedSimd)) ? "llm-explorer-relaxed" : "llm-explorer";
