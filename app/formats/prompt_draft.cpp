#include "app/drawing/markup.hpp"
#include "app/formats/saved_session.hpp"
#include "app/state/deck.hpp"
#include "core/families/descriptions.hpp"
#include "core/lab/results/result_file.hpp"

namespace llmx {
namespace {

constexpr int kPromptDraftVersion = 1;

}  // namespace

OrderedJson describe_prompt_draft(const lab::PromptSet& prompts) {
  const std::string first = prompts.table.rows.empty() ? "" : trimmed(prompts.text_of(0));
  return {{"format", kPromptDraftFormat},
          {"format_version", kPromptDraftVersion},
          {"title", first.empty() ? prompts.name : excerpt(first, 80)},
          {"count", prompts.table.rows.size()},
          {"prompts", lab::describe_prompts(prompts)}};
}

TypedPrompts read_prompt_draft(const fs::path& path) {
  const Json json = read_json_file(path);
  const Fields fields(json, path.string());
  check_format(fields, kPromptDraftFormat, kPromptDraftVersion);
  return {new_draft_name(), lab::read_prompts(fields.object("prompts")), path.string()};
}

}  // namespace llmx
