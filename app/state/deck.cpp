#include "app/state/deck.hpp"
#include <fmt/format.h>
#include <chrono>
#include "core/base/error.hpp"

namespace llmx {

std::string new_draft_name() {
  return fmt::format("{}.json", std::chrono::system_clock::now().time_since_epoch().count());
}

std::string DeckProblem::place() const {
  return fmt::format("Scene {}{}{}", slide + 1, cues > 0 ? fmt::format(", click {}", cues) : "",
                     is_optional ? " (optional)" : "");
}

void check_pictures(const std::vector<Slide>& slides, const std::string& source) {
  constexpr std::size_t kMostBytes = 64U << 20U;
  std::size_t count = 0;
  std::size_t bytes = 0;
  for (const Slide& slide : slides) {
    if (!slide.plain || !slide.plain->picture) continue;
    ++count;
    bytes += slide.plain->picture->bytes.size();
  }
  if (count > kMostPictures || bytes > kMostBytes) {
    throw Error("With {}, the deck passes its limit of {} pictures and {} MiB of them. Use fewer or smaller ones.",
                source, kMostPictures, kMostBytes >> 20U);
  }
}

Cue cue_between(const Scene& from, const Scene& to) {
  Cue cue;
  if (to.shows_map() && to.screen != from.screen) cue.map = to.map_view();
  if (!to.shows_map() && (to.moment != from.moment || from.shows_map())) cue.moment = to.moment;
  if (to.inputs.input.text != from.inputs.input.text) cue.text = to.inputs.input.text;
  if (to.inputs.input.decoder_ids != (cue.text ? std::vector<TokenId>() : from.inputs.input.decoder_ids))
    cue.decoder_ids = to.inputs.input.decoder_ids;
  if (to.inputs.chosen() != from.inputs.chosen()) cue.head = to.inputs.chosen();
  if (to.inputs.token != from.inputs.token || cue.text) cue.token = to.inputs.token;
  if (to.inputs.interventions.gains() != from.inputs.interventions.gains()) cue.gains = to.inputs.interventions.gains();
  if (to.inputs.interventions.switches != from.inputs.interventions.switches)
    cue.switches = to.inputs.interventions.switches;
  if (to.inputs.interventions.edits != from.inputs.interventions.edits) cue.edits = to.inputs.interventions.edits;
  if (to.inputs.input.chat != from.inputs.input.chat) cue.chat = to.inputs.input.chat;
  return cue;
}

}  // namespace llmx
