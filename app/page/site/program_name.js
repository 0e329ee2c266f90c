// Which of the two builds of the program this browser gets. The service worker has a copy of this.

/** A module whose one function is a relaxed multiply-add. */
const kRelaxedSimd = "0061736d 01000000 0106 0160017b017b 0302 0100 0a0d 010b00 200020002000 fd8502 0b";
const kProbe = Uint8Array.from(kRelaxedSimd.match(/\w\w/g), (byte) => parseInt(byte, 16));

export const kProgramName = WebAssembly.validate(kProbe) ? "llm-explorer-relaxed" : "llm-explorer";
