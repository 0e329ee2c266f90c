#include "app/views/parts/chat.hpp"

#include "app/measurements/measurements.hpp"
#include "app/state/chat.hpp"
#include "app/widgets/forms.hpp"

namespace llmx {

float draw_turns(Canvas& canvas, const Context& context, const Rect& area) {
  constexpr std::size_t kLongestShown = 1200;
  Rect rest = area;
  for (int at = 0; const auto& [role, content] : context.run().input.conversation()) {
    const std::string id = fmt::format("chat/turn{}", at++);
    const std::string said = literal(excerpt(content, kLongestShown));
    const std::string text = role == "system" ? context.say("window.chat.system", {{"text", Markup(said)}}) : said;
    const TextStyle style = role == "system" ? canvas.note() : TextStyle{15};
    const Vec2 margins = role == "user" ? Vec2{9, 5} : Vec2{0, 0};
    const float indent = role == "user" ? 24 : 0;
    Rect place{rest.x + indent, rest.y, rest.w - indent, 0};
    place.h = canvas.paragraph_height(place.w - 2 * margins.x, text, style) + 2 * margins.y;
    if (role == "user") canvas.box(id, place, {canvas.theme.accent_wash, {}, kCardCorner});
    canvas.paragraph(id + "/token", place.inset(margins.x, margins.y), text, style);
    rest.y += place.h + 8;
  }
  return rest.y - area.y;
}

void draw_chat_box(Canvas& canvas, const Context& context, const Rect& place) {
  const Run& run = context.run();
  std::vector<TokenId> written = run.input.decoder_ids;
  if (const auto writing = context.results[kReply]) append(written, writing->now.ids);
  const std::string hint =
      context.say(chat::shows_example(context.scene.inputs.input) ? "window.chat.ask" : "window.chat.go_on");
  draw_field(canvas, context.field_focus(), "chat/box", place,
             {.text = context.state.window.chat_draft,
              .hint = hint,
              .set = [](AppState& state, const std::string& text) { state.window.chat_draft = text; },
              .on_enter = Action(chat::send, trimmed(run.model->vocabulary.decode(written)))});
}

void add_chat_items(Menu& menu, const Words& say, const Scene& scene) {
  if (!scene.inputs.input.chat) return;
  menu.add({say("window.chat")});
  menu.add({say("window.chat.again"), "", chat::start_again});
  menu.add({say("window.chat.template"), "", chat::toggle_template, scene.view.patterns.shows_template});
  menu.add({say("window.chat.off"), "", chat::end});
  if (contains(*scene.inputs.input.chat, "system", &Turn::role))
    menu.add({say("window.chat.no_system"), "", Action(chat::set_system_prompt, "")});
  menu.prompt = say("window.chat.system_hint");
  menu.on_submit = [](const std::string& typed) { return Action(chat::set_system_prompt, trimmed(typed)); };
}

}  // namespace llmx
