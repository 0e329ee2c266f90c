#include "app/state/chat.hpp"
#include "app/views/shell/panels.hpp"

namespace llmx {
namespace {

constexpr float kChipHeight = 23;
constexpr float kWidestChip = 120;
constexpr float kMarkerWidth = 44;
constexpr float kArrowWidth = 22;  // between a text and what a decoder has written

struct Chip {
  Index token;
  int row;
  float x, width;
};

/// Flows tokens `first` to `end` over two rows. Empty if they do not fit.
std::vector<Chip> flow(const std::vector<Token>& tokens, const std::function<float(Index)>& width_of, Index first,
                       Index end, Index written_from, float width) {
  std::vector<Chip> chips;
  float x = first > 0 ? kMarkerWidth : 0;
  int row = 0;
  for (Index at = first; at < end; ++at) {
    if (at > first) x += at == written_from ? kArrowWidth : (tokens[at].starts_word ? 4 : -1);
    if (x + width_of(at) > width - (row == 1 && end < std::ssize(tokens) ? kMarkerWidth : 0)) {
      if (++row == 2) return {};
      x = at == written_from ? kArrowWidth : 0;
    }
    chips.push_back({at, row, x, width_of(at)});
    x += width_of(at);
  }
  return chips;
}

Menu written_menu(const Words& say, const Run& run, Index at) {
  const auto follow = [at, head = run.head_id(run.head)](AppState& state) {
    state.scene.inputs.token = static_cast<int>(at);
    if (head.stack == Stack::encoder) actions::select(state, {0, head.index, Stack::cross});
  };
  const auto go_back = [kept = std::vector(run.trace.prompt.ids.begin(), run.trace.prompt.ids.begin() + at + 1)](
                           AppState& state) { state.scene.inputs.input.decoder_ids = kept; };
  return {{{say("window.follow_this_token"), say("window.id", {{"id", run.written[at].id}}), follow},
           {say("window.go_back_here"), say("window.drops_what_written"), go_back}}};
}

/// `at` counts the text's tokens, and then the written ones.
void draw_chip(Canvas& canvas, const Context& context, const Token& token, Index at, const Rect& rect) {
  const Theme& theme = canvas.theme;
  const Run& run = context.run();
  const std::string id = fmt::format("strip/token{}", at);
  const bool is_written = at >= std::ssize(run.text);
  const Index own = is_written ? at - std::ssize(run.text) : at;
  const std::vector<Token>* side = is_written ? &run.written : &run.text;
  const bool is_query = side == &run.tokens_at(run.layer);
  const float weight =
      side == &run.keys_at(run.layer) ? run.shown_layer().patterns[run.head](context.pointed_token(), own) : 0;
  const bool tinted = !context.scene.shows_map() && is_about_heads(context.scene.moment.step);
  const bool followed = is_query && own == context.pointed_token();
  if (is_written && own == 0)
    canvas.text("strip/arrow", {rect.x - kArrowWidth / 2, rect.mid_y()}, "→", {kBodyText, theme.muted, Align::centre});

  Box box{theme.wash(theme.head(run.head), tinted ? 0.62F * std::sqrt(weight) * std::min(1.0F, 12 * weight) : 0),
          followed ? theme.ink : theme.border, 5, followed ? 1.5F : 1};
  if (token.unknown) box = {theme.warning_wash, theme.warning, 0, followed ? 2.0F : 1, true};
  canvas.box(id + "/chip", rect, box);
  canvas.label(id, rect, literal(token.label), {kBodyText, {}, Align::centre, false, rect.w - 8});

  Control& control = canvas.control(id, rect);
  if (is_query) control.token_at = [own](Vec2) { return own; };
  if (is_written) {
    control.menu = [shown = context.results.run.value, own, &say = context.words()] {
      return written_menu(say, *shown, own);
    };
    return set_tooltip(control, context.say(own == 0 ? "window.decoder_always_starts" : "window.decoder_wrote"));
  }
  control.menu = [shown = context.results.run.value, at, &say = context.words()] { return word_menu(say, shown, at); };
  if (token.source != TokenSource::text) return;
  set_tooltip(control, context.say(token.unknown ? "window.model_does_not_know" : "window.click_swap_word"));
}

}  // namespace

void draw_token_strip(Canvas& canvas, const Context& context, const Rect& area) {
  const auto read_aloud = canvas.prose("strip");
  const Run& run = context.run();
  std::vector<Token> all = run.text;
  append(all, run.written);
  // One chip stands for each stretch of a chat's template that is folded away.
  const auto folds = [&](Index at) { return context.scene.view.patterns.folds(all, at); };
  std::vector<Index> places = numbers_from<Index>(0, all.size());
  std::erase_if(places, [&](Index at) { return folds(at) && folds(at - 1); });
  const std::vector<Token> tokens =
      mapped(places, [&](Index at) { return folds(at) ? Token{.label = ShownTokens::kFolded} : all[at]; });
  const int scroll = static_cast<int>(std::clamp<Index>(context.scene.view.token_scroll, 0, std::ssize(tokens) - 1));
  const Index end = std::ssize(tokens) - scroll;
  std::map<Index, float> widths;
  const auto width_of = [&](Index at) {
    if (!widths.contains(at))
      widths[at] = std::clamp(std::ceil(canvas.width(literal(tokens[at].label), {kBodyText})) + 12, 20.0F, kWidestChip);
    return widths[at];
  };
  std::vector<Chip> chips =
      end < 80 ? flow(tokens, width_of, 0, end, std::ssize(run.text), area.w) : std::vector<Chip>();
  for (Index first = end - 1; first > 0 && (chips.empty() || chips.front().token == first + 1); --first) {
    if (auto more = flow(tokens, width_of, first, end, std::ssize(run.text), area.w); !more.empty())
      chips = std::move(more);
  }
  if (chips.empty()) return;

  const Index first = chips.front().token;
  const auto scroll_by = [=](Index count) -> Action {
    const Index to = std::max<Index>(0, scroll + std::min(count, first));
    return assign(&View::token_scroll, static_cast<int>(to));
  };
  const std::size_t first_control = canvas.drawing.controls.size();
  add_click(canvas, "strip", area, assign(&View::typing, true)).highlight.reset();
  const int rows = chips.back().row + 1;
  const Rect band = area.at_most(area.w, rows * (kChipHeight + 3) - 3);
  for (const Chip& chip : chips) {
    const Index at = places[chip.token];
    const Rect place{area.x + chip.x, band.row(chip.row, rows, 3).y, chip.width, kChipHeight};
    if (folds(at)) {
      draw_button(canvas, fmt::format("strip/template{}", at), place,
                  {.label = ShownTokens::kFolded,
                   .action = chat::toggle_template,
                   .tooltip = context.say("window.chat.unfold"),
                   .look = Button::Look::plain});
    } else {
      draw_chip(canvas, context, all[at], at, place);
    }
  }

  const auto marker = [&](const char* id, const Rect& rect, Index hidden, Index by) {
    if (hidden > 0)
      draw_button(canvas, id, rect,
                  {fmt::format("+{}", hidden),
                   Icon::none,
                   scroll_by(by),
                   {},
                   context.say("window.more_tokens"),
                   Button::Look::plain,
                   kSmallText});
  };
  marker("strip/earlier", {area.x, band.y, kMarkerWidth - 2, kChipHeight}, first, std::ssize(chips));
  marker("strip/later",
         {area.x + chips.back().x + chips.back().width + 2, band.bottom() - kChipHeight, kMarkerWidth - 2, kChipHeight},
         scroll, -std::ssize(chips));
  for (Control& control : std::span(canvas.drawing.controls).subspan(first_control)) {
    control.on_wheel = [scroll_by](const Pointer& pointer) { return scroll_by(pointer.wheel > 0 ? 4 : -4); };
  }
}

}  // namespace llmx
