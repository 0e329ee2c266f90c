// The same parts in a model that has been trained.
#include <ranges>
#include "app/views/guide/guide.hpp"
#include "app/views/parts/heads.hpp"
#include "app/views/parts/toolbar.hpp"
#include "app/views/worked/number_table.hpp"

namespace llmx::stop_pictures {
namespace {

Matrix tenths_of(const Eigen::VectorXf& votes) { return (10 * votes.transpose()).array().round() / 10; }

void draw_bars_of(Stage& stage, const std::string& entry, Rect area, const Eigen::ArrayXf& values, float limit,
                  float top) {
  const Rect heading = area.take_top(is_slim(stage) ? 40 : 24);
  stage.canvas.text(entry, {heading.x, heading.y + 11}, stage.say(entry), bold(kBodyText));
  const Values figures = {{"mean", number(values.mean())},
                          {"spread", number(std::sqrt((values - values.mean()).square().mean()))}};
  stage.canvas.text(entry + "/figures", {heading.right(), heading.bottom() - 11},
                    stage.say("path.norm.figures", figures), {kBodyText, {}, Align::right});
  stage.canvas.box(entry + "/zero", {area.x, area.mid_y(), area.w, 1}, {stage.theme.frame});
  for (Index col = 0; col < values.size(); ++col) {
    const float height = 0.5F * area.h * values[col] / limit;
    const Rect slot = area.column(col, values.size(), 1);
    stage.canvas.box(fmt::format("{}/bar{}", entry, col),
                     {slot.x, area.mid_y() - std::max(0.0F, height) + top, slot.w, std::abs(height)},
                     {values[col] < 0 ? stage.theme.negative : stage.theme.positive});
  }
}

}  // namespace

void head_votes(Stage& stage, float t) {
  Canvas& canvas = stage.canvas;
  const bool slim = is_slim(stage);
  const std::vector<Rect> chips =
      draw_sentence(stage, {0, 2, stage.area.w, stage.area.w < 700 ? 62.0F : 32.0F}, kLargeText);
  const VoteTable* table = stage.results[kVotes].get();
  if (table == nullptr) return;
  canvas.figure({"votes", stage.say("step5.what_each_head"), stage.area});
  Rect area = Rect::between(0, 76, stage.area.w, kBoardHeight).at_most(640, INFINITY);
  const Rect gains = area.take_left(slim ? 88 : 160, 4);
  const Rect looks = area.take_left(slim ? 84 : 150, 4);
  const auto heads = std::ranges::count_if(table->rows, &VoteRow::is_one_head);
  const float top = area.y + 44, pitch = (area.bottom() - top - 40) / heads;
  canvas.text("votes/looks", {looks.mid_x(), top - 11}, stage.say("step5.votes.looks"),
              picture_note(stage, Align::centre));
  canvas.text("votes/votes", {area.mid_x(), top - 32}, stage.say("step5.votes.votes"),
              picture_note(stage, Align::centre));
  const std::vector<std::string> words = mapped(table->words, [&](TokenId id) { return literal(stage.word(id)); });
  for (const VoteRow& row : table->rows | std::views::filter(&VoteRow::is_one_head)) {
    const HeadId& head = row.part.head;
    const std::string id = "votes/" + row.part.name();
    const float y = top + pitch * head.index, own = in_turn(t, head.index, heads, 0.4F);
    draw_head_name(stage, id + "/name", head, {gains.x + 6, y + 12}, kBodyText);
    draw_gain_slider(canvas, fmt::format("gain{}", head.index), {gains.x, y + 14, gains.w, kTouchSize}, {head},
                     stage.state, 8);
    const Vec2 slot{looks.mid_x(), y + 22};
    if (own > 0) {
      const Color fill = row.attention >= 0.5F ? stage.theme.head_ink(head.index)
                                               : stage.theme.wash(stage.theme.head(head.index), 0.3F);
      draw_pill(stage, id + "/key", mix(chips[row.key].centre(), slot, ramp(own, 0, 0.6F)),
                literal(stage.run().keys[row.key].label), fill, slim ? kNoteText : kLargeText);
    }
    if (own > 0.6F)
      canvas.text(id + "/attention", slot + Vec2{0, 24}, percent(row.attention), picture_note(stage, Align::centre));
    draw_table(stage, {.view = numbers_view(stage, id, tenths_of(row.votes), {}, words),
                       .corner = {area.x, y + 2},
                       .cell = {area.w / words.size(), 42},
                       .names_rows = false,
                       .names_columns = head.index == 0,
                       .decimals = 1,
                       .arrival = [&](Index, Index) { return Arrival{Rect::around(slot, 0, 0), ramp(own, 0.6F, 1)}; }});
  }
  Eigen::VectorXf rest = Eigen::VectorXf::Zero(std::ssize(words));
  for (const VoteRow& row : table->rows) rest += (row.is_one_head ? 0 : 1) * row.votes;
  const auto once_there = canvas.faded(ease(t, 0.9F, 1));
  draw_table(stage, {.view = numbers_view(stage, "votes/rest", tenths_of(rest), {}, words),
                     .corner = {area.x, area.bottom() - 36},
                     .cell = {area.w / words.size(), 34},
                     .names_rows = false,
                     .names_columns = false,
                     .decimals = 1});
  canvas.text("votes/rest/name", {area.x - 2, area.bottom() - 19}, stage.say("path.votes.rest"),
              picture_note(stage, Align::right));
  stage.caption = stage.say("path.votes.caption");
}

void writing(Stage& stage, float t) {
  Canvas& canvas = stage.canvas;
  const float size = is_slim(stage) ? kBodyText : kLeadText;
  const std::vector<Rect> chips = draw_sentence(stage, {0, 2, stage.area.w, 100}, size, false);
  Rect area = stage.area;
  const Rect gains = area.take_bottom(2 * kTouchSize, kGap).at_most(560, INFINITY);
  for (int head = 0; head < stage.config().heads; ++head)
    draw_named_gain_row(stage, head, gains.row(std::div(head, 2).quot, 2).column(head % 2, 2, kMargin));
  const Rect model = area.take_bottom(44).at_most(200, 44);
  canvas.box("write/model", model, {stage.theme.accent_wash, stage.theme.accent, kCardCorner, 1.5F});
  const Writing* written = stage.results[kWriting].get();
  const auto count = written != nullptr ? std::ssize(written->now.ids) : 0;
  canvas.label(
      "write/model/name", model,
      stage.say("path.write.run", {{"number", std::clamp<Index>(std::ceil(t * count), 1, std::max<Index>(1, count))}}),
      bold(kBodyText, stage.theme.accent, Align::centre));
  const float back = model.x + 30;
  canvas.arrow("write/in", {back, model.y - 70}, {back, model.y - 4}, stage.theme.muted);
  canvas.text("write/in/name", {back - kGap, model.y - 40}, stage.say("path.write.in"),
              picture_note(stage, Align::right));
  canvas.arrow("write/out", {model.right() - 30, model.y - 4}, {model.right() - 30, model.y - 70}, stage.theme.accent);
  canvas.text("write/out/name", {model.right() - 30 + kGap, model.y - 40}, stage.say("path.write.out"),
              picture_note(stage));
  Rect chip{chips.back().x - 4, chips.back().y, 0, chips.back().h};
  for (Index at = 0; at < count; ++at) {
    const std::string word = literal(stage.word(written->now.ids[at]));
    const float width = std::max(size, canvas.width(word, {size})) + 0.8F * size;
    chip = chip.right() + 4 + width > area.w ? Rect{0, chip.bottom() + 4, width, chip.h}
                                             : Rect{chip.right() + 4, chip.y, width, chip.h};
    const float flown = ease(t * count, at, at + 1);
    if (flown <= 0) break;
    const Canvas::Scope underway(canvas, ramp(flown, 0, 0.2F), kEverywhere, flown < 1 ? 1 : 0);
    const bool differs = static_cast<std::size_t>(at) >= written->parting().value_or(SIZE_MAX);
    draw_word(stage, fmt::format("now/token{}", at),
              mix(Rect::around({model.right() - 30, model.y}, chip.w, chip.h), chip, flown), word, size,
              differs ? stage.theme.change : stage.theme.accent);
  }
  stage.caption =
      stage.say(written != nullptr && written->parting() ? "path.write.caption.parted" : "path.write.caption");
}

void norm(Stage& stage, float t) {
  draw_sentence(stage, {0, 2, stage.area.w, 30}, kLargeText);
  const LayerTrace& layer = stage.run().shown_layer();
  const Eigen::ArrayXf before = layer[Hook::resid_mid].row(stage.token()),
                       after = layer[Hook::mlp_in].row(stage.token());
  const Eigen::ArrayXf centred = before - before.mean();
  const Eigen::ArrayXf standard = centred / std::max(1e-6F, std::sqrt(centred.square().mean()));
  const Eigen::ArrayXf now = before + ease(t, 0.3F, 0.45F) * (centred - before) +
                             ease(t, 0.45F, 0.85F) * (standard - centred) + ease(t, 0.85F, 1) * (after - standard);
  const float limit = std::max({1e-6F, before.abs().maxCoeff(), after.abs().maxCoeff(), standard.abs().maxCoeff()});
  const Rect area = Rect::between(2, 44, stage.area.w - 2, kBoardHeight);
  draw_bars_of(stage, "path.norm.before", area.row(0, 2), before, limit, 0);
  draw_bars_of(stage, "path.norm.after", area.row(1, 2), now, limit, (ease(t, 0, 0.3F) - 1) * area.h / 2);
  stage.caption = stage.say("path.norm.caption");
}

void blocks(Stage& stage, float t) {
  const Run& run = stage.run();
  draw_sentence(stage, stage.area.take_top(28), kBodyText);
  Toolbar(stage).model_switch(&Switches::output_projection);
  if (run.flow.empty()) return;
  struct Part {
    std::string name;
    Matrix row;
    Color ink;
    bool starts_block = false;
  };
  std::vector<Part> parts = {{stage.say("path.blocks.start"), (*run.flow.front())[Hook::resid_pre], stage.theme.ink}};
  float limit = 0;
  for (int block = 0; block < run.config().depth(); ++block) {
    const LayerFlow& flow = *run.flow[block];
    for (int head = 0; head < run.config().heads; ++head)
      parts.push_back({stage.say("labels.head_named", {{"name", HeadId{block, head}.name()}}),
                       run.interventions.gain({block, head}) * flow.heads.row(head), stage.theme.head_ink(head),
                       head == 0});
    parts.push_back({stage.say("map.step6"), flow[Hook::mlp_out], stage.theme.ink});
    limit = std::max(limit, 0.5F * largest_magnitude(run.plain_flow[block]->heads));
  }
  Rect area = Rect::between(is_slim(stage) ? 110 : 150, 58, stage.area.w - 2, kBoardHeight - 2);
  const Rect total = area.take_bottom(30, 14);
  const float pitch = (area.h - 10.0F * run.config().depth()) / parts.size();
  Matrix so_far = Matrix::Zero(1, run.config().d_model);
  for (int at = 0, block = 0; at < std::ssize(parts); ++at) {
    const std::string id = fmt::format("blocks/part{}", at);
    if (parts[at].starts_block) {
      area.take_top(10);
      const Rect frame{1, area.y - 4, stage.area.w - 2, (run.config().heads + 1) * pitch + 4};
      stage.canvas.box(id + "/block", frame, {{}, stage.theme.frame, kCorner});
      stage.canvas.text(id + "/block/name", {13, frame.mid_y()}, stage.say("map.block", {{"block", block++}}),
                        {.size = kNoteText, .align = Align::centre, .bold = true, .vertical = true});
    }
    Rect place = area.take_top(pitch - 4, 4);
    place.w -= 6;
    stage.canvas.text(id + "/name", place.left_middle() - Vec2{6, 0}, parts[at].name,
                      {kNoteText, parts[at].ink, Align::right});
    draw_colours(stage, id, place, parts[at].row, limit);
    const float fallen = ease(t * parts.size(), at, at + 1);
    if (fallen >= 1) so_far += parts[at].row;
    if (fallen > 0 && fallen < 1)
      draw_colours(stage, id + "/falling", {place.x, mix(place.y, total.y, fallen), place.w, place.h}, parts[at].row,
                   limit);
  }
  stage.canvas.text("blocks/total/name", total.left_middle() - Vec2{6, 0}, stage.say("path.blocks.total"),
                    bold(kNoteText, Align::right));
  draw_colours(stage, "blocks/total", {total.x, total.y, total.w - 6, total.h},
               t < 1 ? so_far : Matrix((*run.flow.back())[Hook::resid_post]), limit);
  stage.caption = stage.say(run.switches().output_projection ? "path.blocks.caption" : "path.blocks.caption.without");
}

void recap(Stage& stage, float t) {
  Canvas& canvas = stage.canvas;
  const Run& run = stage.run();
  const std::vector<Rect> chips = draw_sentence(stage, {0, 0, stage.area.w, 30}, kLargeText);
  if (run.flow.empty()) return;
  const LayerFlow& first = *run.flow.front();
  const std::array<Matrix, 6> rows = {run.token_vectors.row(stage.token()),
                                      first[Hook::resid_pre],
                                      first[Hook::z],
                                      first[Hook::attn_out],
                                      first[Hook::mlp_out],
                                      first[Hook::resid_post]};
  constexpr float kLaterBlocks = 20;  // room between block 0 and the prediction
  const Rect area = Rect::between(30, 36, stage.area.w - 8, kBoardHeight - kLaterBlocks).at_most(600, INFINITY);
  const auto line_of = [&](float step) {
    return area.row(step - 1, kLastStep, 4).moved(0, step == kLastStep ? kLaterBlocks : 0);
  };
  const Rect block =
      Rect::between(area.x - 28, line_of(kAttentionStep).y - 2, area.right() + 6, line_of(kResidualStep).bottom() + 2);
  canvas.box("recap/block", block, {{}, stage.theme.frame, kCorner});
  canvas.text("recap/block/name", {block.x + 13, block.mid_y()}, stage.say("path.recap.block"),
              {.size = kNoteText, .align = Align::centre, .vertical = true});
  constexpr float kBypass = 26;  // room for the stream, beside the strips
  const auto strip_of = [&](float step) {
    return Rect(line_of(step)).take_right(0.42F * area.w).inset(kBypass / 2, kGap).moved(-kBypass / 2, 0);
  };
  // The stream runs past the block's two layers: the output of each is added to it, and the second reads it first.
  const float rail = area.right() - 4, edge = strip_of(kPositionStep).right() + 2;
  const auto level = [&](float step) { return strip_of(step).mid_y(); };
  const Color stream = stage.theme.accent;
  canvas.path("recap/stream",
              {{edge, level(kPositionStep)}, {rail, level(kPositionStep)}, {rail, level(kResidualStep)}}, stream, 3);
  canvas.arrow("recap/stream/end", {rail, level(kResidualStep)}, {edge, level(kResidualStep)}, stream, 3);
  canvas.arrow("recap/stream/read", {rail, level(kFeedForwardStep) - 8}, {edge, level(kFeedForwardStep) - 8}, stream);
  for (const float y : {level(kMixingStep), level(kFeedForwardStep) + 8}) {
    const std::string id = fmt::format("recap/stream/add{}", y > level(kMixingStep));
    canvas.arrow(id, {edge, y}, {rail - 7, y}, stream);
    canvas.dot(id + "/disc", {rail, y}, 7, stream);
    canvas.text(id + "/sign", {rail, y}, "+", bold(kNoteText, stage.theme.panel, Align::centre));
  }
  const Vec2 onward{strip_of(kLastStep).mid_x(), block.bottom() + kLaterBlocks / 2 + 2};
  canvas.text("recap/later", onward - Vec2{kGap, 0}, stage.say("path.recap.later"),
              bold(kNoteText, stream, Align::right));
  const float reached = 1 + t * (kLastStep - 0.5F);
  for (int step = kTokensStep; step <= kLastStep; ++step) {
    const std::string id = fmt::format("recap/step{}", step);
    Rect line = line_of(step);
    const Vec2 disc = line.take_left(22, 6).centre();
    canvas.dot(id, disc, 10, step <= reached ? stage.theme.accent : stage.theme.muted);
    canvas.text(id + "/number", disc, std::to_string(step), bold(kNoteText, stage.theme.panel, Align::centre));
    const std::string entry = fmt::format("path.recap.step{}", step);
    canvas.label(id + "/name", line.moved(0, -8), stage.say(entry), bold(kBodyText));
    canvas.label(id + "/how", line.moved(0, 9), stage.say(entry + ".how"), picture_note(stage));
    const bool is_from_stream = step == kFeedForwardStep || step == kResidualStep;
    if (step > kTokensStep && !is_from_stream)
      canvas.arrow(id + "/from", {strip_of(step).mid_x(), strip_of(step - 1).bottom() + 2},
                   {strip_of(step).mid_x(), strip_of(step).y - 1}, stage.theme.muted, 1);
    const float arrived = ease(reached, step - 0.5F, step + 0.4F);
    if (arrived <= 0) continue;
    const Rect from = is_from_stream ? Rect(strip_of(step)).take_right(1).moved(kBypass, 0) : strip_of(step - 1);
    const Rect place = mix(step == kTokensStep ? chips[stage.token()] : from, strip_of(step), arrived);
    if (step == kTokensStep) {
      draw_pill(stage, id + "/id", place.centre(), stage.say("path.recap.id", {{"id", run.tokens[stage.token()].id}}),
                stage.theme.accent_wash);
    } else if (step == kLastStep) {
      draw_pill(stage, id + "/word", place.centre(),
                literal(stage.word(run.prediction.top[0].id)) + " " + percent(run.prediction.top[0].probability),
                stage.theme.accent);
    } else {
      const Matrix& row = rows.at(step - kEmbeddingStep);
      draw_colours(stage, id + "/row", place, row, largest_magnitude(row));
    }
  }
  stage.caption = stage.say("path.recap.caption");
}

}  // namespace llmx::stop_pictures
