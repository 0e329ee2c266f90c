// A head's band of W^O, opened into its directions.
#include "app/measurements/measurements.hpp"
#include "app/state/actions.hpp"
#include "app/views/lesson/pictures.hpp"
#include "app/views/parts/bars.hpp"
#include "app/views/parts/large_picture.hpp"
#include "app/views/parts/projection.hpp"
#include "app/views/parts/reply.hpp"
#include "app/views/parts/toolbar.hpp"
#include "core/base/utf8.hpp"
#include "core/text/regex.hpp"

namespace llmx::side_beats {
namespace {

constexpr float kDirectionHeight = 46;

/// As markup. Tokens that differ only in their case or their space count as one word.
std::string words_at_end(const Context& context, std::span<const TokenId> ids, std::size_t most,
                         const char* separator = "  ") {
  std::vector<std::string> seen;
  std::vector<std::string> words;
  for (const TokenId id : ids) {
    std::string word = context.word(id);
    if (word.starts_with("·") && word != "·") word.erase(0, std::string_view("·").size());
    if (words.size() == most || contains(seen, utf8::to_lower(word))) continue;
    seen.push_back(utf8::to_lower(word));
    words.push_back(literal(excerpt(word, 24)));
  }
  return joined(words, separator);
}

std::string words_at_end(const Context& context, const DirectionWords::End& end, std::size_t most,
                         const char* separator = "  ") {
  return end.is_clear ? words_at_end(context, end.tokens, most, separator)
                      : context.say("step5.directions.unclear_end");
}

std::string describe_direction(const Context& context, const DirectionWords& direction) {
  std::string figures = context.say("step5.directions.figures", {{"name", direction.site.name()},
                                                                 {"strength", Markup(short_number(direction.strength))},
                                                                 {"clarity", number(direction.clarity(), 1)}});
  if (!direction.is_clear()) return figures;
  return fmt::format("{}\n← {}\n→ {}", figures, words_at_end(context, direction.opposite, 10, ", "),
                     words_at_end(context, direction.words, 10, ", "));
}

void draw_direction_slider(Canvas& canvas, const Context& context, const Site& site, Rect place) {
  const std::string id = fmt::format("direction{}", site.direction);
  const float gain = context.scene.inputs.interventions.site_gain(site);
  const Color hue = canvas.theme.head(site.unit.value_or(0));
  canvas.label(id + "/value", place.take_right(42, 2), "×" + number(gain), {kNoteText, {}, Align::right, gain != 1});
  const auto place_of = [](float value) { return ramp(value, kMinGain, kMaxGain); };
  const auto set = [site](float to) { return Action(actions::set_site_gain, site, to); };
  draw_slider(
      canvas, id, place.at_most(place.w, 22),
      {.name = context.say("step5.directions.gain", {{"name", site.name()}}),
       .value = number(gain),
       .position = place_of(gain),
       .on_move = [=](float at) { return set(std::abs(at - place_of(1)) < 0.025F ? 1 : mix(kMinGain, kMaxGain, at)); },
       .on_nudge = [=](int direction) { return set(gain + 0.1F * direction); },
       .color = hue,
       .ticks = {place_of(0), place_of(1)}});
}

/// `amount` is how far the head writes towards `words` now, and `plain` as trained; both from −1 to 1.
void draw_direction(Canvas& canvas, const Context& context, const DirectionWords& direction, float amount, float plain,
                    Rect row) {
  const Theme& theme = canvas.theme;
  const std::string id = fmt::format("direction{}", direction.site.direction);
  const Color hue = theme.head(direction.site.unit.value_or(0));
  const bool is_turned = context.scene.inputs.interventions.site_gain(direction.site) != 1;
  row = row.inset(0, 2);
  canvas.box(id + "/card", row, {is_turned ? theme.wash(hue, 0.16F) : theme.backdrop, {}, kCorner});
  row = row.inset(8, 0);
  canvas.label(id + "/name", row.take_left(30), fmt::format("d{}", direction.site.direction), {kNoteText, theme.muted});
  draw_direction_slider(canvas, context, direction.site, row.take_right(std::min(190.0F, 0.42F * row.w), 6));
  set_tooltip(canvas.control(id + "/about", row), describe_direction(context, direction));

  const Rect track = row.take_bottom(12).inset(0.2F * row.w, 0).moved(0, -2).at_most(INFINITY, 4);
  const auto x_of = [&](float share) { return track.mid_x() + std::clamp(share, -1.0F, 1.0F) * track.w / 2; };
  canvas.box(id + "/axis", track, {theme.border, {}, 2});
  canvas.box(id + "/amount",
             Rect::between(std::min(x_of(0), x_of(amount)), track.y, std::max(x_of(0), x_of(amount)), track.bottom()),
             {hue});
  canvas.box(id + "/plain", Rect::around({x_of(plain), track.mid_y()}, 2, 9), {theme.ink});
  if (!direction.is_clear()) {
    canvas.label(id + "/unclear", row, context.say("step5.directions.unclear"),
                 {kNoteText, theme.muted, Align::centre});
    return;
  }
  const float side = row.w / 2 - 14;
  const TextStyle style = within(side, {kLargeText, {}, Align::right, is_turned});
  const auto draw_end = [&](const char* name, const Rect& place, const DirectionWords::End& end, Align align) {
    TextStyle own = style;
    own.align = align;
    if (!end.is_clear) own = {kNoteText, theme.muted, align, false, side};
    canvas.best_fit(id + name, align == Align::left ? place.left_middle() : place.right_middle(),
                    {words_at_end(context, end, 3), words_at_end(context, end, 2), words_at_end(context, end, 1)}, own);
  };
  draw_end("/opposite/token", row.take_left(side), direction.opposite, Align::right);
  draw_end("/words/token", row.take_right(side), direction.words, Align::left);
  canvas.label(id + "/ends", row, "↔", {kLargeText, theme.muted, Align::centre});
}

/// The clear ones first, and otherwise the strongest.
std::vector<std::size_t> order_of(const std::vector<DirectionWords>& directions) {
  return ranked(directions.size(), [&](std::size_t at) { return directions[at].is_clear(); });
}

void draw_list(Stage& stage, const std::vector<DirectionWords>& directions, Rect area) {
  const Run& run = stage.run();
  const HeadId head = stage.head();
  const Matrix& reads = directions_of(*run.model->transformer, head).reads;  // known by now
  const auto amounts_in = [&](const Trace& trace) -> Eigen::RowVectorXf {
    return (*trace.layers[run.layer])[Hook::z]
        .row(stage.token())
        .segment(run.config().head_offset(head.index), reads.rows())
        .lazyProduct(reads);
  };
  const Eigen::RowVectorXf plain = amounts_in(run.plain_trace);
  const Eigen::RowVectorXf now = run.gain(head.index) * amounts_in(run.trace);
  const float limit = 1.25F * std::max(1e-9F, plain.cwiseAbs().maxCoeff());

  const auto clear = std::ranges::count(directions, true, &DirectionWords::is_clear);
  stage.caption =
      stage.say(clear > 0 ? "step5.directions.caption" : "step5.directions.caption.unclear",
                {{"clear", clear}, {"count", directions.size()}, {"token", run.tokens[stage.token()].label}});
  const std::vector<std::size_t> order = order_of(directions);
  const auto& [scrolled_head, scrolled] = stage.state.window.direction_scroll;
  const Scroll scroll{scrolled_head == head ? scrolled : 0,
                      [head](float to) { return assign(&WindowState::direction_scroll, {head, to}); }};
  area.h = std::max(1.0F, std::floor(area.h / kDirectionHeight)) * kDirectionHeight;
  draw_rows(stage.canvas, "directions", area, scroll, order.size(), kDirectionHeight,
            [&](Canvas& page, std::size_t at, const Rect& row) {
              const DirectionWords& own = directions[order[at]];
              draw_direction(page, stage, own, own.sign * now[own.site.direction] / limit,
                             own.sign * plain[own.site.direction] / limit, row);
            });
}

void draw_head_card(Stage& stage, const Rect& card) {
  const HeadId head = stage.head();
  stage.canvas.box("directions/card", card, {{}, stage.theme.head(head.index), kCardCorner, 1.5F});
  Rect area = card.inset(10, 6);
  area.take_right(6);
  Rect heading = area.take_top(28, 2);
  draw_gain_row(stage, head, heading.take_right(std::min(190.0F, 0.42F * heading.w) + 8, 6).inset(4, 3));
  draw_head_name(stage, "directions/head", head, heading.left_middle());
  stage.canvas.label("directions/whole", heading, stage.say("step5.directions.whole"),
                     picture_note(stage, Align::right));
  const auto directions = stage.results[kOwnDirections];
  if (!directions.error.empty()) {
    stage.canvas.paragraph("directions/error", area, literal(directions.error), {kNoteText, stage.theme.error});
  } else if (directions && directions->front().site.head() == head) {
    draw_list(stage, *directions, area);
  } else {
    draw_waiting(stage, area);
  }
}

/// All of W^O, with a ribbon from the head's band to its card.
void draw_opened_band(Stage& stage, Rect area, const Rect& card) {
  const int head = stage.run().head;
  const TensorView whole = stage.view(Tensor::w_o);
  stage.canvas.label("w_o/title", area.take_top(22), whole.title, bold(kBodyText));
  stage.canvas.label("w_o/shape", area.take_top(18), whole.shape(), picture_note(stage));
  Rect axes = area.take_top(18, 4);
  stage.canvas.take_label("w_o/rows", axes, 8, "↓ " + whole.rows.name, picture_note(stage));
  stage.canvas.label("w_o/cols", axes, "→ " + whole.cols.name, picture_note(stage));
  const Rect band = draw_bands(stage, area.take_top(std::min(area.h, 1.6F * area.w))).row(head, stage.config().heads);
  stage.canvas.box("directions/band", band.inset(-1), {{}, stage.theme.head(head), 2, 2});
  stage.canvas.ribbon("directions/ribbon", band, card.inset(0, 8), stage.theme.head(head).faded(0.18F),
                      /*horizontal=*/true);
}

/// Goes to the direction's head. Its list then starts with the clear ones, among which it is.
Action show_direction(const DirectionWords& direction, std::span<const DirectionWords> all) {
  const HeadId head = direction.site.head().value_or(HeadId());
  const auto before = std::ranges::count_if(all, [&](const DirectionWords& other) {
    return other.site.head() == head && other.is_clear() && other.site.direction < direction.site.direction;
  });
  return [head, scroll = kDirectionHeight * static_cast<float>(before)](AppState& state) {
    actions::select(state, head);
    state.window.direction_scroll = {head, scroll};
  };
}

/// The model's clearest directions, or those that a search has found.
void draw_suggestions(Stage& stage, Rect area) {
  Canvas& canvas = stage.canvas;
  const std::string& search = stage.scene.view.direction_search;
  const auto all = stage.results[kClearestDirections];
  const auto found = stage.results[kFoundDirections];
  canvas.label("directions/clearest", area.take_top(22, 2),
               search.empty() ? stage.say("step5.directions.clearest")
                              : stage.say("step5.directions.found", {{"search", excerpt(search, 60)}}),
               within(area.w, bold(kBodyText)));
  std::vector<const DirectionWords*> shown;
  if (found) shown = mapped(*found, [](const DirectionMatch& match) { return &match.direction; });
  if (all && search.empty())
    shown = mapped(first_few(*all, 60), [](const DirectionWords& direction) { return &direction; });
  std::erase_if(shown, [](const DirectionWords* direction) { return !direction->is_clear(); });
  Rect row = area.take_top(28);
  if (shown.empty()) {
    const std::string error = all.error.empty() ? found.error : all.error;
    const bool waits = !all || (!search.empty() && !found);
    if (!waits && stage.run().model->speaks_language())
      take_button(canvas, "directions/gpt2", row, Align::right,
                  button_for(stage, "step5.directions.gpt2", Action(actions::open_source, kGpt2Source)));
    canvas.label("directions/none", row,
                 !error.empty() ? literal(error) : stage.say(waits ? "common.measuring" : "step5.directions.none"),
                 within(row.w, {kNoteText, error.empty() ? stage.theme.muted : stage.theme.error}));
    return;
  }
  const auto label_of = [&](const DirectionWords& direction) {
    return words_at_end(stage, direction.opposite, 1) + " ↔ " + words_at_end(stage, direction.words, 1);
  };
  const auto is_word = [&, letter = Regex(R"(\p{L})")](const DirectionWords::End& end) {
    return end.is_clear && !letter.find_all(stage.run().model->vocabulary.output_text(end.tokens[0])).empty();
  };
  Menu more;
  for (const DirectionWords* direction : first_few(shown, 20))
    more.add({words_at_end(stage, direction->opposite, 3) + " ↔ " + words_at_end(stage, direction->words, 3),
              direction->site.name(), show_direction(*direction, *all)});
  take_button(canvas, "directions/more", row, Align::right,
              button_for(stage, "step5.directions.more", {}, Icon::up).opening([more] { return more; }));
  for (const DirectionWords* direction : shown) {
    // The menu also has those of punctuation, and those with one clear end.
    if (search.empty() && !(is_word(direction->words) && is_word(direction->opposite))) continue;
    const Button chip{.label = label_of(*direction),
                      .action = show_direction(*direction, *all),
                      .tooltip = describe_direction(stage, *direction),
                      .look = chosen_if(direction->site.head() == stage.head())};
    if (button_width(canvas, chip) > row.w - 6) break;
    take_button(canvas, "directions/go/" + direction->site.name(), row, Align::left, chip);
  }
}

void draw_lookup(Stage& stage, const Rect& line) {
  const auto lookup = stage.results[kLookup];
  std::string text = lookup.error.empty() ? stage.say("common.measuring") : literal(lookup.error);
  if (lookup)
    text = stage.say("step5.directions.looked_up",
                     {{"word", excerpt(stage.scene.view.looked_up, 24)},
                      {"promotes", Markup(words_at_end(stage, lookup->promotes, 4, ", "))},
                      {"suppresses", Markup(words_at_end(stage, lookup->suppresses, 3, ", "))}});
  stage.canvas.label("directions/lookup", line, text,
                     within(line.w, {kBodyText, lookup.error.empty() ? Color() : stage.theme.error}));
}

/// A button whose menu takes a text for that field of the view. The entries ".hint" and ".clear" stand under its own.
Button typing_button(const Stage& stage, const std::string& key, std::string View::* field) {
  Menu menu{{}, stage.say(key + ".hint"), [field](const std::string& typed) { return assign(field, trimmed(typed)); }};
  if (!(stage.scene.view.*field).empty()) menu.add({stage.say(key + ".clear"), "", assign(field, "")});
  return button_for(stage, key).opening([menu] { return menu; });
}

}  // namespace

void directions(Stage& stage, float /*t*/) {
  const bool has_words = stage.run().model->vocabulary.tokenizer.has_value();
  if (!stage.is_lean()) {
    Toolbar(stage).layers().heads();
    Rect row = is_narrow(stage) ? stage.area.take_top(26, 8) : Rect{stage.area.x, stage.area.y - 38, stage.area.w, 26};
    if (has_words)
      take_button(stage.canvas, "directions/look-up", row, Align::right,
                  typing_button(stage, "step5.directions.look_up", &View::looked_up));
    if (has_words)
      take_button(stage.canvas, "directions/find", row, Align::right,
                  typing_button(stage, "step5.directions.find", &View::direction_search));
    draw_suggestions(stage, stage.area.take_bottom(52, 8));
  }
  Rect area = stage.area.inset(2);
  if (!stage.scene.view.looked_up.empty()) draw_lookup(stage, area.take_bottom(22, 4));
  const bool holds_reply = take_reply_for_room(stage, area);
  const Rect matrix = holds_reply || is_narrow(stage) ? Rect() : area.take_left(130, 34);
  if (!matrix.empty()) draw_opened_band(stage, matrix, area);
  stage.canvas.figure({"directions", stage.say("step5.directions.title"), stage.area});
  draw_head_card(stage, area);
}

}  // namespace llmx::side_beats
