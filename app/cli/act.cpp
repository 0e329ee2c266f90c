// The commands that write a changed model: act and save.
#include <fmt/format.h>
#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "core/error.hpp"
#include "core/families/damped_checkpoint.hpp"
#include "core/families/sandbox_format.hpp"
#include "core/lab/experiment.hpp"
#include "core/lab/surgery.hpp"
#include "core/sandbox/vocabulary.hpp"

namespace llmx::cli {
namespace {

OrderedJson describe(const lab::Checkup& checkup) {
  return {{"skills", skills_json(checkup.skills)},
          {"parameters", checkup.parameters},
          {"activation", json_number(checkup.activation)},
          {"band_norm", json_number(checkup.band)},
          {"contribution", json_number(checkup.contribution)}};
}

}  // namespace

void act(const Invocation& invocation) {
  const auto& [options, compute] = invocation;
  if (!options.out.empty()) sandbox::check_save_folder(options.out);
  const Model model = invocation.open_model();
  const std::vector<HeadId> heads = lab::parse_heads(options.head_list, model.config());
  if (heads.size() != 1) throw Error("Name one head to act on, such as --head 0.2.");
  const auto way = lab::named<lab::Way>(options.way, lab::kWayNames);
  const lab::Operation operation{heads[0], options.gain, options.cap, options.penalty};

  if (way == lab::Way::auxiliary_loss && model.sandbox) invocation.announce_training(model.sandbox->recipe);
  const Model changed = lab::operate(model, way, operation, compute);
  const lab::Checkup before = lab::examine(model, heads[0], compute);
  const lab::Checkup after =
      lab::examine(changed, way == lab::Way::prune ? std::nullopt : std::optional(heads[0]), compute);
  if (!options.out.empty()) sandbox::save_model(changed, sandbox::describe_tokenizer(), options.out);
  const std::string method = lab::describe_way(way, operation, model.config());
  if (options.json)
    return print_json(
        {{"method", method}, {"before", describe(before)}, {"after", describe(after)}, {"out", options.out}});

  fmt::print("Head {}. {}\n\n{:<13} {:>9} {:>9}\n", heads[0].name(), method, "", "before", "after");
  for (std::size_t i = 0; i < before.skills.size(); ++i)
    fmt::print("{:<13} {:>8.1f}% {:>8.1f}%\n", sandbox::kSkills.at(i).name, 100 * before.skills.at(i),
               100 * after.skills.at(i));
  for (const auto& [name, size] : {std::pair{"activation", &lab::Checkup::activation},
                                   {"band norm", &lab::Checkup::band},
                                   {"contribution", &lab::Checkup::contribution}})
    fmt::print("{:<13} {:>9.3f} {:>9.3f}\n", name, before.*size, after.*size);
  fmt::print("{:<13} {:>9} {:>9}\n", "parameters", before.parameters, after.parameters);
}

void save(const Invocation& invocation) {
  save_damped(invocation.open_model(), invocation.interventions(), invocation.options.out,
              HubSettings::from_environment(), invocation.compute);
  if (invocation.options.json) print_json({{"out", invocation.options.out}});
}

}  // namespace llmx::cli
