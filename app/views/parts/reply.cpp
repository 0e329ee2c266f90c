#include "app/views/parts/reply.hpp"

#include "app/measurements/measurements.hpp"
#include "app/state/actions.hpp"
#include "app/views/lab/titles.hpp"
#include "app/views/parts/chat.hpp"
#include "app/views/parts/heads.hpp"
#include "app/views/parts/large_picture.hpp"
#include "core/base/utf8.hpp"

namespace llmx {
namespace {

constexpr float kReplyText = 15;
constexpr float kReplyLine = 23;

/// Tokens that are drawn as one: usually a single one, but all the pieces of a character.
struct ReplyPiece {
  std::string text;  // without white space around it
  std::size_t first, end;
  bool follows_space, ends_line;
};

std::vector<ReplyPiece> pieces_of_reply(const Vocabulary& vocabulary, std::span<const TokenId> ids) {
  constexpr std::size_t kLongestCharacter = 4;
  std::vector<ReplyPiece> pieces;
  for (std::size_t first = 0, end = 0; first < ids.size(); first = end) {
    std::string text = vocabulary.token_text(ids[first]);
    for (end = first + 1;
         text.find("\\x") != std::string::npos && end < std::min(ids.size(), first + kLongestCharacter);) {
      text = (text.starts_with(' ') ? " " : "") + trimmed(vocabulary.decode(ids.subspan(first, ++end - first)));
    }
    const bool ends_line = text.find('\n') != std::string::npos;
    const bool is_plain = end > first + 1 || (!trimmed(text).empty() && !ends_line);
    pieces.push_back({is_plain ? trimmed(text) : token_label(vocabulary, ids[first]), first, end,
                      text.starts_with(' ') || !vocabulary.tokenizer, ends_line});
  }
  return pieces;
}

/// The end of the given text in grey, the reply, and faintly what is left of its draft. Gives the height.
float draw_reply(Canvas& canvas, const Context& context, const Writing& writing, bool is_plain, const Rect& area) {
  constexpr std::size_t kTokensGiven = 6;
  const Theme& theme = canvas.theme;
  const Reply& reply = is_plain ? writing.plain : writing.now;
  const Run& run = context.run();
  const std::vector<TokenId>& prompt = writing.request.prompt.ids;
  const std::size_t unmarked = prompt.size() - (run.tokens_at(run.config().depth() - 1)[0].special ? 1 : 0);
  const std::size_t given =
      run.input.chat ? std::min(run.input.decoder_ids.size(), prompt.size()) : std::min(kTokensGiven, unmarked);
  std::vector<TokenId> ids(prompt.end() - static_cast<Index>(given), prompt.end());
  append(ids, reply.ids);
  append(ids, reply.draft);
  const std::vector<ReplyPiece> pieces = pieces_of_reply(run.model->vocabulary, ids);
  const std::optional<ReplyWord> explained = explained_word(context.scene.view, writing);
  const std::optional<std::size_t> parting = writing.parting();

  const auto width_of = [&](const ReplyPiece& piece) {
    return std::min(area.w, canvas.width(literal(piece.text), {kReplyText}));
  };
  Vec2 pen{area.x, area.y};
  if (!run.input.chat && given < unmarked)
    pen.x = canvas
                .text(is_plain ? "reply/earlier/plain" : "reply/earlier/now", {pen.x, pen.y + kReplyLine / 2}, "…",
                      {kReplyText, theme.muted})
                .right();
  for (std::size_t at = 0; at < pieces.size(); ++at) {
    const ReplyPiece& piece = pieces[at];
    float word = width_of(piece);  // a word stays on one line, if it fits any
    for (std::size_t next = at + 1; piece.follows_space && next < pieces.size() && !pieces[next].follows_space &&
                                    !pieces[next - 1].ends_line && word < area.w / 2;
         ++next)
      word += width_of(pieces[next]);
    if (piece.follows_space && pen.x > area.x) pen.x += 0.3F * kReplyText;
    const bool follows_break = at > 0 && pieces[at - 1].ends_line && !piece.ends_line;
    if (pen.x > area.x && (follows_break || pen.x + word > area.right())) pen = {area.x, pen.y + kReplyLine};
    const Rect place{pen.x, pen.y, width_of(piece), kReplyLine};
    pen.x += place.w;

    const std::string id = fmt::format("reply/{}/token{}", is_plain ? "plain" : "now", at);
    const bool is_written = piece.first >= given && piece.first < given + reply.ids.size();
    const auto holds = [&](std::size_t place_in_reply) {
      return is_written && piece.first <= given + place_in_reply && given + place_in_reply < piece.end;
    };
    if (parting && holds(*parting))
      canvas.box(id + "/parting", place.inset(-2, 1), {theme.wash(theme.change, 0.55F), {}, 4});
    if (explained && explained->is_plain == is_plain && holds(explained->place))
      canvas.box(id + "/chosen", {place.x, place.bottom() - 3, place.w, 2}, {theme.accent});
    canvas.label(id, place, literal(piece.text),
                 within(area.w, {kReplyText, is_written && !piece.ends_line ? theme.ink : theme.muted}));
    if (is_written)
      add_click(canvas, id, place,
                assign(&View::reply_word, std::pair(is_plain ? 1 : 0, static_cast<int>(piece.first - given))));
  }
  return pen.y + kReplyLine - area.y;
}

float draw_both_replies(Canvas& canvas, const Context& context, const Writing& writing, Rect area) {
  const float top = area.y;
  if (context.run().input.chat) area.y += draw_turns(canvas, context, area);
  const bool is_changed = writing.now.interventions != Interventions();
  for (const bool is_plain : {false, true}) {
    if (is_plain && !is_changed) break;
    const std::string name = is_plain || !is_changed ? "plain" : "now";
    const std::string title = context.say("window.reply." + name);
    const std::string changes = is_plain ? "" : changes_title(context, writing.now.interventions);
    canvas.best_fit("reply/name/" + name, {area.x, area.y + 10},
                    {changes.empty() ? title : context.say("window.reply.with", {{"changes", Markup(changes)}}), title},
                    canvas.note(Align::left, area.w));
    area.y += 20;
    const auto read_aloud = canvas.prose("reply/" + name);
    area.y += draw_reply(canvas, context, writing, is_plain, area) + 8;
  }
  return area.y - top;
}

void draw_choice(Canvas& canvas, const Context& context, const Writing& writing, Rect area) {
  const Theme& theme = canvas.theme;
  canvas.box("reply/rule", area.take_top(1, 4), {theme.border});
  const std::optional<ReplyWord> word = explained_word(context.scene.view, writing);
  const Choice* choice = context.results[kChoice].get();
  if (!word || choice == nullptr) {
    canvas.paragraph("reply/advice", area.moved(0, 4),
                     word ? context.say_waiting("common.measuring") : context.say("window.reply.advice"),
                     canvas.note());
    return;
  }
  const bool is_changed = writing.now.interventions != Interventions();
  const Rect heading = area.take_top(22, 2);
  canvas.label("reply/choice", heading,
               context.say(word->place == writing.parting() ? "window.reply.parting" : "window.reply.word"),
               bold(kNoteText));
  if (is_changed) canvas.label("reply/key", heading, context.say("window.reply.outline"), canvas.note(Align::right));
  float largest = 0;
  for (const Choice::Word& each : choice->words) largest = std::max({largest, each.now, each.plain});
  for (std::size_t at = 0; const Choice::Word& each : choice->words) {
    const std::string id = fmt::format("reply/word{}", at++);
    Rect row = area.take_top(22, 2);
    canvas.label(id + "/token", row.take_left(72, 4), literal(context.word(each.id)), within(72, {kBodyText}));
    canvas.label(id + "/value", row.take_right(38, 4), percent(each.now), bold(kNoteText, Align::right));
    draw_bar(canvas, id, row.at_most(INFINITY, 14), each.now / largest,
             is_changed ? std::optional(each.plain / largest) : std::nullopt, theme.accent);
  }
  canvas.label("reply/heads", area.take_top(20, 2),
               context.say(choice->heads.empty() ? "window.reply.no_heads" : "window.reply.heads"), canvas.note());
  const Rect row = area.take_top(24);
  for (std::size_t at = 0; const auto& [head, push] : choice->heads) {
    draw_button(canvas, fmt::format("reply/head{}", at), row.column(at, 3, 4),
                {.label = fmt::format("*{}* +{}", head.name(), number(push, 1)),
                 .action = Action(actions::select, head),
                 .tooltip = context.say("window.reply.head.about"),
                 .size = kSmallText,
                 .may_be_shortened = true});
    ++at;
  }
}

Menu reply_menu(const Words& say, const Scene& scene) {
  const View& view = scene.view;
  Menu menu{{{say("window.reply.change")}}};
  for (const std::string beat : {"directions", "steering"}) {
    menu.add({say(fmt::format("step5.{}.title", beat)), "",
              [beat](AppState& state) { actions::seek(state, state.lesson->end_of(beat)); }, scene.shows_beat(beat)});
  }
  menu.add({say("window.reply.length")});
  for (const int length : {12, ReplyOptions().length, 100, kLongestReply})
    menu.add({std::to_string(length), "", assign(&View::reply_length, length), length == view.reply_length, true});
  menu.add({say("window.reply.choosing")});
  menu.add({say("window.reply.greedy"), "", assign(&View::reply_seed, {}), !view.reply_seed});
  menu.add({say(view.reply_seed ? "window.reply.draw_again" : "window.reply.draw"), say("window.reply.draw.detail"),
            assign(&View::reply_seed, view.reply_seed.value_or(-1) % 1000 + 1), view.reply_seed.has_value()});
  add_chat_items(menu, say, scene);
  return menu;
}

}  // namespace

bool take_reply_for_room(Stage& stage, Rect& area) {
  if (!stage.is_lean() || !can_reply(stage)) return false;
  draw_reply_panel(stage.canvas, stage,
                   is_narrow(stage) ? area.take_bottom(0.4F * area.h, 12) : area.take_right(280, 18));
  return true;
}

Button reply_button(const Context& context) {
  return button_for(context, "window.reply.open", assign(&View::shows_reply, true), Icon::right);
}

void draw_reply_panel(Canvas& canvas, const Context& context, Rect area) {
  Rect heading = area.take_top(26, 4);
  if (!context.is_lean()) {
    if (!context.scene.is_about_reply())
      take_button(canvas, "reply/close", heading, Align::right,
                  close_button(context, "window.reply.close", assign(&View::shows_reply, false)));
    take_button(canvas, "reply/options", heading, Align::right,
                button_for(context, "window.reply.options", {}, Icon::down)
                    .opening([scene = context.scene, &say = context.words()] { return reply_menu(say, scene); })
                    .styled(Button::Look::plain, kSmallText));
    take_reset_button(canvas, context, area);
    if (context.run().input.chat) draw_chat_box(canvas, context, area.take_bottom(30, 6));
  }
  canvas.label("reply/title", heading, context.say("window.reply.title"), as(Role::heading, bold(kLargeText)));
  const Writing* writing = context.results[kReply].get();
  if (writing == nullptr) {
    canvas.paragraph("reply/waiting", area, context.say_waiting("common.measuring"), canvas.note());
    return;
  }
  const Rect cost_line = area.take_bottom(18, 2);
  if (const auto found = context.results[kCost]; found) {
    if (const std::optional<Cost>& cost = *found) {
      canvas.label("reply/cost", cost_line,
                   context.say("window.reply.cost", {{"plain", number(cost->plain)}, {"now", number(cost->now)}}),
                   canvas.note());
      set_tooltip(canvas.control("reply/cost", cost_line), context.say("window.reply.cost.about"));
    }
  }
  if (area.h > 250 || context.is_lean())
    draw_choice(
        canvas, context, *writing,
        area.take_bottom(explained_word(context.scene.view, *writing) || !context.run().input.chat ? 126 : 26, 4));
  draw_scrolled(
      canvas, "reply/text", area.inset(-3, 0), scroll_of(context.state.window, &WindowState::reply_scroll),
      [&](Canvas& page, const Rect& room) { return draw_both_replies(page, context, *writing, room.inset(3, 0)); });
}

}  // namespace llmx
