#pragma once

#include "app/state/app_state.hpp"
#include "app/state/results.hpp"
#include "core/analysis/deciding_heads.hpp"
#include "core/analysis/direction_words.hpp"
#include "core/analysis/probes.hpp"
#include "core/analysis/vote_table.hpp"
#include "core/sandbox/extremes.hpp"
#include "core/sandbox/head_roles.hpp"

namespace llmx {

/// Heads that decide the top word of an input.
struct DecidingGroup {
  Input input;
  std::optional<DecidingHeads> found;
};

/// One way of getting from the heads to the layer's output, and how well it does.
struct ProjectionVariant {
  std::shared_ptr<const Run> run;
  std::optional<sandbox::SkillScores> skills;
  std::optional<double> loss;
};

struct ProjectionComparison {
  ProjectionVariant as_trained;
  std::optional<ProjectionVariant> identity, trained_without;
  bool training = false;
};

// Of the model as a whole. Each decides for itself when the screen has a use for it.
extern const Measurement<sandbox::SkillScores> kPlainSkills, kSkills;
extern const Measurement<std::vector<sandbox::HeadRole>> kRoles;
extern const Measurement<DecidingGroup> kDecidingGroup;
extern const Measurement<std::optional<HeadId>> kActiveHead;
extern const Measurement<QuizResult> kQuiz;
extern const Measurement<HeadEffects> kHeadEffects;
extern const Measurement<std::string> kCode;
extern const Measurement<sandbox::Comparison> kComparison;
extern const Measurement<Writing> kReply;
extern const Measurement<Choice> kChoice;
extern const Measurement<std::optional<Cost>> kCost;
extern const Measurement<lab::Steering> kSteering;
extern const Measurement<lab::Fit> kFit;

// For the pages that list them. What only one chapter needs stands in that chapter.
extern const Measurement<WordPlane> kPlane;
extern const Measurement<std::vector<Matrix>> kOverview;
extern const Measurement<std::vector<HeadLink>> kLinks;
extern const Measurement<VoteTable> kVotes;
extern const Measurement<MutingCosts> kMutingCosts;
extern const Measurement<SentenceAnswers> kSentenceAnswers;
extern const Measurement<Writing> kWriting;
extern const Measurement<std::vector<DirectionWords>> kOwnDirections, kClearestDirections;
extern const Measurement<std::vector<DirectionMatch>> kFoundDirections;
extern const Measurement<Lookup> kLookup;
extern const Measurement<ProjectionComparison> kProjection;
extern const Measurement<sandbox::extremes::Landscape> kLandscape;
/// Of a sandbox that has no snapshots, from training it again.
extern const Measurement<sandbox::History> kTrainingRecord;

/// The word of a reply that is explained: the one that was clicked, or else that at which the two part.
std::optional<ReplyWord> explained_word(const View& view, const Writing& writing);

bool has_skills(const Model& model);
sandbox::SkillScores score_skills(const Model& model, const Interventions& interventions, const Compute& compute);
/// Every head costs a run of its own, so many heads get fewer sentences each.
inline int sentences_for_roles(const Config& config) {
  return config.heads * config.depth() <= 16 ? sandbox::kTestSentences : 200;
}
/// Null for a head of a model that has no skills, or that has not been measured yet.
const sandbox::HeadRole* role_of(const Results& results, const HeadId& head);
/// Whether the text only stands in until one has been found on which some heads decide the top word.
bool waits_for_example(const Scene& scene, const Model& model);

}  // namespace llmx
