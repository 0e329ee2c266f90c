#include "app/views/presenter/presenter.hpp"

#include "app/drawing/transforms.hpp"
#include "app/state/guide.hpp"
#include "app/state/model_bundle.hpp"
#include "app/state/presenting.hpp"
#include "app/views/lab/lab.hpp"
#include "app/views/lesson/questions.hpp"
#include "app/views/lesson/steps.hpp"
#include "app/views/map/map.hpp"
#include "app/views/shell/panels.hpp"

namespace llmx {
namespace {

/// A course that is presented with no deck asks its own questions.
const Question* question_of_stop(const AppState& state) {
  const Page* stop = state.deck.current ? nullptr : guide::current_stop(state);
  return stop != nullptr && stop->question ? &*stop->question : nullptr;
}

std::string stop_quiz_caption(const Context& context, const Question& question) {
  if (context.state.presentation.quiz == Quiz::asked) return context.say(question.words);
  if (question.kind == Question::Kind::sentences)
    return context.say(question.words + ".result", {{"count", worked::sentences().size()}});
  const auto quiz = context.results[kQuiz];
  std::string result = quiz_result(context, question, quiz ? quiz->values : Values());
  if (!quiz || !question.has_choices()) return result;
  return fmt::format("*{}:* {}", static_cast<char>('A' + quiz->right_choice), result);
}

/// The step's own question, or what its experiment found.
std::string quiz_caption(const Context& context) {
  const Scene& scene = context.scene;
  if (const Question* own = question_of_stop(context.state)) return stop_quiz_caption(context, *own);
  const std::optional<Question>& question = context.lesson().beat(scene.moment).question;
  if (!context.results.run || !question) return "";
  const auto given = scene.answers.find(scene.moment.step);
  const bool revealed = context.state.presentation.quiz == Quiz::revealed && given != scene.answers.end();
  const QuizResult* quiz = revealed ? context.results[kQuiz].get() : nullptr;
  Values values = quiz != nullptr ? quiz->values : Values();
  values.merge(question_values(
      context, *question, revealed ? given->second : Answer{0, scene.inputs.input, {context.head()}}, context.run()));
  const auto choice = [&](int index) {
    return context.say(fmt::format("{}.choice{}", question->words, index + 1), values);
  };
  if (!revealed)
    return context.say("deck.either_choice", {{"question", Markup(question_wording(context, *question, values))},
                                              {"first", Markup(choice(0))},
                                              {"second", Markup(choice(1))}});
  const std::string result = quiz_result(context, *question, values);
  return quiz == nullptr ? result : fmt::format("*{}.* {}", choice(quiz->right_choice), result);
}

/// With its letter. Empty lines get none, and are no choices.
std::string choice_label(const Choices& choices, int at) {
  const auto is_given = [](const std::string& text) { return !trimmed(text).empty(); };
  if (!is_given(choices.texts.at(at))) return "";
  const auto place = std::ranges::count_if(std::span(choices.texts).first(at), is_given);
  return fmt::format("*{}*  {}", static_cast<char>('A' + place), literal(excerpt(choices.texts[at], 120)));
}

std::string place_in_deck(const OpenDeck& deck) {
  return fmt::format("{} / {}", deck.slide + 1, deck.current->slides.size());
}

std::string scene_title(const Context& context) {
  const Slide* slide = presenting::current_slide(context.state);
  const bool has_title = slide != nullptr && !slide->plain && !slide->title.empty();
  return has_title ? literal(excerpt(slide->title, 200)) : lesson_title(context);
}

/// What has been changed in the model. It would take the stage's room, so it is named beside the title.
std::string alterations(const Context& context) {
  const AppState& state = context.state;
  std::vector<std::string> altered;
  const Switches& switches = state.scene.inputs.interventions.switches;
  for (const SwitchInfo& info : kSwitches) {
    if (!(switches.*info.field))
      altered.push_back(
          context.say("deck.switched_off", {{"part", Markup(context.say(std::string("common.switch.") + info.name))}}));
  }
  if (switches.activation) altered.push_back(activation_title(*switches.activation));
  if (context.results.run && std::ranges::any_of(context.run().tokens, &Token::unknown))
    altered.emplace_back(context.say("deck.words_never_saw"));
  if (state.scene.compare()) return "";
  if (altered.size() <= 3) return joined(altered, ", ");
  return context.say("deck.and_more_changes", {{"first", Markup(altered[0])}, {"count", altered.size() - 1}});
}

void draw_title(Canvas& canvas, const Context& context, Rect row) {
  const AppState& state = context.state;
  const Slide* slide = presenting::current_slide(state);
  std::string place =
      slide != nullptr
          ? place_in_deck(state.deck)
          : context.say(state.scene.shows_map() ? "map.tab" : fmt::format("step{}.tab", state.scene.moment.step));
  if (const Page* stop = guide::current_stop(state); stop != nullptr && slide == nullptr)
    place = fmt::format("{} / {}", context.lesson().number_of(*stop), context.lesson().course(stop->course).size());
  canvas.take_label("presenter/place", row, 14, place,
                    as(Role::paragraph, {kNoteText, canvas.theme.muted, Align::right}));

  if (const std::string text = alterations(context); !text.empty()) {
    const TextStyle style{kNoteText, canvas.theme.warning, Align::centre, true};
    const float width = canvas.width(text, style) + 18;
    const Rect chip = row.take_right(width, 10).at_most(width, 22);
    canvas.box("switched", chip, {canvas.theme.warning_wash, {}, 11});
    canvas.text("switched/label", chip.centre(), text, style);
  }
  const Choices& choices = state.presentation.choices;
  if (choices.right && !state.presentation.hides_results()) {
    const std::string text = choice_label(choices, *choices.right);
    const Rect chip = row.take_right(std::min(canvas.width(text, {kLargeText}) + 40, 0.4F * row.w), kGap).inset(0, 2);
    canvas.box("right-choice/box", chip, {canvas.theme.wash(canvas.theme.good), canvas.theme.good, kCorner, 2});
    draw_icon(canvas, "right-choice/icon", Icon::tick, {chip.x + 15, chip.mid_y()}, canvas.theme.good);
    canvas.text("right-choice", {chip.x + 28, chip.mid_y()}, text, as(Role::news, within(chip.w - 32, {kLargeText})));
  }
  canvas.label("presenter/title", row, scene_title(context), as(Role::heading, within(row.w, bold(kHeadingText))));
}

Rect draw_sheet(Canvas& canvas, const char* id, const Rect& card) {
  canvas.box(id, card, {canvas.theme.panel, canvas.theme.frame, kCardCorner});
  canvas.control(id, card);
  return card.inset(14, 10);
}

/// For a question from the room: the text, the model and its sizes.
void draw_controls(Canvas& canvas, const Context& context, const Rect& screen) {
  const AppState& state = context.state;
  Rect area = draw_sheet(canvas, "controls", screen.inset(8).take_top(128));
  Rect upper = area.take_top(52, 6);
  const Rect buttons = upper.take_right(92, 10);
  const auto close = [](AppState& edited) { edited.presentation.shows_controls = edited.scene.view.typing = false; };
  draw_button(canvas, "type", buttons.row(0, 2, 4),
              button_for(context, "deck.done", close).styled(Button::Look::filled));
  const ModelPtr model = context.results.run ? context.run().model : nullptr;
  draw_button(canvas, "examples", buttons.row(1, 2, 4),
              button_for(context, "deck.examples", {}, Icon::down).opening([=] { return example_menu(state, model); }));
  if (state.scene.view.typing) {
    canvas.drawing.text_box = input_box(state, upper);
  } else if (context.results.run) {
    draw_token_strip(canvas, context, upper);
  }
  draw_button(canvas, "model", area.take_left(112, 16).at_most(112, 32),
              {model_name(context, state.scene.inputs.model.source),
               Icon::down,
               {},
               [state, host = context.results.host, have = context.results.loading.downloaded] {
                 return model_menu(state, host, have);
               }});
  draw_size_controls(canvas, context, area);
}

/// Lettered, so that a room can vote.
void draw_room_choices(Canvas& canvas, const std::vector<std::string>& labels, Rect& area) {
  const auto count = static_cast<int>(labels.size());
  float widest = 0;
  for (const std::string& label : labels) widest = std::max(widest, canvas.width(label, {kLeadText}) + 2 * kMargin);
  const int columns = std::clamp(static_cast<int>(area.w / widest), std::min(2, count), count);
  const int rows = (count + columns - 1) / columns;
  const Rect all = area.take_bottom(rows == 1 ? 46 : 34.0F * rows, 4);
  for (int at = 0; at < count; ++at) {
    const std::string id = fmt::format("choice{}", at);
    const Rect card = all.row(std::div(at, columns).quot, rows, 4).column(at % columns, columns, kGap);
    canvas.box(id + "/box", card, {{}, canvas.theme.frame, kCorner});
    canvas.label(id, card, labels[at], as(Role::paragraph, within(card.w - kMargin, {kLeadText, {}, Align::centre})));
  }
}

/// With their letters, while a question is open.
std::vector<std::string> room_choices(const Context& context) {
  const AppState& state = context.state;
  std::vector<std::string> choices;
  for (int at = 0; state.presentation.hides_results() && at < std::ssize(state.presentation.choices.texts); ++at)
    choices.push_back(choice_label(state.presentation.choices, at));
  std::erase(choices, "");
  if (const Question* own = question_of_stop(state);
      own != nullptr && own->has_choices() && state.presentation.quiz != Quiz::none) {
    Choices of_stop;
    for (int at = 0; at < own->choices; ++at)
      of_stop.texts.push_back(plain_text(context.say(fmt::format("{}.choice{}", own->words, at + 1))));
    for (int at = 0; at < own->choices; ++at) choices.push_back(choice_label(of_stop, at));
  }
  return choices;
}

/// Some pictures are about other models, or show the prediction themselves.
bool has_strip(const Context& context) {
  const AppState& state = context.state;
  const Page& page = context.lesson().page(state.scene);
  return context.results.run && !state.scene.compare() &&
         (!state.scene.stop() || has_stop_model(state, context.results)) &&
         ((!state.scene.stop() && !state.scene.shows_lesson()) || page.prediction == Page::Prediction::shown);
}

/// For a reader with a narrow screen, from the top of `area` and however far that goes. Gives the height.
float draw_scene_column(Canvas& canvas, const Context& context, Rect area, bool has_stage) {
  const Presentation& room = context.state.presentation;
  const auto read_aloud = [&](const std::string& id, const std::string& text, Role role, const Color& color) {
    if (!text.empty()) canvas.take_paragraph(id, area, 4, text, as(role, {kLargeText, color}));
  };
  const float top = area.y;
  canvas.take_paragraph("presenter/title", area, 4, scene_title(context), as(Role::heading, bold(kHeadingText)));
  read_aloud("switched/label", alterations(context), Role::paragraph, canvas.theme.warning);
  draw_banner(canvas, context, area);
  const Rect stage = area.take_top(narrow_stage_height(canvas, area.w), kGap);
  if (has_stage) draw_picture_or_wait(canvas, context, stage);
  for (int at = 0; const std::string& choice : room_choices(context))
    read_aloud(fmt::format("choice{}", at++), choice, Role::paragraph, {});
  if (room.choices.right && !room.hides_results())
    read_aloud("right-choice", "✓ " + choice_label(room.choices, *room.choices.right), Role::news, canvas.theme.good);
  if (has_strip(context)) draw_strip(canvas, context, area.take_top(420, kGap).at_most(400, INFINITY));
  return area.y - top;
}

void draw_narrow_scene(Canvas& canvas, const Context& context, const Rect& screen) {
  const View& view = context.scene.view;
  Rect area = screen;
  take_typing_bar(canvas, context, area);
  area = area.inset(kGap, 4);
  if (shows_code_or_inspector(context)) return (view.code ? draw_code_panel : draw_inspector)(canvas, context, area);
  if (has_strip(context) && !context.hides_results() && context.config().predicts())
    draw_prediction_row(canvas, context, "likeliest", area.take_top(kTouchSize));
  draw_scrolled(
      canvas, "column", area, scroll_of(context.state.window, &WindowState::column_scroll),
      [&](Canvas& page, const Rect& room) { return draw_scene_column(page, context, room, &page == &canvas); });
}

void draw_scene(Canvas& canvas, const Context& context, const Rect& screen) {
  const AppState& state = context.state;
  Rect area = Rect::between(screen.x + 12, screen.y + 4, screen.right() - 12, screen.bottom() - 5);
  draw_title(canvas, context, area.take_top(30, 2));
  const Rect below_title = area;
  const std::vector<std::string> choices = room_choices(context);
  // On a 4:3 screen they take the room of the prediction, which is hidden.
  if (has_strip(context) && (choices.empty() || area.w >= 900 || !context.hides_results()))
    draw_strip(canvas, context, area.w >= 900 ? area.take_right(196, 12).inset(0, 3) : area.take_bottom(52, 3));
  if (!choices.empty()) draw_room_choices(canvas, choices, area);
  draw_stage(canvas, context, area);

  const auto on_top = canvas.overlay();
  if (context.results.run && (state.scene.view.code || !state.scene.view.inspected.empty())) {
    const Rect sheet = draw_sheet(canvas, "sheet", Rect(below_title).take_right(state.scene.view.code ? 464 : 264));
    (state.scene.view.code ? draw_code_panel : draw_inspector)(canvas, context, sheet);
  }
}

}  // namespace

float presenter_scale(Vec2 pixels) { return std::min(pixels.x / kSmallestRoom.x, pixels.y / kSmallestRoom.y); }

std::string lesson_title(const Context& context) {
  const AppState& state = context.state;
  if (state.scene.shows_lab()) return lab_page_title(context);
  return state.scene.shows_map() ? map_heading(context) : context.say(narration_key(context) + ".title");
}

Context with_deck_caption(Context context) {
  const Presentation& room = context.state.presentation;
  context.own_caption = literal(excerpt(room.caption, kLongestCaption));
  std::ranges::replace(context.own_caption, '\n', ' ');
  if (context.own_caption.empty() && room.quiz != Quiz::none) context.own_caption = quiz_caption(context);
  // The lesson's own caption may name the answer.
  if (context.own_caption.empty() && room.hides_results()) context.own_caption = context.say("common.hidden.caption");
  return context;
}

void draw_presenter(Canvas& canvas, Context context, const Rect& screen) {
  const AppState& state = context.state;
  const std::optional<SceneChoice>& choice = state.presentation.choice;
  if (state.presentation.blank) {
    canvas.box("blank", screen, {Color::hex(0)});
    return;
  }
  if (choice && choice->shows_all) return draw_scene_choice(canvas, state, *choice, screen);
  context.audience = Audience::room;
  if (state.scene.shows_slide()) {
    draw_plain_slide(canvas, *presenting::current_slide(state), screen);
    canvas.text("presenter/place", {screen.right() - 12, screen.y + 19}, place_in_deck(state.deck),
                as(Role::paragraph, {kNoteText, canvas.theme.muted, Align::right}));
  } else {
    (canvas.is_narrow ? draw_narrow_scene : draw_scene)(canvas, with_deck_caption(context), screen);
  }
  const auto on_top = canvas.overlay();
  draw_marks(canvas, state.presentation, screen);
  if (choice) draw_scene_choice(canvas, state, *choice, screen);
  if (!canvas.is_narrow && (state.scene.view.typing || state.presentation.shows_controls))
    draw_controls(canvas, context, screen);
  if (state.scene.view.help) draw_help(canvas, context, screen);
}

Drawing with_pointer_aid(Drawing drawing, PointerAid aid, Vec2 pointer, Vec2 size) {
  constexpr float kZoom = 2;
  constexpr float kSpotRadius = 90;
  if (aid == PointerAid::zoom) return magnified(std::move(drawing), kZoom, pointer * (1 - kZoom));
  if (aid == PointerAid::pen || aid == PointerAid::highlighter) {
    const auto [color, width] = nib_of(aid == PointerAid::highlighter);
    drawing.elements.push_back({"nib", Rect::around(pointer, width + 4, width + 4), Box{color, {}, width / 2 + 2}});
  }
  if (aid != PointerAid::spotlight) return drawing;

  // A soft hole, drawn as a matrix from clear to dark, and four plain sides.
  constexpr Index kCells = 256;
  const Color shade = Color::hex(0).faded(0.6F);
  const auto darkness = [](Index row, Index col) {
    return ease(std::hypot(row + 0.5F - kCells / 2.0F, col + 0.5F - kCells / 2.0F), 0.44F * kCells, 0.49F * kCells);
  };
  const Rect hole = Rect::around(pointer, 2 * kSpotRadius, 2 * kSpotRadius);
  drawing.elements.push_back(
      {"spotlight", hole, Heatmap{Grid(Matrix::NullaryExpr(kCells, kCells, darkness)), {1, shade, {}, shade}}});
  for (const Rect& side :
       {Rect::between(0, 0, size.x, hole.y), Rect::between(0, hole.bottom(), size.x, size.y),
        Rect::between(0, hole.y, hole.x, hole.bottom()), Rect::between(hole.right(), hole.y, size.x, hole.bottom())}) {
    drawing.elements.push_back({"spotlight/side", side, Box{shade}});
  }
  return drawing;
}

}  // namespace llmx
