#pragma once

#include <map>
#include <string>

#include "app/state/run.hpp"

/// "Predict, then try": each step's question is settled by an experiment on the current model.
namespace llmx {

struct Results;

/// Plain text for the placeholders of a lesson text.
using Values = std::map<std::string, std::string>;

struct Verdict {
  int right_choice = 0;
  Values values;
};

/// What the question would be about if it were answered now.
Answer pose_question(const Results& results);
/// For the wording of the question. It gives nothing away.
Values question_values(const Answer& question, const Run& run);
/// Sets the experiment up on screen. Without a model, the scene's sandbox is meant.
void stage_experiment(int step, const Answer& answer, const Model* model, Scene& scene);
Verdict run_experiment(int step, const Answer& answer, const ModelPtr& model, const Compute& compute);

std::string percent(double share);

}  // namespace llmx
