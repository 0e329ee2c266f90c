#include "app/views/lesson/pictures.hpp"
#include "app/views/lesson/steps.hpp"
#include "app/views/parts/bars.hpp"
#include "app/views/parts/heads.hpp"
#include "app/views/parts/toolbar.hpp"

// W^O in words: where each head looks, what it votes for, and the sum that makes the prediction.
namespace llmx::side_beats {
namespace {

struct VoteColumns {
  explicit VoteColumns(Rect row)
      : name(row.take_left(142, 8)), looks(row.take_left(128, 8)), votes(row.take_left(std::min(240.0F, row.w))) {}

  Rect name, looks, votes;
};

/// They are cut off a row: off its right or, where that is too narrow, off its bottom.
struct LeadColumns {
  LeadColumns(const Stage& stage, Rect& row, float height)
      : push(is_narrow(stage) ? row.take_bottom(height).take_right(row.w - 150) : row.take_right(row.w - 538)),
        cost(push.take_right(76, 8)) {}

  Rect push, cost;
};

std::string tenths(float value) {
  return std::abs(value) < 0.05F
             ? "0"
             : (value > 0 ? "+" : "") + (std::abs(value) < 1000 ? number(value, 1) : short_number(value));
}

std::string name_of_group(const Stage& stage, const VoteRow& row) {
  switch (row.part.kind) {
    case VotingPart::Kind::head:
      return stage.say("step5.votes.other_heads", {{"heads", stage.count(row.parts, "other_head")}});
    case VotingPart::Kind::feed_forward:
      return stage.say(row.parts > 1 ? "step5.votes.feed_forwards" : "step5.votes.feed_forward");
    case VotingPart::Kind::dense: return stage.say("step5.votes.dense");
    case VotingPart::Kind::edits: return stage.say("step5.votes.edits");
    case VotingPart::Kind::cap: return stage.say("step5.votes.cap");
    default: return stage.say("step5.votes.own_row");
  }
}

void draw_voting_head(Stage& stage, const std::string& id, const VoteRow& row, VoteColumns columns) {
  const HeadId& head = row.part.head;
  Rect name = columns.name.at_most(INFINITY, 44);
  const Rect line = name.take_top(22);
  const Rect title = draw_head_name(stage, id + "/name", head, line.left_middle());
  const int layer = stage.config().layer_of(head);
  if (stage.results[kRoles] && layer == stage.run().layer)
    stage.canvas.text(id + "/role", {title.right() + 6, line.mid_y()}, describe_role(stage, head.index).brief,
                      within(line.right() - title.right() - 6, {kNoteText, stage.theme.muted}));
  draw_gain_row(stage, head, name);

  stage.canvas.label(id + "/attention", columns.looks.take_right(38, 4), percent(row.attention),
                     picture_note(stage, Align::right));
  const Rect chip = columns.looks.at_most(INFINITY, 30);
  const Token& key = stage.run().keys_at(layer)[row.key];
  stage.canvas.box(id + "/key/chip", chip,
                   {stage.theme.wash(stage.theme.head(head.index), 0.06F + 0.24F * row.attention), {}, kCorner});
  stage.canvas.label(id + "/key", chip, row.key == 0 && key.special ? stage.say("map.first_token") : literal(key.label),
                     within(chip.w - 6, {kBodyText, {}, Align::centre, row.attention >= 0.3F}));
}

void draw_muting_cost(Stage& stage, const std::string& id, const HeadId& head, const Rect& area) {
  const MutingCosts* costs = stage.results[kMutingCosts].get();
  const std::string cost = costs != nullptr && costs->contains(head) ? tenths(-costs->at(head)) : "…";
  stage.canvas.label(id + "/cost", area, is_question_ahead(stage) ? "?" : cost, {kBodyText, {}, Align::right});
}

/// The vote that gets the strongest colour.
float loudest_vote(const VoteTable& table) {
  float loudest = 1e-6F;
  for (const VoteRow& row : table.rows)
    loudest = std::max({loudest, row.votes.cwiseAbs().maxCoeff(), std::abs(row.plain_push) / 2});
  return loudest;
}

void draw_row_votes(Stage& stage, const std::string& id, const VoteRow& row, const Rect& area, float loudest) {
  for (Index word = 0; word < row.votes.size(); ++word) {
    const std::string cell_id = fmt::format("{}/vote{}", id, word);
    const float vote = row.votes[word];
    const Rect cell = area.column(word, row.votes.size(), 4).at_most(INFINITY, std::min(area.h - 4, 34.0F));
    const Color fill = stage.theme.wash(vote < 0 ? stage.theme.negative : stage.theme.positive,
                                        0.6F * std::min(1.0F, std::abs(vote) / loudest));
    stage.canvas.box(cell_id + "/fill", cell, {fill, stage.theme.border, kCorner});
    stage.canvas.label(cell_id, cell, tenths(vote),
                       {15, tenths(vote) == "0" ? stage.theme.muted : stage.theme.text_on(fill), Align::centre});
  }
}

/// Each push starts where the one above it ended. The undamped run sets the range too, so that it holds still.
class Waterfall {
 public:
  explicit Waterfall(const VoteTable& table) {
    Vec2 ends;  // now, and as trained
    for (const VoteRow& row : table.rows) {
      ends = ends + Vec2{row.push, row.plain_push};
      low_ = std::min({low_, ends.x, ends.y});
      high_ = std::max({high_, ends.x, ends.y});
    }
  }

