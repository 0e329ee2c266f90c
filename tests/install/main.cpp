// mute-a-head MODEL TEXT: prints the id of the likeliest next token, with the model's first head muted.
#include <iostream>

#include "core/families/open_model.hpp"
#include "core/model/prediction.hpp"
#include "core/model/trace.hpp"

int main(int argc, char** argv) try {
  if (argc != 3) return 2;
  llmx::ThreadPool pool;
  const llmx::Model model = llmx::open_model(argv[1], {llmx::HubSettings::from_environment()}, {pool});
  llmx::TraceRequest request{model.prompt_for(model.vocabulary.read(argv[2], /*bos=*/false))};
  request.interventions.set_gain(model.config().head(0, 0), 0);
  const llmx::Trace trace = llmx::make_trace(*model.transformer, request, {pool});
  std::cout << llmx::top_candidates(trace.logits, 1)[0].id;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
