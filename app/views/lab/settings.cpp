// The Lab's left panel.
#include <fmt/format.h>
#include "app/views/lab/lab.hpp"
#include "app/views/parts/gain_slider.hpp"
#include "app/views/parts/toolbar.hpp"
#include "core/lab/sweep.hpp"

namespace llmx {
namespace {

/// Cuts labelled menus off the top of the panel.
struct Form {
  Canvas& canvas;
  const Context& context;
  Rect area;
  const LabView& view = context.scene.lab;

  void menu(const char* name, const std::string& value, const std::function<Menu()>& items) {
    Rect row = area.take_top(28, 6);
    canvas.text(fmt::format("lab/{}/name", name), row.take_left(62).left_middle(), name, {13, canvas.theme.muted});
    draw_button(canvas, fmt::format("lab/{}", name), row,
                {.label = value, .icon = Icon::down, .menu = items, .may_be_shortened = true});
  }

  template <class Enum, std::size_t Count>
  void choice(const char* name, Enum LabView::* field, const std::array<const char*, Count>& titles) {
    menu(name, titles.at(static_cast<std::size_t>(view.*field)), [field, titles, now = view.*field] {
      Menu items;
      for (std::size_t at = 0; at < Count; ++at)
        items.items.push_back({titles.at(at), "",
                               [=](AppState& state) { state.scene.lab.*field = static_cast<Enum>(at); },
                               static_cast<Enum>(at) == now});
      return items;
    });
  }

  /// A few usual values, or any typed one from 0 to `most`.
  void amount(const char* name, const std::string& value, std::vector<float> usual, float most,
              const std::function<void(AppState&, float)>& set) {
    menu(name, value, [=, usual = std::move(usual)] {
      Menu items{{}, fmt::format("0 to {}, then Enter", most), [=](const std::string& typed) -> Action {
                   char* end = nullptr;
                   const float number = std::strtof(typed.c_str(), &end);
                   if (!typed.empty() && *end == '\0' && number >= 0 && number <= most)
                     return [=](AppState& state) { set(state, number); };
                   return [=](AppState& state) {
                     state.window.notice = {
                         fmt::format("{} goes from 0 to {}. Write a number such as 0.5.", name, most), true};
                   };
                 }};
      for (const float each : usual)
        items.items.push_back({fmt::format("{}", each), "", [=](AppState& state) { set(state, each); }, false, true});
      return items;
    });
  }

  void button(const char* id, const Button& look) { draw_button(canvas, id, area.take_top(28, 6), look); }

