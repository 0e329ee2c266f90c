// Only compiled and linked: code as it was written for version 0.1, whose types have other names now.
#include "core/io/table.hpp"
#include "core/lab/comparison.hpp"
#include "core/lab/exam.hpp"
#include "core/lab/record_csv.hpp"
#include "core/lab/surgery.hpp"
#include "core/text/speller.hpp"

using namespace llmx;

std::string use_names_of_0_1(const Model& model, const Compute& compute, const Speller& speller, const Past& past) {
  const lab::Plan plan{lab::Kind::sweep, lab::read_prompts("ioi")};
  const lab::Exam exam(model, plan);
  lab::Record record{lab::Subject::of(model), plan};
  lab::run_experiment(model, record, compute, lab::RecordListener());
  const lab::RecordPtr kept = std::make_shared<const lab::Record>(record);
  const lab::Line& line = kept->lines.at(0);

  const lab::Operation operation{line.heads.at(0)};
  const lab::Checkup checkup = lab::examine(lab::operate(model, lab::Way::damp, operation, compute), {}, compute);
  const sandbox::Exercise exercise{};
  const sandbox::Regimen regimen{};
  return trimmed(lab::results_csv(record)) + lab::describe_way(lab::Way::cap, operation, model.config()) +
         std::string(lab::kWayNames[0]) + speller.spelling(0) +
         std::to_string(exam.prompts() + checkup.parameters + sizeof past + sizeof exercise + sizeof regimen +
                        static_cast<int>(lab::Contest::heads) + static_cast<int>(lab::Reader::decoder));
}
