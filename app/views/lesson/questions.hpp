#pragma once

#include "app/state/actions.hpp"

/// What the chapters' questions share.
namespace llmx {

struct Context;

/// Whether the stop's exercise has been answered rightly, or revealed to a room.
bool is_solved(const Context& context);

/// What the question would be about if it were answered now.
Answer pose_question(const Results& results);
/// Its experiment starts from the model as trained, which the words say where the learner has changed that.
std::string question_wording(const Context& context, const Question& question, const Values& values);
/// What its experiment found, or that it is still running.
std::string quiz_result(const Context& context, const Question& question, const Values& values);
/// For the wording of the question. It gives nothing away.
Values question_values(const Words& say, const Question& question, const Answer& posed, const Run& run);

/// The tokens of a word after a space. A model with no tokenizer gets token 0.
std::vector<TokenId> tokens_of_word(const Model& model, const std::string& word);
void append_word(AppState& state, const std::string& word);

/// The share of the probability that the run's interventions move to other words.
float probability_moved(const Run& run);
/// Whether the first choice is right, given the changed run. It may add values for the result's wording.
using Judge = std::function<bool(const Run& run, Values& values, const Compute& compute)>;
bool keeps_top_word(const Run& run, Values& values, const Compute& compute);

/// Asks what a change to the model does to its prediction.
Question ask_about_change(const std::function<Interventions(const Answer&, const Config&)>& change,
                          const Judge& judge = keeps_top_word);

}  // namespace llmx