  void explain(const std::string& markup) {
    area.take_top(4);
    const auto inside = canvas.clipped(area);
    area.take_top(canvas.paragraph("lesson/lab", area, markup, {13, canvas.theme.muted}), 8);
  }
};

Action use(const lab::PromptsPtr& prompts) {
  return [prompts](AppState& state) { lab_actions::use_prompts(state, prompts); };
}

void add_prompt_menu(Form& form) {
  const Results& results = form.context.results;
  form.menu(
      "Prompts", prompts_title(*results.lab.prompts),
      [now = results.lab.prompts, edited = results.lab.edited_prompts, reader = lab::reader_of(*results.run->model)] {
        Menu menu;
        for (const lab::ShippedSet& set : lab::kShippedSets) {
          // A prompt with no mask gets one, so what suits a decoder suits a mask too.
          if (set.reader == reader || (set.reader == lab::ModelKind::decoder && reader == lab::ModelKind::mask_filler))
            menu.items.push_back({set.title, counted(set.rows, "prompt"), use(lab::generate_prompts(set, set.rows)),
                                  now->name == set.name});
        }
        if (edited)
          menu.items.push_back({"The set that I edited last", counted(std::ssize(edited->table.rows), "prompt"),
                                use(edited), now->table == edited->table});
        menu.items.push_back({"Open a file…", "CSV, TSV, JSON or JSON Lines",
                              [](AppState& state) { request_file(state, FileRequest()); }});
        return menu;
      });
}

void add_join_menu(Form& form) {
  const lab::PromptsPtr prompts = form.context.results.lab.prompts;
  form.menu("Join", kJoinTitles.at(static_cast<std::size_t>(prompts->join)), [prompts] {
    const auto item = [&](lab::Join join, const char* detail) {
      return MenuItem{kJoinTitles.at(static_cast<std::size_t>(join)), detail, lab_actions::set_join(prompts, join),
                      join == prompts->join};
    };
    return Menu{{{"Between a prompt and its answer"},
                 item(lab::Join::automatic, "a space, where writing has one"),
                 item(lab::Join::space, "always"),
                 item(lab::Join::exact, "nothing, as in “the year 17” and “45”")}};
  });
}

/// Only for a model that may or may not get one.
void add_begin_menu(Form& form) {
  const Vocabulary& vocabulary = form.context.run().model->vocabulary;
  const std::string token = lab::begin_token_of(vocabulary, /*bos=*/true);
  if (token == lab::begin_token_of(vocabulary, /*bos=*/false)) return;
  const bool bos = form.context.scene.inputs.input.bos;
  form.menu("Begin", bos ? literal(token) : "No token", [=] {
    return Menu{{{"Before every prompt"},
                 {literal(token), "as --bos does in a command",
                  [](AppState& state) { state.scene.inputs.input.bos = true; }, bos},
                 {"No token", "as a command does by default",
                  [](AppState& state) { state.scene.inputs.input.bos = false; }, !bos}}};
  });
}

void add_encoding_menu(Form& form, const lab::PromptFile& file) {
  const std::string& now = file.options.encoding;
  form.menu("Encoding", now.empty() ? "Automatic" : literal(excerpt(now, 20)), [file] {
    const auto choose = [file](const std::string& name) {
      return lab_actions::reread(file, [&](lab::PromptOptions& options) { options.encoding = trimmed(name); });
    };
    Menu menu{{{"Automatic", "UTF-8, UTF-16 or Windows-1252", choose(""), file.options.encoding.empty()}},
              "Any other, then Enter",
              choose};
    for (const char* name : {"utf-8", "windows-1250", "windows-1251", "windows-1252", "shift_jis", "gb18030", "euc-kr"})
      menu.items.push_back({literal(name), "", choose(name), file.options.encoding == name, true});
    return menu;
  });
}

void add_position_menu(Form& form) {
  const std::string now = form.view.position;
  const auto set = [](const std::string& position) -> Action {
    return [position](AppState& state) { state.scene.lab.position = position; };
  };
  const std::map<std::string, const char*> titles = {
      {"all", "Every position"}, {"last", "The last token"}, {"position", "Each row's own"}};
  form.menu("Where", titles.contains(now) ? titles.at(now) : literal(excerpt(now, 30)), [=] {
    Menu menu{{}, "A token's index or a column, then Enter", [set](const std::string& typed) {
                return trimmed(typed).empty() ? Action() : set(trimmed(typed));
              }};
    for (const auto& [position, title] : titles)
      menu.items.push_back(
          {title, position == "position" ? "from the position column" : "", set(position), position == now});
    return menu;
  });
}

void add_run_button(Form& form, lab::Kind kind) {
  const Context& context = form.context;
  const Results& results = context.results;
  const lab::ExperimentSpec plan = lab_actions::plan_of(context.state, results, kind);
  std::string obstacle = literal(excerpt(results.lab.findings.error, 200));
  if (results.lab.findings && !results.lab.findings->problems.empty()) {
    const lab::Problem& first = results.lab.findings->problems.front();
    obstacle = fmt::format("Row {}: {}", first.row + 1, literal(excerpt(first.text, 200)));
  }
  const bool is_ready = obstacle.empty() && !results.model.training && (kind != lab::Kind::dose || !plan.heads.empty());
  draw_button(form.canvas, "lab/run", form.area.take_bottom(34, 8),
              {"Run",
               Icon::play,
               is_ready ? [plan](AppState& state) { lab_actions::start(state, plan); } : Action(),
               {},
               "",
               is_ready ? Button::Look::filled : Button::Look::outlined,
               15});
  const bool has_warning = results.lab.findings && !results.lab.findings->warnings.empty();
  if (obstacle.empty() && !has_warning) return;
  const std::string text = obstacle.empty() ? literal(excerpt(results.lab.findings->warnings.front(), 150)) : obstacle;
  const TextStyle style{13, obstacle.empty() ? form.canvas.theme.warning : form.canvas.theme.error};
  const Rect note = form.area.take_bottom(form.canvas.paragraph_height(form.area.w, text, style), 6);
  form.canvas.paragraph("lab/obstacle", note, text, style);
  add_click(
      form.canvas, "lab/obstacle", note, [](AppState& state) { lab_actions::open_page(state, LabPage::prompts); },
      "Show the prompts");
}

void fill_for_prompts(Form& form) {
  const lab::PromptsPtr prompts = form.context.results.lab.prompts;
  add_prompt_menu(form);
  if (prompts->file) add_encoding_menu(form, *prompts->file);
  add_join_menu(form);
  add_begin_menu(form);
  form.choice("Metric", &LabView::metric, kMetricTitles);
  const auto add_row =
      [edit = lab_actions::edit_prompts(prompts, [](Table& table) { table.rows.emplace_back(table.columns.size()); }),
       cell = fmt::format("prompts/{}/{}", prompts->table.rows.size(), lab_actions::columns_to_edit(*prompts)[0])](
          AppState& state) {
        edit.edit(state);
        state.scene.lab.scroll = 1e9;
        state.window.editing = cell;
      };
  form.button("prompts/add",
              {"Add a row", Icon::plus, prompts->table.rows.size() < kMostTableRows ? add_row : Action()});
  form.button("prompts/paste", {"Paste from a spreadsheet",
                                Icon::none,
                                [](AppState&) {},
                                {},
                                "Ctrl+V. With a header it replaces the set; without, it adds rows."});
  form.canvas.drawing.controls.back().on_paste = [prompts](const std::string& text) {
    return lab_actions::paste_prompts(prompts, text);
  };
  const lab::PromptSet empty{.name = kEditedPrompts, .table = {{"prompt", "answer"}, {}}, .just_edited = true};
  form.button("prompts/clear", {"Start an empty set", Icon::none, use(std::make_shared<const lab::PromptSet>(empty))});
  form.button("prompts/save", {"Save as CSV…", Icon::none, lab_actions::save_prompts(prompts)});
}

void fill_for_sweep(Form& form) {
  form.choice("How", &LabView::ablation, kAblationTitles);
  if (form.view.ablation == lab::Ablation::mean || form.view.ablation == lab::Ablation::resample) {
    form.menu(
        "From", form.view.reference ? prompts_title(*form.view.reference) : "The same prompts",
        [has_own = form.view.reference != nullptr] {
          return Menu{{{"The same prompts", "", [](AppState& state) { state.scene.lab.reference = nullptr; }, !has_own},
                       {"Another file…", "",
                        [](AppState& state) { request_file(state, {FileRequest::Kind::open_reference}); }, has_own}}};
        });
  }
  if (form.view.ablation == lab::Ablation::mean) form.choice("Mean", &LabView::mean, kMeanTitles);
  add_position_menu(form);
}

void fill_for_group(Form& form) {
  const std::vector<HeadId>& group = form.view.group;
  if (group.empty()) return;
  Rect row = form.area.take_top(28, 6);
  form.canvas.text("lab/group/value", row.take_left(62).left_middle(),
                   fmt::format("Gain *{:.2f}*", form.context.scene.inputs.interventions.gain(group.front())), {13});
  draw_gain_slider(form.canvas, "lab/group/gain", row, group, form.context.state);
  const auto clear = [](AppState& state) {
    while (!state.scene.lab.group.empty()) lab_actions::toggle_in_group(state, HeadId(state.scene.lab.group.back()));
  };
  form.button("lab/group/clear", {fmt::format("Clear the group of {}", group.size()), Icon::none, clear});
}

void fill_for_acting(Form& form) {
  const Context& context = form.context;
  const Run& run = context.run();
  const Action save = lab_actions::save_model(run.model, run.interventions, "damped-model");
  if (!run.model->sandbox) {
    draw_button(form.canvas, "lab/save-model", form.area.take_bottom(34, 8),
                {"Save the damped model…", Icon::none, save, {}, "", Button::Look::filled, 14});
    return;
  }
  Rect pickers = form.area.take_top(28, 6);
  take_head_picker(form.canvas, context, pickers);
  if (run.config().layers > 1) pickers = form.area.take_top(28, 6);
  take_layer_picker(form.canvas, context, pickers);
  const lab::HeadEdit& operation = form.view.operation;
  form.amount("Gain", fmt::format("{}", operation.gain), {0, 0.1F, 0.25F, 0.5F, 0.75F}, kMaxGain,
              [](AppState& state, float to) { state.scene.lab.operation.gain = to; });
  form.amount("Cap", operation.cap ? fmt::format("{}", *operation.cap) : "Half", {0.1F, 0.5F, 1, 2, 3}, 1000,
              [](AppState& state, float to) { state.scene.lab.operation.cap = to; });
  form.amount("Penalty", fmt::format("{}", operation.penalty), {0.001F, 0.01F, 0.1F, 1}, 100,
              [](AppState& state, float to) { state.scene.lab.operation.penalty = to; });
  const auto operate = [head = context.head()](AppState& state) {
    state.scene.lab.operation.head = head;
    state.scene.lab.operates = true;
  };
  const bool is_ready = run.model->sandbox->trained() && run.config().output_projection;
  draw_button(form.canvas, "lab/run", form.area.take_bottom(34, 8),
              {"Try every way on head " + context.head_name(context.head()),
               Icon::none,
               is_ready ? operate : Action(),
               {},
               is_ready ? "" : "It needs a trained sandbox with an output projection.",
               is_ready ? Button::Look::filled : Button::Look::outlined,
               14});
}

}  // namespace

void draw_lab_settings(Canvas& canvas, const Context& context, Rect area) {
  const LabPage page = context.scene.lab.page;
  const std::string entry = fmt::format("lab.{}", lab::name_of(page, kLabPageNames));
  area.take_top(canvas.paragraph("lesson/title", area, context.say(entry + ".title"), {18, {}, Align::left, true}), 8);
  Form form{canvas, context, area};
  const std::map<LabPage, lab::Kind> experiments = {
      {LabPage::sweep, lab::Kind::sweep}, {LabPage::group, lab::Kind::dose}, {LabPage::prune, lab::Kind::prune}};

  if (page == LabPage::prompts) fill_for_prompts(form);
  if (page == LabPage::heads || experiments.contains(page)) add_prompt_menu(form);
  if (page == LabPage::heads) form.choice("Show", &LabView::measure, kMeasureTitles);
  if (page == LabPage::sweep) fill_for_sweep(form);
  if (experiments.contains(page)) {
    form.choice("Metric", &LabView::metric, kMetricTitles);
    add_begin_menu(form);
    form.amount("Seed", std::to_string(form.view.seed), {0, 1, 2, 3, 4}, 1e6F,
                [](AppState& state, float to) { state.scene.lab.seed = static_cast<int>(to); });
    add_run_button(form, experiments.at(page));
  }
  if (page == LabPage::group) fill_for_group(form);
  if (page == LabPage::act) fill_for_acting(form);

  if (page == LabPage::sweep)
    form.explain(
        literal(lab::describe_ablation(lab_actions::plan_of(context.state, context.results, lab::Kind::sweep))) + "\n" +
        context.say(entry + ".about"));
  if (page != LabPage::sweep)
    form.explain(
        context.say(entry + (page == LabPage::act && !context.run().model->sandbox ? ".pretrained" : ".about")));
}

}  // namespace llmx
