// The page of all heads, and the settings and exports that the pages about heads share.
#include "app/views/lab/heads_pages.hpp"

#include "app/views/lab/cell_map.hpp"
#include "core/lab/corpus/scan_file.hpp"

namespace llmx {
namespace {

Menu heads_export_menu(const Words& say, const HeadFindings& findings, const ModelPtr& model,
                       const std::string& figure) {
  Menu menu;
  if (!figure.empty()) menu.add({say("experiments.a_figure"), "Ctrl+E", lab_actions::export_figure(figure)});
  const lab::ScanPtr& scan = findings.scan;
  if (!scan || lab_actions::is_about(scan->identity, *model)) {
    const auto html = [=, &say](const Compute& compute) { return heads_html(say, *model, findings, compute); };
    menu.add({say("experiments.pages_html"),
              say(scan ? "experiments.pages_html.detail" : "experiments.pages_html.no_text"),
              lab_actions::save_text("heads", "html", html)});
  }
  const auto add_scan = [&](const char* key, const char* name, const char* extension,
                            std::string (*write)(const lab::Scan&)) {
    menu.add({say(key), "", lab_actions::save_text(name, extension, [=](const Compute&) { return write(*scan); })});
  };
  if (scan) {
    add_scan("experiments.scan_csv", "scan", "csv", lab::scan_csv);
    if (!scan->changes.empty()) add_scan("experiments.changes_csv", "scan-per-token", "csv", lab::changes_csv);
    add_scan("experiments.scan_json", "scan", "json",
             [](const lab::Scan& own) { return compact_json(lab::describe_scan(own)) + '\n'; });
  }
  if (const lab::ResultPtr& profiles = findings.profiles) {
    menu.add({say("experiments.profiles_csv"), "", lab_actions::save_results(profiles, "csv")});
    menu.add({say("experiments.every_prompt_result"), "", lab_actions::save_per_prompt(profiles)});
    menu.add({say("experiments.whole_run_json"), say("experiments.reopen_repeat"),
              lab_actions::save_results(profiles, "json")});
  }
  if (findings.weights) {
    menu.add({say("experiments.weights_csv"), "", lab_actions::save_weights(findings.weights, "csv")});
    menu.add({say("experiments.same_json"), "", lab_actions::save_weights(findings.weights, "json")});
  }
  return menu;
}

std::string describe_measure(const Stage& stage, const HeadFindings& findings, HeadMeasure measure) {
  using enum HeadMeasure;
  if (source_of(measure) == MeasuredOn::text) return stage.words().choice("lab.heads", measure, kHeadMeasureNames);
  if (source_of(measure) == MeasuredOn::random_tokens) return stage.say("lab.heads.scores");
  if (source_of(measure) == MeasuredOn::prompts) return stage.say("lab.heads.own_scores");
  const lab::WeightsReport& report = *findings.weights;
  if (measure >= q_composition)
    return stage.say("lab.weights.composition", {{"chance", number(report.chance_composition, 3)}});
  if (measure >= ov_rank) return stage.say("lab.weights.rank");
  return stage.say(measure == copy ? "lab.weights.copy" : "lab.weights.negative_copy",
                   {{"count", report.words.size()}, {"word", trimmed(report.words.at(0))}});
}

std::string title_of_source(const Stage& stage, const HeadFindings& findings, HeadMeasure measure) {
  if (source_of(measure) == MeasuredOn::text && findings.scan) return scan_title(stage, *findings.scan);
  const lab::ResultPtr& run = measure == HeadMeasure::effect ? findings.sweep : findings.profiles;
  if (run && source_of(measure) != MeasuredOn::weights && source_of(measure) != MeasuredOn::text)
    return run_title(stage, *run);
  return literal(findings.model);
}

void add_measure_menu(Form& form) {
  const HeadMeasure now = shown_measure(form.context);
  form.menu("Show", measure_title(form.context, now),
            [now, predicts = form.context.config().predicts(), &say = form.context.words()] {
              Menu menu;
              for (std::optional<MeasuredOn> source; const HeadMeasure measure : all_head_measures()) {
                if (!predicts && source_of(measure) == MeasuredOn::prompts) continue;
                if (std::exchange(source, source_of(measure)) != source_of(measure))
                  menu.add({say.choice("experiments.measured_on", source_of(measure), kMeasuredOnNames)});
                menu.add({measure_title(say, measure), "", assign(&LabView::measure, measure), measure == now});
              }
              return menu;
            });
}

void add_text_menus(Form& form) {
  const LabView& view = form.view;
  const std::string name = view.scan ? view.scan->corpus.name : fs::path(view.corpus.source).filename().string();
  form.menu(
      "Text", text_title(form.context, name),
      [is_sample = !view.scan && view.corpus.is_sample(), &say = form.context.words()] {
        return Menu{{{say("experiments.sample_text"), "", Action(lab_actions::read_corpus, lab::Corpus()), is_sample},
                     {say("experiments.open_a_file"), say("experiments.any_length"),
                      Action(request_file, {FileRequest::Kind::open_corpus})}}};
      });
  const lab::Scan* scan = form.context.results[kScan].get();
  if (view.page == "corpus" && !view.scan) {
    const int window = view.scan_window == 0 && scan != nullptr ? scan->settings.window : view.scan_window;
    const auto most = static_cast<float>(form.context.config().context);
    std::vector<float> usual = {64, 128, 256, 512, 1024};
    std::erase_if(usual, [&](float each) { return each > most; });
    form.amount("Window", form.context.count(window, "token"), usual, most,
                [](AppState& state, float to) { state.scene.lab.scan_window = static_cast<int>(to); });
  }
  if (view.scan || (!view.pauses_scan && (scan == nullptr || scan->finished()))) return;
  const float progress = scan == nullptr ? 0 : scan->progress;
  Rect row = form.take_row();
  take_button(form.canvas, "lab/scan/pause", row, Align::right,
              button_for(form.context, view.pauses_scan ? "training.go_on" : "training.stop",
                         assign(&LabView::pauses_scan, !view.pauses_scan)));
  form.canvas.label("lab/scan/share", row.take_left(62), percent(std::floor(100 * progress) / 100), bold(kNoteText));
  draw_bar(form.canvas, "lab/scan", row.at_most(row.w, 10), progress, {}, form.canvas.theme.accent);
}

}  // namespace

HeadMeasure shown_measure(const Context& context) {
  const HeadMeasure measure = context.scene.lab.measure;
  return context.config().predicts() || source_of(measure) != MeasuredOn::prompts ? measure : HeadMeasure::previous;
}

std::string why_unmeasured(const Context& context, HeadMeasure measure) {
  const Results& results = context.results;
  if (shows_foreign_scan(context.scene, results)) return context.say("lab.head.other_model");
  if (measure == HeadMeasure::effect) return context.say("lab.heads.no_sweep");
  const MeasuredOn source = source_of(measure);
  const std::string error = source == MeasuredOn::text
                                ? results[kScan].error
                                : (source == MeasuredOn::weights ? results[kWeights].error : results[kProfiles].error);
  if (!error.empty()) return literal(excerpt(error, 400));
  if (source != MeasuredOn::weights) return context.say("common.measuring");
  if (!results[kWeights] || !results[kWeights]->report) return context.say("lab.weights.empty");
  return context.say(measure <= HeadMeasure::negative_copy ? "lab.weights.no_copy" : "lab.weights.no_score");
}

void take_heads_heading(Stage& stage, const std::string& title, const HeadFindings& findings) {
  if (!stage.lone_figure.empty()) return;
  const LabView& view = stage.scene.lab;
  Rect row = stage.area.take_top(28, 8);
  if (!stage.is_lean()) {
    const char* figure = view.page == "corpus" ? "losses" : (view.page == "head" || view.shows_table ? "" : "map");
    take_button(stage.canvas, "lab/export", row, Align::right,
                button_for(stage, "experiments.export", {}, Icon::down)
                    .opening([=, model = stage.run().model, &say = stage.words()] {
                      return heads_export_menu(say, findings, model, figure);
                    }));
    if (shows_foreign_scan(stage.scene, stage.results))
      take_button(
          stage.canvas, "lab/open-model", row, Align::right,
          button_for(stage, "experiments.open_its_model", Action(lab_actions::open_model_of, findings.scan->identity)));
    if (view.page == "heads")
      take_button(stage.canvas, "lab/table", row, Align::right,
                  button_for(stage, view.shows_table ? "experiments.as_map" : "experiments.as_table",
                             assign(&LabView::shows_table, !view.shows_table)));
  }
  stage.canvas.label("lab/run-title", row, title, within(row.w, bold(kBodyText)));
}

void draw_all_heads(Stage& stage) {
  const HeadFindings findings = head_findings(stage.scene, stage.results);
  const HeadScores scores = HeadScores::of(findings);
  const HeadMeasure measure = shown_measure(stage);
  const bool is_on_screen = !shows_foreign_scan(stage.scene, stage.results);
  take_heads_heading(stage, title_of_source(stage, findings, measure), findings);
  if (stage.scene.lab.shows_table && stage.lone_figure.empty()) return draw_head_table(stage, scores, is_on_screen);
  if (!scores.has(measure)) return draw_advice(stage, why_unmeasured(stage, measure));

  if (has_sign(measure)) {  // these have intervals
    const lab::ResultPtr& run = measure == HeadMeasure::push ? findings.profiles : findings.sweep;
    CellMap map = map_of(stage, run);
    if (measure == HeadMeasure::push) map.title = measure_title(stage, measure);
    stage.caption = run_caption(stage, *run);
    return draw_map_and_list(stage, map, [&](Rect side) { draw_largest_rows(stage, side, run); });
  }
  CellMap map = map_of_scores(stage, scores, measure, is_on_screen);
  if (source_of(measure) == MeasuredOn::random_tokens) map.conditions = stage.say("experiments.on_random_tokens");
  if (findings.profiles && source_of(measure) != MeasuredOn::text && source_of(measure) != MeasuredOn::weights)
    map.conditions += (map.conditions.empty() ? "" : "  ·  ") + run_conditions(stage, *findings.profiles);
  stage.caption = describe_measure(stage, findings, measure);
  draw_map_and_list(stage, map, [&](Rect side) { draw_highest_cells(stage, side, map); });
}

void fill_for_heads(Form& form) {
  const LabView& view = form.view;
  if (view.page == "head" || view.page == "corpus") {
    add_head_menus(form);
  } else {
    add_measure_menu(form);
  }
  if (view.shows(MeasuredOn::text)) add_text_menus(form);
  const bool uses_prompts = view.shows(MeasuredOn::prompts) || view.shows(MeasuredOn::random_tokens);
  if (!uses_prompts || !form.context.config().predicts()) return;
  add_prompt_menu(form);
  if (view.page == "heads") add_background_menus(form);
}

}  // namespace llmx
