// Runs forward.cpp, and gives the benchmark `timeForward(tokens)`.

import createProgram from "./forward-bench.js";
import {Transfers} from "./transfers.js";

export async function start() {
  let giveLength = null;
  let giveTime = null;
  let isReady = null;
  const ready = new Promise((resolve, reject) => {
    isReady = resolve;
    addEventListener("error", reject);
  });
  const services = {
    ...new Transfers().services(),
    memoryLimit: () => 2 ** 31,
    nextLength: () => new Promise((resolve) => {
      giveLength = resolve;
      isReady();
    }),
    showTime: (milliseconds) => giveTime(milliseconds),
  };
  await createProgram({services, threads: 4});
  await ready;
  window.timeForward = (tokens) => new Promise((resolve) => {
    giveTime = resolve;
    giveLength(tokens);
  });
}
