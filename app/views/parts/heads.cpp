#include "app/views/parts/heads.hpp"

#include "app/views/parts/figure.hpp"
#include "app/views/parts/toolbar.hpp"

namespace llmx {
namespace {

constexpr const char* kFigure = "patterns";
constexpr float kPadding = 8;
constexpr float kTitleHeight = 26;

constexpr float kNarrowestCard = 146;

float gain_height(const Stage& stage, const HeadsOptions& options) {
  return stage.is_lean() || options.compact ? 26 : 44;
}

std::string describe_sharing(const Words& say, const Config& config, int head) {
  const int first = head / config.heads_per_key * config.heads_per_key;
  if (config.heads_per_key == 1) return "";
  return "\n" + say("labels.heads_share_their", {{"first", first}, {"last", first + config.heads_per_key - 1}});
}

/// Where there is room for digits, those say it.
bool sets_first_aside(const Stage& stage, const Rect& cells) {
  return rests_on_first_token(stage.run(), stage.run().layer) && cells.w < kDigitsWidth * stage.run().length();
}

void draw_pattern(Stage& stage, int head, const Rect& rect, const HeadsOptions& options, CellOptions cells) {
  const TensorView view = stage.view(Tensor::pattern, head);
  cells.sets_first_aside = sets_first_aside(stage, rect);
  draw_cells(stage, view, rect, cells);
  if (rect.h < 40) return;
  const float query = options.query.value_or(stage.pointed_token());
  draw_outline(stage, view.id + "/query", rect.row(query, stage.run().length()), stage.theme.ink, 1);
}

/// Every head has the same buttons, so each is read aloud with its head.
std::string of_head(const Stage& stage, const char* key, const HeadId& head) {
  return stage.say("labels.title_of_head", {{"title", Markup(stage.say(key))}, {"name", stage.head_name(head)}});
}

void draw_card_title(Stage& stage, const std::string& id, int head, Rect row) {
  Canvas& canvas = stage.canvas;
  const HeadId head_id = stage.run().head_id(head);
  const auto enlarge = Action(actions::enlarge, {Tensor::pattern, stage.run().layer, head});
  if (!stage.is_lean())
    draw_button(canvas, id + "/enlarge", row.take_right(20, 2).at_most(20, 20).moved(3, 0),
                button_for(stage, "labels.enlarge_head", enlarge, Icon::enlarge)
                    .styled(Button::Look::plain)
                    .named(of_head(stage, "labels.enlarge", head_id)));
  const RoleText role = describe_role(stage, head);
  add_click(canvas, id + "/choose", row.inset(-3, 2), actions::choose_head(head_id, role_of(stage.results, head_id)),
            role.explanation);
  const TextStyle style{kBodyText, stage.theme.head_ink(head), Align::left, true};
  canvas.take_label(id + "/name", row, 4, stage.say("labels.head_named", {{"name", stage.head_name(head_id)}}), style);
  canvas.best_fit(id + "/role", row.right_middle(), {role.full, role.brief},
                  shortenable(stage.note(Align::right, row.w)));
}

void draw_gain_controls(Stage& stage, const std::string& id, int head, Rect area, bool compact) {
  Canvas& canvas = stage.canvas;
  const HeadId head_id = stage.run().head_id(head);
  const int heads = stage.config().heads;
  const float gain = stage.scene.inputs.interventions.gain(head_id);
  if (stage.is_lean()) {
    canvas.label(id + "/gain", area.take_right(40, 2), fmt::format("×{:.2f}", gain),
                 {kBodyText, stage.theme.head_ink(head), Align::right, true, INFINITY, false, true});
    return draw_gain_slider(canvas, fmt::format("gain{}", head), area, {head_id}, stage.state);
  }
  Rect slider = area.take_top(20);
  const float mute_width = std::max(38.0F, std::ceil(canvas.width(stage.say("labels.mute"))) + 6);
  if (compact) slider.w -= mute_width + 38;
  draw_gain_slider(canvas, fmt::format("gain{}", head), slider, {head_id}, stage.state, compact ? 6.5F : 7);

  Rect row = compact ? Rect{area.x, slider.y, area.w, 19} : area.take_top(19);
  const Color hue = stage.theme.head_ink(head);
  const Action solo = Action(actions::toggle_solo, head_id, heads);
  draw_button(
      canvas, id + "/solo", row.take_right(34, 3),
      button_for(stage, "labels.solo", heads > 1 ? solo : Action())
          .styled(chosen_if(actions::is_solo(stage.scene.inputs.interventions, head_id, heads)), kSmallText, hue)
          .named(of_head(stage, "labels.solo", head_id)));
  draw_button(canvas, id + "/mute", row.take_right(mute_width, 2),
              button_for(stage, "labels.mute", Action(actions::toggle_mute, head_id))
                  .styled(chosen_if(gain == 0), kSmallText, hue)
                  .named(of_head(stage, "labels.mute", head_id)));
  if (compact) return;
  const Rect value = canvas.best_fit(id + "/gain", row.left_middle(),
                                     {stage.say("labels.gain", {{"gain", number(gain)}}),
                                      fmt::format("× *{:.2f}*", gain), fmt::format("{:.1f}", gain), ""},
                                     {.max_width = row.w, .travels = true});
  if (gain != 1) {
    add_click(canvas, id + "/reset", value.inset(-3), Action(actions::set_gain, head_id, 1),
              stage.say("labels.reset_to_1"));
  }
}

/// Fills the spare width of a wide card: where the followed token looks.
void draw_favourite_keys(Stage& stage, const std::string& id, int head, Rect area) {
  const Index query = stage.pointed_token();
  const auto weights = stage.run().shown_layer().patterns[head].row(query);
  std::vector<Index> keys = ranked<Index>(weights.size(), [&](Index key) { return weights[key]; });
  stage.canvas.label(id + "/looks", area.take_top(20),
                     stage.say("labels.looks_at", {{"token", Markup(stage.quoted_token(query))}}),
                     shortenable(stage.note(Align::left, area.w)));
  for (std::size_t rank = 0; rank < keys.size() && area.h >= 20 && weights[keys[rank]] > 0; ++rank) {
    Rect row = area.take_top(22);
    const std::string row_id = fmt::format("{}/rank{}", id, rank);
    stage.canvas.label(row_id, row.take_left(66, 4), stage.key_text(keys[rank]), {.max_width = 66});
    stage.canvas.label(row_id + "/share", row.take_right(34, 4), percent(weights[keys[rank]]), {.align = Align::right});
    draw_bar(stage.canvas, row_id + "/", row.at_most(INFINITY, 10), weights[keys[rank]], {}, stage.theme.head(head));
  }
}

/// Gives the heatmap's place.
Rect draw_head_card(Stage& stage, int head, const Rect& card, float side, float label_room,
                    const HeadsOptions& options) {
  const std::string id = fmt::format("head{}", head);
  const bool chosen = head == stage.run().head;
  stage.canvas.box(id + "/card", card,
                   {{}, chosen ? stage.theme.head(head) : stage.theme.border, kCorner, chosen ? 2.0F : 1.0F});
  Rect inner = card.inset(kPadding, 0);
  draw_card_title(stage, id, head, inner.take_top(kTitleHeight));
  draw_gain_controls(stage, id, head, inner.take_bottom(gain_height(stage, options)), options.compact);
  if (inner.w - side >= 170 && !stage.run().is_cross())
    draw_favourite_keys(stage, id, head, inner.take_right(inner.w - side - 16, 16));

  const float width = stage.run().is_cross() ? inner.w : side;
  const Rect cells = pattern_place(stage.run(), {inner.mid_x() - width / 2, inner.y, width, side});
  draw_pattern(stage, head, cells, options, {.figure = kFigure, .marks_token = false});
  draw_key_labels(stage, id + "/keys", cells, label_room + side - cells.h, head);
  return cells;
}

void draw_thumbnail(Stage& stage, int head, Rect cell, bool named, const HeadsOptions& options) {
  const HeadId head_id = stage.run().head_id(head);
  const std::string id = fmt::format("thumbnail{}", head);
  const RoleText role = describe_role(stage, head);
  if (named) {
    Rect row = cell.take_top(16);
    add_click(stage.canvas, id + "/choose", row, actions::choose_head(head_id, role_of(stage.results, head_id)),
              role.explanation);
    stage.canvas.take_label(id + "/name", row, 4, std::to_string(head), bold(kSmallText, stage.theme.head_ink(head)));
    const float gain = stage.scene.inputs.interventions.gain(head_id);
    stage.canvas.best_fit(id + "/role", row.right_middle(), {gain != 1 ? fmt::format("×{:.2f}", gain) : role.brief, ""},
                          stage.note(Align::right, row.w));
  }
  const Rect cells = pattern_place(stage.run(), cell.take_top(cell.w));
  if (head == stage.run().head) {
    // Its own heatmap is on the card, so this one needs another id.
    TensorView view = stage.view(Tensor::pattern, head);
    view.id = "chosen-thumbnail";
    draw_cells(stage, view, cells,
               {.figure = kFigure, .marks_token = false, .sets_first_aside = sets_first_aside(stage, cells)});
    draw_outline(stage, view.id + "/chosen", cells.inset(-1), stage.theme.head(head), 2.5F);
  } else {
    const auto choose = [action = actions::choose_head(head_id, role_of(stage.results, head_id))](Index, Index) {
      return action;
    };
    draw_pattern(stage, head, cells, options, {.figure = kFigure, .marks_token = false, .on_click = choose});
  }
  draw_gain_slider(stage.canvas, id + "/gain", cell, {head_id}, stage.state, named ? 5 : 2.5F);
}

void draw_thumbnails(Stage& stage, const Rect& area, const HeadsOptions& options) {
  const int heads = stage.config().heads;
  const auto arrange = [&](float extra, float gap) {
    std::pair<float, int> best{0, 1};  // side, columns
    for (int columns = 1; columns <= heads; ++columns) {
      const int rows = (heads + columns - 1) / columns;
      best = std::max(best, {std::min((area.w + gap) / columns - gap, area.h / rows - extra), columns});
    }
    return best;
  };
  const bool named = arrange(34, 8).first >= 34;
  const float extra = named ? 34 : 8;
  const auto [side, columns] = arrange(extra, named ? 8 : 3);
  const int rows = (heads + columns - 1) / columns;
  for (int head = 0; head < heads; ++head) {
    const int row = head / columns;
    const Rect cell = area.row(row, rows).column(head % columns, columns, named ? 8 : 3);
    draw_thumbnail(stage, head, cell.at_most(std::floor(side), side + extra - (named ? 2 : 0)), named, options);
  }
}

}  // namespace

RoleText describe_role(const Context& context, int head) {
  const sandbox::HeadRole* role = role_of(context.results, {context.run().layer, head});
  if (role == nullptr) {
    const std::string sharing = describe_sharing(context, context.config(), head);
    if (!context.results[kBehaviours] || context.run().is_cross())
      return {"", "", context.say("labels.choose_this_head", {{"sharing", Markup(sharing)}})};
    const lab::Behaviour& scores = (*context.results[kBehaviours])[context.run().layer * context.config().heads + head];
    const std::string label = scores.label().substr(0, scores.label().find(' '));
    return {context.say_or("labels.role." + label, ""), context.say_or("labels.role." + label + ".brief", ""),
            context.say("labels.repeated_random_tokens", {{"previous", percent(scores.previous)},
                                                          {"duplicate", percent(scores.duplicate)},
                                                          {"induction", percent(scores.induction)}}) +
                sharing};
  }
  std::vector<std::string> names;
  std::vector<std::string> drops;
  for (const int skill : role->broken_skills()) {
    names.emplace_back(skill_title(context, skill));
    drops.push_back(context.say("labels.skill_drop",
                                {{"skill", Markup(names.back())}, {"points", number(100 * role->drop.at(skill), 0)}}));
  }
  const std::string sample = grouped(sentences_for_roles(context.results.run->config()));
  // Guessing the next token is never broken by one head, but most heads help with it.
  if (names.empty() && role->drop.size() == 1 && role->drop[0] >= 0.005F) {
    const std::string points = context.say("labels.points_lost", {{"points", number(100 * role->drop[0], 1)}});
    return {points, points,
            context.say("labels.pruning_head_little",
                        {{"points", number(100 * role->drop[0], 1)}, {"sample", Markup(sample)}})};
  }
  if (names.empty())
    return {context.say("labels.spare"), context.say("labels.spare"),
            context.say("labels.pruning_head_alone", {{"sample", Markup(sample)}})};
  return {
      joined(names, ", "), names.size() > 1 ? fmt::format("{} +{}", names[0], names.size() - 1) : names[0],
      context.say("labels.pruning_head_costs", {{"drops", Markup(joined(drops, " " + context.say("labels.and") + " "))},
                                                {"sample", Markup(sample)}})};
}

Rect pattern_place(const Run& run, Rect room) {
  constexpr float kTallestCell = 1.5F;  // in widths
  if (run.is_cross()) room.h = std::min(room.h, room.w * std::max(0.1F, kTallestCell * run.length() / run.key_count()));
  return room;
}

Index strongest_key(const Run& run, int head, Index query) {
  Index key = 0;
  run.shown_layer().patterns[head].row(query).maxCoeff(&key);
  return key;
}

void caption_strongest_key(Stage& stage) {
  const Run& run = stage.run();
  const Index query = stage.pointed_token();
  const Index key = strongest_key(run, run.head, query);
  const float share = run.shown_layer().patterns[run.head](query, key);
  stage.set_caption({{"token", run.tokens[query].label}, {"key", run.keys[key].label}, {"weight", percent(share)}});
  if (!run.model->sandbox && !run.model->worked && !run.is_cross() && query > 1 && key == 0 && share > 0.5F)
    stage.caption = stage.say("common.first_token", {{"token", run.tokens[query].label}, {"share", percent(share)}});
}

HeadsLayout draw_heads(Stage& stage, Rect area, const HeadsOptions& options) {
  const int heads = stage.config().heads;
  HeadsLayout layout{area, std::vector<std::optional<Rect>>(heads)};
  Rect heading = area.take_top(22, 5);
  take_layer_picker(stage.canvas, stage, heading);
  TensorView shared = stage.view(Tensor::pattern, 0);
  shared.title = stage.say("labels.attention");
  shared.color = {};
  shared.scale = attention_scale(stage.theme, kAllHeads);
  const bool has_own_scales = rests_on_first_token(stage.run(), stage.run().layer);
  heading = draw_heading(stage, kFigure, shared, heading, stage.say("common.patterns"), !has_own_scales);
  if (has_own_scales)
    stage.canvas.best_fit("patterns/first", heading.right_middle(),
                          {stage.say("common.first_aside"), stage.say("common.first_aside.brief")},
                          shortenable(stage.note(Align::right, heading.w)));

  const float gutter = area.take_left(token_label_room(stage, 72)).w;
  const float label_room = std::min({gutter, 60.0F, std::max(stage.is_lean() ? 44.0F : 48.0F, 0.2F * area.h)});
  const float tallest = area.h - kTitleHeight - gain_height(stage, options) - label_room - 2;
  const bool all_cards = heads * (kNarrowestCard - (stage.is_lean() ? 14.0F : 0.0F) + kGap) - kGap <= area.w;
  const float card_width = all_cards ? area.column(0, heads, kGap).w
                                     : confine(tallest * (stage.run().is_cross() ? 2 : 1) + 2 * kPadding,
                                               kNarrowestCard + 14, area.w * 0.4F);
  const float side = std::floor(std::min(tallest, card_width - 2 * kPadding));
  if (all_cards) {
    area.h -= tallest - side;
    layout.area.h -= tallest - side;
  }

  const Run& run = stage.run();
  TokenLabels query_labels{.room = gutter};
  if (!run.is_cross())
    query_labels.also_kept = attended_keys(run.shown_layer().patterns[run.head].row(stage.pointed_token()));
  for (int head = 0; head < heads; ++head) {
    if (!all_cards && head != stage.run().head) continue;
    const Rect card = all_cards ? area.column(head, heads, kGap) : area.take_left(card_width, 12);
    const Rect cells = draw_head_card(stage, head, card, side, label_room, options);
    layout.outlets[head] = Rect::around({card.mid_x(), card.bottom()}, std::min(card.w - 40, 96.0F), 0);
    if (head == 0 || !all_cards) draw_token_labels(stage, "queries", {card.x, cells.y, 0, cells.h}, query_labels);
  }
  if (!all_cards) draw_thumbnails(stage, area, options);
  return layout;
}

}  // namespace llmx
