#include "app/views/lab/form.hpp"

#include "app/views/parts/heads.hpp"
#include "app/views/parts/toolbar.hpp"
#include "app/views/shell/panels.hpp"
#include "core/base/utf8.hpp"
#include "core/lab/prompts/tasks.hpp"

namespace llmx {

void Form::menu(const std::string& name, const std::string& value, const std::function<Menu()>& items) {
  Rect row = take_row();
  canvas.label(fmt::format("lab/{}/name", name), row.take_left(62),
               context.say_or("experiments.form." + utf8::to_lower(name), name), {kNoteText, canvas.theme.muted});
  draw_button(canvas, fmt::format("lab/{}", name), row, dropdown(value, items));
}

void Form::choice(const std::string& name, std::span<const std::string_view> names, std::size_t now,
                  const std::function<void(LabView&, std::size_t)>& set) {
  std::vector<std::string> titles = mapped(names, [&](const std::string_view each) {
    return context.say_or(fmt::format("experiments.form.{}.{}", utf8::to_lower(name), each), each);
  });
  menu(name, titles.at(now), [=] {
    Menu items;
    for (std::size_t at = 0; at < titles.size(); ++at)
      items.add({titles[at], "", [=](AppState& state) { set(state.scene.lab, at); }, at == now});
    return items;
  });
}

void Form::setting(const std::string& kind, const lab::Setting& setting) {
  const auto set = [kind, name = std::string_view(setting.name), config = context.config()](LabView& lab,
                                                                                            const std::string& text) {
    const std::vector<lab::Setting> all = lab::kind_of(lab.experiments.at(kind)).settings();
    std::ranges::find(all, name, &lab::Setting::name)->set(text, config);
  };
  if (setting.choices.empty()) {
    return list(capitalized(setting.name), literal(setting.value), {}, setting.help,
                [set](const std::string& typed, const Config&) -> Action {
                  LabView trial;
                  set(trial, typed);  // so that an Error is thrown now
                  return [=](AppState& state) { set(state.scene.lab, typed); };
                });
  }
  choice(capitalized(setting.name), setting.choices,
         std::ranges::find(setting.choices, setting.value) - setting.choices.begin(),
         [set, choices = setting.choices](LabView& lab, std::size_t at) { set(lab, std::string(choices[at])); });
}

void Form::amount(const char* name, const std::string& value, std::vector<float> usual, float most,
                  const std::function<void(AppState&, float)>& set) {
  menu(name, value, [=, usual = std::move(usual), &say = context.words()] {
    Menu items{{}, say("experiments.amount_hint", {{"most", most}}), [=](const std::string& typed) -> Action {
                 char* end = nullptr;
                 const float number = std::strtof(typed.c_str(), &end);
                 if (!typed.empty() && *end == '\0' && number >= 0 && number <= most)
                   return [=](AppState& state) { set(state, number); };
                 return [=](AppState& state) {
                   state.complain("experiments.goes_from_0", {{"name", name}, {"most", most}});
                 };
               }};
    for (const float each : usual)
      items.add({fmt::format("{}", each), "", [=](AppState& state) { set(state, each); }, false, true});
    return items;
  });
}

void Form::list(const std::string& name, const std::string& value, std::vector<MenuItem> ready, const std::string& hint,
                const std::function<Action(const std::string&, const Config&)>& read) {
  const auto submit =
      showing_errors([read, config = context.config()](const std::string& typed) { return read(typed, config); });
  menu(name, value, [=, ready = std::move(ready)] { return Menu{ready, hint, submit}; });
}

void Form::explain(const std::string& markup) {
  const TextStyle style{kNoteText, canvas.theme.muted};
  area.take_top(4);
  std::string shown = markup;
  while (!shown.empty() && canvas.paragraph_height(area.w, shown, style) > area.h) {
    const std::size_t last_sentence = shown.rfind(". ");
    const std::size_t last_paragraph = shown.rfind('\n');
    shown.resize(std::max(last_sentence == std::string::npos ? 0 : last_sentence + 1,
                          last_paragraph == std::string::npos ? 0 : last_paragraph));
  }
  canvas.take_paragraph("lesson/lab", area, 8, shown, as(Role::paragraph, style));
}

Action use_prompts(const lab::PromptsPtr& prompts) {
  return [prompts](AppState& state) { lab_actions::use_prompts(state, prompts); };
}

std::function<Menu()> prompt_menu(const Context& context) {
  return [now = context.results.prompts, drafts = context.state.window.files.drafts, model = context.run().model,
          &say = context.words()] {
    Menu menu;
    const lab::ModelKind reader = lab::reader_of(*model);
    const bool has_own_words = model->sandbox && !model->speaks_language();
    if (has_own_words)
      menu.add(
          {say("experiments.set.unseen"), "", Action(actions::replace_prompts, nullptr), now->name == lab::kUnseenSet});
    for (const lab::ShippedSet& set : first_few(lab::kShippedSets, has_own_words ? 0 : SIZE_MAX)) {
      // A prompt with no mask gets one, so what suits a decoder suits a mask too.
      if (set.reader == reader || (set.reader == lab::ModelKind::decoder && reader == lab::ModelKind::mask_filler))
        menu.add({say(std::string("experiments.set.") + set.name), say.count(set.rows, "prompt"),
                  use_prompts(lab::generate_prompts(set, set.rows)), now->name == set.name});
    }
    menu.add({say("experiments.open_a_file"), say("experiments.csv_tsv_json"), Action(request_file, FileRequest())});
    if (std::ranges::any_of(drafts, &ListedDraft::holds_prompts)) menu.add({say("experiments.sets_i_edited")});
    for (const ListedDraft& draft : drafts) {
      if (draft.holds_prompts) menu.add(draft_item(draft));
    }
    return menu;
  };
}

void add_prompt_menu(Form& form) {
  form.menu("Prompts", prompts_title(form.context, *form.context.results.prompts), prompt_menu(form.context));
}

void add_head_menus(Form& form) {
  const Context& context = form.context;
  const HeadId head = context.head();
  Rect pickers = form.take_row();
  take_layer_picker(form.canvas, context, pickers);
  if (head.stack != Stack::main) pickers = form.take_row();
  take_head_picker(form.canvas, context, pickers);
  Rect row = form.take_row();
  form.canvas.label("lab/gain/value", row.take_left(66),
                    context.say("labels.gain", {{"gain", number(context.scene.inputs.interventions.gain(head))}}),
                    {kNoteText});
  draw_gain_slider(form.canvas, "lab/gain", row, {head}, context.state);
}

void add_begin_menu(Form& form) {
  const Vocabulary& vocabulary = form.context.run().model->vocabulary;
  const std::string token = lab::begin_token_of(vocabulary, /*bos=*/true);
  if (token == lab::begin_token_of(vocabulary, /*bos=*/false) || form.context.results.prompts->holds_conversations())
    return;
  const bool bos = form.context.scene.inputs.input.bos;
  form.menu("Begin", bos ? literal(token) : form.say("experiments.no_token"), [=, &say = form.context.words()] {
    return Menu{
        {{say("experiments.before_every_prompt")},
         {literal(token), say("experiments.bos_does_command"), assign(&Input::bos, true), bos},
         {say("experiments.no_token"), say("experiments.command_does_default"), assign(&Input::bos, false), !bos}}};
  });
}

}  // namespace llmx
