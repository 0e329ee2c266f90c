#pragma once

#include "app/views/lab/form.hpp"
#include "app/views/parts/plot.hpp"

/// What the pages about heads share: all of them, one of them, a text, and two models.
namespace llmx {

void draw_all_heads(Stage& stage);
void draw_head_table(Stage& stage, const HeadScores& scores, bool is_on_screen);
void draw_head_page(Stage& stage);
void draw_corpus_page(Stage& stage);
void draw_two_models(Stage& stage);
void fill_for_heads(Form& form);

/// The measure on show. A model that predicts nothing has none on prompts, and gets one of attention in its place.
HeadMeasure shown_measure(const Context& context);
/// A title and the menu of exports, cut off the top of the stage.
void take_heads_heading(Stage& stage, const std::string& title, const HeadFindings& findings);
/// Why a measure has no numbers yet.
std::string why_unmeasured(const Context& context, HeadMeasure measure);

/// The measures that have numbers, for the table in the window and in HTML.
std::vector<HeadMeasure> table_columns(const HeadScores& scores);
/// For each of those, the size of value that gets the full tint.
std::vector<float> full_tints(const HeadScores& scores, const std::vector<HeadMeasure>& measures);

struct LossLine {
  std::string name;  // markup
  Color color;
  std::vector<float> losses;  // of a window's second token, its third, and so on
};
void draw_losses(Stage& stage, const Rect& area, const std::vector<LossLine>& lines);

/// A token of a passage, or all those that make one character.
struct PassagePiece {
  std::string text;  // with ↵ for a line end
  float value;
  bool is_marked;
};
std::vector<PassagePiece> pieces_of_passage(const lab::Passage& passage, std::optional<int> marked);

struct Tint {
  Color positive, negative;
  float full;  // the value at which the colour is
  std::optional<int> outlined = {};
};
/// The passage from the top of `area`, each token on the colour of its value. Gives the height.
float draw_passage(Canvas& canvas, const std::string& id, const Rect& area, const lab::Passage& passage,
                   const Tint& tint);

/// One part of a head's page, the same in the window and in HTML. All is markup.
struct HeadSection {
  std::string id, title;
  std::vector<std::string> lines = {};
};
std::vector<HeadSection> describe_head(const Words& say, const Model& model, const HeadFindings& findings,
                                       const HeadScores& scores, const HeadId& head,
                                       std::span<const DirectionWords> directions);
/// How hard the head looks there, and what it then promotes and suppresses.
std::string describe_write(const Words& say, const lab::Example& example);

/// One file that needs no other: the table, and a page for each head. It reads the weights, if the findings lack them.
std::string heads_html(const Words& say, const Model& model, HeadFindings findings, const Compute& compute);

}  // namespace llmx
