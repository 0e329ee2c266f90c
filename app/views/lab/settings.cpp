// The Lab's left panel.
#include <fmt/format.h>
#include "app/views/lab/heads_pages.hpp"
#include "app/views/parts/toolbar.hpp"
#include "app/views/shell/panels.hpp"

namespace llmx {
namespace {

void add_join_menu(Form& form) {
  const lab::PromptsPtr prompts = form.context.results.prompts;
  form.menu("Join", form.context.words().choice("experiments.form.join", prompts->join, lab::kJoinNames),
            [prompts, &say = form.context.words()] {
              const auto item = [&](lab::Join join, const std::string& detail) {
                return MenuItem{say.choice("experiments.form.join", join, lab::kJoinNames), detail,
                                lab_actions::set_join(prompts, join), join == prompts->join};
              };
              return Menu{{{say("experiments.between_prompt_answer")},
                           item(lab::Join::automatic, say("experiments.row_says_else")),
                           item(lab::Join::space, say("experiments.always")),
                           item(lab::Join::exact, say("experiments.join_nothing"))}};
            });
}

void add_encoding_menu(Form& form, const lab::PromptFile& file) {
  form.menu("Encoding", encoding_title(file.options.encoding),
            [request = lab_actions::request_to_read(file), &say = form.context.words()] {
              return encoding_menu(say, request);
            });
}

void fill_for_prompts(Form& form) {
  const lab::PromptsPtr prompts = form.context.results.prompts;
  add_prompt_menu(form);
  if (prompts->file) add_encoding_menu(form, *prompts->file);
  add_join_menu(form);
  add_begin_menu(form);
  add_metric_menu(form);
  if (form.context.run().model->vocabulary.chat && prompts->table.has("prompt") && !prompts->holds_conversations()) {
    const auto as_chat = [prompts](AppState& state) {
      lab::PromptSet set = *prompts;
      set.name = kEditedPrompts;
      state.show_error(error_of([&] {
        lab::make_conversations(set, {});
        lab_actions::use_prompts(state, share(set));
      }));
    };
    form.button("prompts/chat", button_for(form.context, "experiments.as_chat", as_chat));
  }
  form.button("prompts/add",
              button_for(form.context, "experiments.add_a_row", lab_actions::add_row(prompts), Icon::plus));
  form.button("prompts/paste", button_for(form.context, "experiments.paste_from_spreadsheet", [](AppState&) {}));
  form.canvas.drawing.controls.back().on_paste = [prompts](const std::string& text) {
    return lab_actions::paste_prompts(prompts, text);
  };
  const lab::PromptSet empty{.name = kEditedPrompts, .table = {{"prompt", "answer"}, {}}};
  form.button("prompts/clear", button_for(form.context, "experiments.start_empty_set", use_prompts(share(empty))));
  form.button("prompts/save", button_for(form.context, "experiments.save_as_csv", lab_actions::save_prompts(prompts)));
  const FileUiState& files = form.context.state.window.files;
  if (!files.prompts_error.empty() && !files.unkept_prompts.empty()) {
    form.canvas.take_paragraph("prompts/unkept", form.area, 4, form.say("experiments.no_draft_can"),
                               {kNoteText, form.canvas.theme.error});
  }
}

void fill_for_acting(Form& form) {
  const Context& context = form.context;
  const Run& run = context.run();
  const Action save = lab_actions::save_model(run.model, run.interventions, "damped-model");
  if (!run.model->sandbox && !context.results.host.has_folders) {
    form.canvas.paragraph("lab/desktop", form.area.take_bottom(40, 8), form.say("experiments.desktop_app_can"),
                          {kNoteText, form.canvas.theme.muted});
    return;
  }
  if (!run.model->sandbox) {
    draw_button(
        form.canvas, "lab/save-model", form.area.take_bottom(34, 8),
        button_for(form.context, "experiments.save_damped_model", save).styled(Button::Look::filled, kBodyText));
    return;
  }
  Rect pickers = form.area.take_top(28, 6);
  take_head_picker(form.canvas, context, pickers);
  if (run.config().depth() > 1) pickers = form.area.take_top(28, 6);
  take_layer_picker(form.canvas, context, pickers);
  const lab::HeadEdit& head_edit = form.view.head_edit;
  form.amount("Gain", fmt::format("{}", head_edit.gain), {0, 0.1F, 0.25F, 0.5F, 0.75F}, kMaxGain,
              [](AppState& state, float to) { state.scene.lab.head_edit.gain = to; });
  form.amount("Cap", head_edit.cap ? fmt::format("{}", *head_edit.cap) : form.say("experiments.half"),
              {0.1F, 0.5F, 1, 2, 3}, 1000, [](AppState& state, float to) { state.scene.lab.head_edit.cap = to; });
  form.amount("Penalty", fmt::format("{}", head_edit.penalty), {0.001F, 0.01F, 0.1F, 1}, 100,
              [](AppState& state, float to) { state.scene.lab.head_edit.penalty = to; });
  const auto operate = [head = context.head()](AppState& state) {
    state.scene.lab.head_edit.head = head;
    state.scene.lab.acts = true;
  };
  const bool is_ready = run.model->sandbox->trained() && run.config().output_projection;
  draw_button(form.canvas, "lab/run", form.area.take_bottom(34, 8),
              {form.say("experiments.try_every_way", {{"name", context.head_name(context.head())}}),
               Icon::none,
               is_ready ? operate : Action(),
               {},
               is_ready ? "" : form.say("experiments.needs_trained_sandbox"),
               filled_if(is_ready),
               14});
}

}  // namespace

void draw_lab_settings(Canvas& canvas, const Context& context, Rect area) {
  const std::string& page = context.scene.lab.page;
  const std::string entry = "lab." + page;
  canvas.take_paragraph("lesson/title", area, 8, lab_page_title(context), as(Role::heading, bold(kLeadText)));
  Form form{canvas, context, area};
  if (!form.view.kind_on_page().empty()) return fill_for_experiment(form);

  if (page == "prompts") fill_for_prompts(form);
  if (page == "replies") fill_for_replies(form);
  if (page == "heads" || form.view.shows(MeasuredOn::text)) fill_for_heads(form);
  if (page == "act") fill_for_acting(form);
  constexpr std::array kAboutScores = {"lab.heads.about.text", "lab.heads.about.random_tokens", "lab.heads.about",
                                       "lab.weights.about"};
  if (page == "heads")
    return form.explain(context.say(kAboutScores.at(static_cast<std::size_t>(source_of(shown_measure(context))))));
  form.explain(context.say(entry + (page == "act" && !context.run().model->sandbox ? ".pretrained" : ".about")));
}

}  // namespace llmx
