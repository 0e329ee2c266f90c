// The other half of system_fonts.cpp. It runs on the thread that calls it.
addToLibrary({
  $textContext: (width, height, em) => {
    const context = new OffscreenCanvas(width, height).getContext("2d", {willReadFrequently: true});
    context.font = `${em}px sans-serif`;
    return context;
  },

  llmx_measure_text__deps: ["$textContext", "$UTF8ToString"],
  llmx_measure_text: (text) => textContext(1, 1, 100).measureText(UTF8ToString(text)).width / 100,

  llmx_paint_text__deps: ["$textContext", "$UTF8ToString"],
  llmx_paint_text: (text, em, stretch, x, y, width, height, values) => {
    const context = textContext(width, height, em);
    context.setTransform(stretch, 0, 0, 1, x, y);
    context.fillText(UTF8ToString(text), 0, 0);
    const pixels = context.getImageData(0, 0, width, height).data;
    HEAPU8.set(pixels.filter((value, at) => at % 4 === 3), values);
  },
});
