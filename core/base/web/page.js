// The other half of page.cpp.
addToLibrary({
  $pendingCalls: "new Map()",

  $answerCall__deps: ["$pendingCalls", "$stringToNewUTF8", "$UTF8ToString"],
  $answerCall: (request, bytes, size, reply) => {
    const [name, argument] = JSON.parse(UTF8ToString(request));
    const call = new AbortController();
    pendingCalls.set(reply, call);
    const answer = (result) => {
      pendingCalls.delete(reply);
      // Half of a surrogate pair has no UTF-8.
      const text = JSON.stringify(result, (key, value) => typeof value === "string" ? value.toWellFormed() : value);
      const address = stringToNewUTF8(text);
      Atomics.store(HEAP32, reply / 4, address);
      Atomics.notify(HEAP32, reply / 4);
    };
    const fail = (error) => answer({error: String(error.message)});
    try {
      const value = Module["services"][name](argument, HEAPU8.subarray(bytes, bytes + size), call.signal);
      if (!(value instanceof Promise)) return answer({value});
      if (Module["threads"] === 0)
        throw new Error("This cannot be done on one thread. Open the site in a tab of its own.");
      value.then((late) => answer({value: late}), fail);
    } catch (error) {
      fail(error);
    }
  },

  llmx_ask_page__proxy: "async",
  llmx_ask_page__deps: ["$answerCall"],
  llmx_ask_page: (request, bytes, size, reply) => {
    answerCall(request, bytes, size, reply);
  },

  llmx_abort_on_page__proxy: "async",
  llmx_abort_on_page__deps: ["$pendingCalls"],
  llmx_abort_on_page: (reply) => {
    pendingCalls.get(reply)?.abort();
  },

  llmx_wake_page__proxy: "async",
  llmx_wake_page: () => {
    Module["services"]["wake"]();
  },
});
