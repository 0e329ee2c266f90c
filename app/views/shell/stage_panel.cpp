#include "app/state/chat.hpp"
#include "app/views/guide/guide.hpp"
#include "app/views/lab/titles.hpp"
#include "app/views/lesson/steps.hpp"
#include "app/views/shell/panels.hpp"
#include "core/sandbox/own_task.hpp"

namespace llmx {
namespace {

struct Banner {
  enum class Tone : std::uint8_t { note, warning, error };

  std::string text;
  Tone tone = Tone::note;
  std::vector<std::pair<const char*, Button>> buttons = {};
  std::optional<float> progress = {};
};

Banner download_banner(const Context& context, const Progress& progress) {
  const AppState& state = context.state;
  const std::string source = state.work.opening.value_or(state.scene.inputs.model.source);
  const LoadingResults& loading = context.results.loading;
  Banner banner{fmt::format("*{}*: {}", model_name(context, source), literal(progress.task))};
  if (loading.download > 0) {
    banner.text = context.say("window.download_model", {{"model", Markup(model_name(context, source))},
                                                        {"size", file_size_text(loading.download)}});
  } else if (loading.is_absent) {
    banner.text = context.say("window.scene_shows_which", {{"source", source}});
  }
  if (progress.total > 0) {
    banner.text += context.say("window.downloaded",
                               {{"done", number(progress.done / 1e6, 0)}, {"total", number(progress.total / 1e6, 0)}});
    banner.progress = static_cast<float>(progress.done / progress.total);
  }
  const Action cancel(actions::give_up_opening, Results{.model = context.results.model});
  banner.buttons.emplace_back("cancel", button_for(context, "window.cancel_download", cancel));
  if (loading.download > 0) {
    const auto agree = assign(&Work::agreed_download, source);
    banner.buttons.emplace_back("download", button_for(context, "window.download", agree).styled(Button::Look::filled));
  } else if (loading.is_absent) {
    const auto agree = assign(&Work::agreed_look_up, source);
    banner.buttons.emplace_back("look-up",
                                button_for(context, "window.look_up_size", agree).styled(Button::Look::filled));
  }
  return banner;
}

std::optional<Banner> input_banner(const Context& context) {
  const Run& run = context.run();
  if (run.config().output == Output::masked_token && run.text[run.output_row].id != run.config().mask_token) {
    const Action add = Action(actions::set_text, run.model->with_mask(run.input.text), TextOrigin::user);
    return Banner{context.say("common.no_mask"),
                  Banner::Tone::warning,
                  {{"mask", button_for(context, "window.add_a_mask", run.input.ids ? Action() : add)}}};
  }
  if (!run.model->sandbox && !run.model->worked) return std::nullopt;
  const Button gpt2 = button_for(context, "window.open_gpt_2", Action(actions::open_source, kKnownModels[0].id));
  if (std::ranges::any_of(run.tokens, &Token::unknown)) {
    Banner banner{context.say("common.unknown_words"), Banner::Tone::warning, {{"gpt2", gpt2}}};
    if (run.model->worked || run.model->speaks_language())
      banner.buttons.emplace_back("words", Button{.label = context.say("window.known_words"),
                                                  .icon = Icon::down,
                                                  .menu = [model = run.model, &say = context.words()] {
                                                    return known_words_menu(say, *model);
                                                  }});
    return banner;
  }
  const sandbox::History history = run.model->sandbox.value_or(sandbox::History());
  if (const int longest = sandbox::sizes_of(history.recipe.task).longest; run.length() > longest)
    return Banner{context.say("common.long_text", {{"longest", longest}}), Banner::Tone::warning, {{"gpt2", gpt2}}};
  if (history.trained() && sandbox::has_only_memorised(history))
    return Banner{context.say(history.exam->is_repeated ? "training.repeated" : "training.memorised"),
                  Banner::Tone::warning};
  if (run.model->speaks_language() && run.config().heads == 1 && !context.scene.stop() &&
      !context.scene.shows_beat("why-heads")) {
    const Action show(actions::open_beat, context.lesson().end_of("why-heads"));
    return Banner{context.say("common.one_head"),
                  Banner::Tone::note,
                  {{"why-heads", button_for(context, "common.one_head.show", show, Icon::right)}}};
  }
  const bool has_spilled = !run.config().output_is_square() && run.config().heads > run.config().d_model;
  if (has_spilled && context.scene.inputs.model.d_k_follows && !context.scene.stop())
    return Banner{context.say("common.more_heads_than_columns")};
  return std::nullopt;
}

Banner missing_banner(const Context& context) {
  std::vector<std::string> names;
  bool knows_sizes = true;
  for (const std::string& source : context.state.deck.missing) {
    const KnownModel* known = find_known_model(source);
    names.push_back(
        fmt::format("*{}*{}", model_name(context, source), known ? fmt::format(" ({} MB)", known->megabytes) : ""));
    knows_sizes = knows_sizes && known != nullptr;
  }
  const std::string fact = context.say("window.deck_shows_which", {{"names", Markup(joined(names, ", "))}}) + " ";
  if (!context.results.host.downloads_unasked && !knows_sizes)
    return {context.say("window.go_scene_fetch", {{"fact", Markup(fact)}}), Banner::Tone::warning};
  const auto fetch = assign(&OpenDeck::may_fetch, true);
  return {context.say("window.fetch_while_there", {{"fact", Markup(fact)}}),
          Banner::Tone::warning,
          {{"fetch", button_for(context, "window.fetch", fetch).styled(Button::Look::filled)}}};
}

std::optional<Banner> most_urgent(const Context& context) {
  const Results& results = context.results;
  // A room is told only what explains the picture in front of it.
  const bool concerns_the_room = !context.is_lean() || !results.run;
  if (const auto& progress = context.state.window.files.progress; progress && concerns_the_room) {
    const auto cancel = [](AppState& state) { state.effects.emplace_back(CancelFileTask()); };
    return Banner{literal(progress->task),
                  Banner::Tone::note,
                  {{"cancel", button_for(context, "window.cancel", cancel)}},
                  progress->share};
  }
  if (results.loading.progress && !offers_model(context)) return download_banner(context, *results.loading.progress);
  const Action undo = results.can_undo ? Action::History::undo : Action();
  if (!results.run.error.empty()) {
    Banner banner{literal(results.run.error) + (results.run ? " " + context.say("window.picture_still_shows") : ""),
                  Banner::Tone::error,
                  {{"undo", button_for(context, "window.undo_this", undo)}}};
    if (context.scene.inputs.input.chat)
      banner.buttons.emplace_back("plain", button_for(context, "window.chat.off", chat::end));
    return banner;
  }
  if (const auto& notice = context.state.window.notice; notice && (notice->is_error || !context.is_lean())) {
    Banner banner{literal(notice->text),
                  notice->is_error ? Banner::Tone::error : Banner::Tone::note,
                  {{"close", close_button(context, "window.close", assign(&WindowState::notice, {}))}}};
    if (notice->offers_undo)
      banner.buttons.emplace_back("undo", button_for(context, "window.undo_this", Action::History::undo));
    if (!notice->offered_draft.empty()) {
      const auto open = Action(request_file, {FileRequest::Kind::open, notice->offered_draft});
      banner.buttons.emplace_back("draft",
                                  button_for(context, "window.open_the_draft", open).styled(Button::Look::filled));
    }
    return banner;
  }
  if (const std::string& error = results.measurement_error; !error.empty()) {
    return Banner{context.say("common.unmeasured") + " " + literal(error),
                  Banner::Tone::error,
                  {{"undo", button_for(context, "window.undo_this", undo)}}};
  }
  if (!context.state.deck.missing.empty() && concerns_the_room) return missing_banner(context);
  const bool is_of_this_screen =
      results.run && (!context.scene.stop() || context.run().model->name == context.scene.inputs.model.source);
  return is_of_this_screen && !context.is_lean() ? input_banner(context) : std::nullopt;
}

}  // namespace

void draw_switch_strip(Canvas& canvas, const Context& context, Rect& area) {
  const Switches& switches = context.scene.inputs.interventions.switches;
  const std::vector<Edit>& edits = context.scene.inputs.interventions.edits;
  // Where directions have their sliders, a strip that came and went would move those under the pointer.
  const bool shows_them =
      context.scene.shows_beat("directions") && std::ranges::all_of(edits, &Edit::is_direction_gain);
  if (switches == Switches() && (edits.empty() || shows_them)) return;
  const Rect strip = area.take_bottom(32, 2).inset(0, 2);
  canvas.box("switched", strip, {canvas.theme.warning_wash, {}, kCorner});
  Rect row = strip.inset(10, 3);
  canvas.take_label("switched/label", row, 8, context.say("common.switched"), bold(kNoteText, canvas.theme.warning));
  const auto chip = [&](const std::string& name, const std::string& label, const Action& restore) {
    take_button(canvas, "switched/" + name, row, Align::left,
                {label,
                 Icon::close,
                 restore,
                 {},
                 context.say("window.back_trained"),
                 Button::Look::plain,
                 kSmallText,
                 canvas.theme.warning});
  };
  if (!edits.empty())
    chip("edits", edits_title(context, edits), [](AppState& state) { state.scene.inputs.interventions.edits.clear(); });
  for (const SwitchInfo& info : kSwitches) {
    const auto restore = [field = info.field](AppState& state) {
      state.scene.inputs.interventions.switches.*field = true;
    };
    if (!(switches.*info.field))
      chip(info.name,
           context.say("window.switched_off",
                       {{"part", Markup(context.say(std::string("common.switch.") + info.name))}}),
           restore);
  }
  if (switches.activation)
    chip("activation", activation_title(*switches.activation),
         [](AppState& state) { state.scene.inputs.interventions.switches.activation.reset(); });
}

void draw_banner(Canvas& canvas, const Context& context, Rect& area) {
  const std::optional<Banner> banner = most_urgent(context);
  if (!banner) return;
  const Theme& theme = canvas.theme;
  const std::array washes = {theme.accent_wash, theme.warning_wash, theme.error_wash};
  const std::array inks = {theme.ink, theme.warning, theme.error};
  const auto tone = static_cast<std::size_t>(banner->tone);
  const TextStyle style{canvas.prose_size(kNoteText), inks.at(tone)};

  float text_width = area.w - 24 - (banner->progress ? 190.0F : 0.0F);
  for (const auto& [name, button] : banner->buttons) text_width -= button_width(canvas, button) + 5;
  // Where the buttons would leave the words little room, they stand under them.
  const bool is_stacked = text_width < 0.6F * area.w && canvas.is_narrow;
  if (is_stacked) text_width = area.w - 24;
  const float text_height =
      std::min(canvas.paragraph_height(text_width, banner->text, style), canvas.is_narrow ? 184.0F : 90.0F);
  const float least = canvas.button_height() + 6;
  const Rect strip = area.take_top(is_stacked ? text_height + 6 + least : std::max(least, text_height + 12), 8);
  canvas.box("banner", strip, {washes.at(tone), {}, kCorner});
  Rect row = Rect::between(strip.x + 12, is_stacked ? strip.bottom() - least + 3 : strip.y + 3, strip.right() - 4,
                           strip.bottom() - 3);
  for (const auto& [name, button] : banner->buttons)
    take_button(canvas, std::string("banner/") + name, row, Align::right, button);
  if (banner->progress)
    draw_bar(canvas, "banner/progress", row.take_right(180).at_most(170, 8), *banner->progress, {}, theme.accent);
  const auto inside = canvas.clipped(strip);
  canvas.paragraph("banner/text",
                   {row.x, is_stacked ? strip.y + 6 : strip.mid_y() - text_height / 2, text_width, text_height},
                   banner->text, as(Role::news, style));
}

void draw_stage(Canvas& canvas, const Context& context, Rect area) {
  if (context.audience != Audience::print) draw_banner(canvas, context, area);
  // Also with no picture, since a switch may be why there is none.
  if (!context.scene.compare() && !context.scene.stop() && context.audience != Audience::room)
    draw_switch_strip(canvas, context, area);
  draw_picture_or_wait(canvas, context, area);
}

void draw_picture_or_wait(Canvas& canvas, const Context& context, const Rect& area) {
  if (offers_model(context)) return draw_model_offer(canvas, context, area);
  if (!context.results.run) {
    const bool waits_for_user = context.results.loading.download > 0 || context.results.loading.is_absent;
    const std::string text = context.say(waits_for_user ? "window.picture_needs_model" : "window.getting_model_ready");
    if (context.results.run.error.empty() && !context.state.deck.missing.contains(context.scene.inputs.model.source))
      canvas.paragraph("stage/waiting", area.at_most(INFINITY, 22), text,
                       as(Role::paragraph, {kLargeText, canvas.theme.muted, Align::centre}));
    return;
  }
  canvas.append(draw_stage_picture(context, canvas, area));
}

}  // namespace llmx
