#include <fmt/format.h>
#include "app/cli/command_line.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "core/base/error.hpp"
#include "core/families/sandbox_format.hpp"
#include "core/lab/sites.hpp"
#include "core/lab/weights/head_edits.hpp"
#include "core/sandbox/vocabulary.hpp"

namespace llmx::cli {
namespace {

OrderedJson describe(const Model& model, const lab::HeadStats& stats) {
  return {{"skills", skills_json(model, stats.skills)},
          {"parameters", stats.parameters},
          {"activation", json_number(stats.activation)},
          {"band_norm", json_number(stats.band)},
          {"contribution", json_number(stats.contribution)}};
}

struct ActOptions {
  std::string method, head_list, out;
  float gain = 0.25F, penalty = 0.1F;
  std::optional<float> cap;
};

void act(const Invocation& invocation, const ActOptions& own) {
  const auto& [options, compute] = invocation;
  if (!own.out.empty()) sandbox::check_save_folder(own.out);
  const Model model = invocation.open_model();
  const std::vector<HeadId> heads = lab::parse_heads(own.head_list, model.config());
  if (heads.size() != 1) throw Error("Name one head to act on, such as --head 0.2.");
  const auto method = named<lab::EditMethod>(own.method, lab::kEditMethodNames);
  const lab::HeadEdit head_edit{heads[0], own.gain, own.cap, own.penalty};

  if (method == lab::EditMethod::auxiliary_loss && model.sandbox) invocation.announce_training(model.sandbox->recipe);
  const Model changed = lab::edit_head(model, method, head_edit, compute);
  const lab::HeadStats before = lab::measure_head(model, heads[0], compute);
  const lab::HeadStats after =
      lab::measure_head(changed, method == lab::EditMethod::prune ? std::nullopt : std::optional(heads[0]), compute);
  if (!own.out.empty()) sandbox::save_model(changed, own.out);
  const std::string about = lab::describe_edit(method, head_edit, model.config());
  if (options.json)
    return print_json(
        {{"method", about}, {"before", describe(model, before)}, {"after", describe(model, after)}, {"out", own.out}});

  fmt::print("Head {}. {}\n\n{:<13} {:>9} {:>9}\n", heads[0].name(), about, "", "before", "after");
  for (std::size_t i = 0; i < before.skills.size(); ++i)
    fmt::print("{:<13} {:>8.1f}% {:>8.1f}%\n", sandbox::skills_of(model).at(i).name, 100 * before.skills.at(i),
               100 * after.skills.at(i));
  for (const auto& [name, size] : {std::pair{"activation", &lab::HeadStats::activation},
                                   {"band norm", &lab::HeadStats::band},
                                   {"contribution", &lab::HeadStats::contribution}})
    fmt::print("{:<13} {:>9.3f} {:>9.3f}\n", name, before.*size, after.*size);
  fmt::print("{:<13} {:>9} {:>9}\n", "parameters", before.parameters, after.parameters);
}

}  // namespace

void define_act(CommandLine& line) {
  const auto [command, own] = line.add("act", "Change a sandbox model so that it does without a head", act);
  line.add_model_options(command);
  command.add_option("way", own.method, "How")->required()->check(one_of(lab::kEditMethodNames));
  command.add_option("--head", own.head_list, "Which")->type_name("L.H")->required();
  command.add_option("--gain", own.gain, "For damp")->capture_default_str()->check(CLI::Range(0.0, 2.0));
  command.add_option("--cap", own.cap, "For cap: the band's largest norm (default: half of its own)")
      ->check(CLI::NonNegativeNumber);
  command.add_option("--penalty", own.penalty, "For fine-tune and aux-loss")
      ->capture_default_str()
      ->check(CLI::Range(0.0, 100.0));
  line.guard(command.add_option("--out", own.out, "A folder to save the changed model in"), is_folder);
}

}  // namespace llmx::cli
