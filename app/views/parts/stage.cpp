#include "app/views/parts/stage.hpp"

namespace llmx {

void Stage::explain_first_token() {
  const bool is_pretrained = !run().model->sandbox && !run().model->worked;
  const float share = run().shown_layer().patterns[run().head](pointed_token(), 0);
  if (is_pretrained && !run().is_cross() && pointed_token() > 1 && share > 0.5F)
    caption = say("common.first_token", {{"token", run().tokens[pointed_token()].label}, {"share", percent(share)}});
}

}  // namespace llmx