  void draw(Stage& stage, const std::string& id, const VoteRow& row, Rect area, float grown) {
    stage.canvas.label(id + "/push", area.take_right(46, 6), tenths(row.push),
                       {kBodyText, {}, Align::right, std::abs(row.push) >= 0.1F * (high_ - low_)});
    const auto x_of = [&](float value) { return mix(area.x, area.right(), ramp(value, low_, high_)); };
    const auto bar = [&](float push) {
      const auto [left, right] = std::minmax({x_of(sum_), x_of(sum_ + push)});
      return Rect{left, area.mid_y() - 9, std::max(2.0F, right - left), 18};
    };
    stage.canvas.box(id + "/zero", {x_of(0), area.y, 1, area.h}, {stage.theme.frame});
    stage.canvas.box(id + "/bar", bar(row.push * grown),
                     {row.is_one_head ? stage.theme.head(row.part.head.index) : stage.theme.muted, {}, 2});
    if (std::abs(row.plain_push - row.push) >= 0.05F)
      stage.canvas.box(id + "/before", bar(row.plain_push), {{}, stage.theme.ink, 0, 1, true});
    sum_ += row.push;
  }

 private:
  float low_ = 0, high_ = 1e-3F, sum_ = 0;
};

Menu pair_menu(const Stage& stage, const VoteTable& table) {
  std::vector<TokenId> words = table.words;
  for (const Candidate& likely : stage.run().plain_prediction.top) {
    if (!contains(words, likely.id)) words.push_back(likely.id);
  }
  Menu menu;
  for (const bool is_first : {true, false}) {
    menu.add({stage.say(is_first ? "step5.votes_for" : "step5.against")});
    for (const TokenId word : words) {
      WordPair pair = table.pair;
      (is_first ? pair.first : pair.second) = word;
      if (pair.first == pair.second) pair = {table.pair.second, table.pair.first};
      menu.add({literal(stage.word(word)), "", assign(&View::versus, pair), pair == table.pair, true});
    }
  }
  return menu;
}

void draw_vote_headings(Stage& stage, const VoteTable& table, Rect area) {
  Canvas& canvas = stage.canvas;
  const VoteColumns upper(area.take_top(20));
  const VoteColumns lower(area);
  canvas.label("votes/gain", lower.name, stage.say("step5.votes.gain"), picture_note(stage));
  canvas.label("votes/looks", lower.looks, stage.say("step5.votes.looks"), picture_note(stage));
  canvas.label("votes/votes", upper.votes, stage.say("step5.votes.votes"), picture_note(stage, Align::centre));
  for (std::size_t word = 0; word < table.words.size(); ++word) {
    const Rect slot = lower.votes.column(word, table.words.size(), 4);
    canvas.label(fmt::format("votes/word{}", word), slot, literal(stage.word(table.words[word])),
                 within(slot.w, bold(kBodyText, Align::centre)));
  }
}

void draw_lead_headings(Stage& stage, const VoteTable& table, const Values& pair, LeadColumns lower) {
  Canvas& canvas = stage.canvas;
  LeadColumns upper = lower;
  upper.push = lower.push.take_top(20);
  upper.cost = lower.cost.take_top(20);
  canvas.label("votes/push", upper.push, stage.say("step5.votes.push"), picture_note(stage, Align::centre));
  draw_button(canvas, "votes/pair", lower.push.inset(0, 1),
              dropdown(
                  stage.say("step5.votes.pair", pair), [menu = pair_menu(stage, table)] { return menu; }, 14,
                  stage.say("step5.choose_two_words")));
  canvas.label("votes/cost", upper.cost, stage.say("step5.votes.cost"), picture_note(stage, Align::right));
  canvas.label("votes/cost-end", lower.cost, stage.say("step5.votes.cost_end"), picture_note(stage, Align::right));
}

std::string votes_caption(const Stage& stage, const VoteTable& table, Values values) {
  if (is_question_ahead(stage)) return "";
  if (stage.config().has_dense_head()) return stage.say("step5.votes.caption.dense");
  const VoteRow& loudest = *std::ranges::max_element(
      table.rows, {}, [](const VoteRow& row) { return row.is_one_head ? std::abs(row.plain_push) : -1; });
  if (stage.run().interventions.gain(loudest.part.head) == 0)
    return stage.say("step5.votes.caption.muted", {{"name", stage.head_name(loudest.part.head)}});
  const MutingCosts* costs = stage.results[kMutingCosts].get();
  if (costs == nullptr || !costs->contains(loudest.part.head)) return "";
  values.insert({{"name", stage.head_name(loudest.part.head)},
                 {"push", tenths(loudest.push)},
                 {"cost", tenths(-costs->at(loudest.part.head))}});
  return stage.say("step5.votes.caption", values);
}

}  // namespace

void votes(Stage& stage, float t) {
  const auto to_matrix = [](AppState& state) { actions::seek(state, state.lesson->end_of("project")); };
  Toolbar(stage).button(
      "as-matrix",
      button_for(stage, "step5.votes.as_matrix", to_matrix, Icon::right).styled(Button::Look::outlined, kBodyText));
  const VoteTable* table = stage.results[kVotes].get();
  if (table == nullptr) return draw_waiting(stage, stage.area);
  Canvas& canvas = stage.canvas;
  Rect area = stage.area;
  canvas.figure({"votes", stage.say("step5.what_each_part"), area});
  const Values pair = {{"word", stage.word(table->pair.first)}, {"rival", stage.word(table->pair.second)}};
  const float second_line = is_narrow(stage) ? 26 : 0;
  Rect headings = area.take_top(is_narrow(stage) ? 96 : 48, 2);
  const LeadColumns lead_headings(stage, headings, 48);
  draw_vote_headings(stage, *table, headings);
  draw_lead_headings(stage, *table, pair, lead_headings);

  constexpr float kGroupHeight = 32;
  const auto heads = static_cast<float>(std::ranges::count_if(table->rows, &VoteRow::is_one_head));
  const float head_height = std::min(
      72.0F, (area.h - second_line * table->rows.size() - kGroupHeight * (table->rows.size() - heads + 1)) / heads);
  const float loudest = loudest_vote(*table);
  Waterfall waterfall(*table);
  for (const VoteRow& row : table->rows) {
    const std::string id =
        row.is_one_head ? "votes/" + row.part.name() : fmt::format("votes/group{}", static_cast<int>(row.part.kind));
    Rect line = area.take_top((row.is_one_head ? head_height : kGroupHeight) + second_line);
    canvas.box(id + "/rule", {line.x, line.y, line.w, 1}, {stage.theme.border});
    const LeadColumns lead(stage, line, second_line);
    const VoteColumns columns(line);
    if (row.is_one_head) {
      draw_voting_head(stage, id, row, columns);
      draw_muting_cost(stage, id, row.part.head, lead.cost);
    } else {
      canvas.label(id + "/name", line, name_of_group(stage, row), {kBodyText, stage.theme.muted});
    }
    draw_row_votes(stage, id, row, columns.votes, loudest);
    waterfall.draw(stage, id, row, lead.push, ease(t, 0, 0.6F));
  }

  const Rect last = area.take_top(kGroupHeight);
  const Rect push = lead_headings.push;
  canvas.box("votes/rule", {last.x, last.y, last.w, 2}, {stage.theme.ink});
  canvas.text("votes/lead/name", {push.right() - 56, last.mid_y() + 2}, stage.say("step5.votes.lead", pair),
              within(push.right() - 56, {kBodyText, {}, Align::right}));
  canvas.text("votes/lead", {push.right(), last.mid_y() + 2}, tenths(table->lead), bold(kLargeText, Align::right));
  stage.caption = votes_caption(stage, *table, pair);
}

}  // namespace llmx::side_beats
