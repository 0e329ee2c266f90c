#pragma once

#include "app/views/parts/stage.hpp"

/// The page to revise from.
namespace llmx {

/// For each stop whose question has been answered, by its id: what its model says.
using Marks = std::map<std::string, QuizResult, std::less<>>;
extern const Measurement<Marks> kMarks;

/// A term, or one of the learner's answers. All is markup.
struct RevisionNote {
  std::string id, name, formula, text, place;
  const Page* stop;
};
struct RevisionSection {
  std::string title;
  std::vector<RevisionNote> notes;
};
/// The answers so far, and then the terms, course by course.
std::vector<RevisionSection> revision_sections(const Context& context);

void revision_page(Stage& stage, float t);

}  // namespace llmx
