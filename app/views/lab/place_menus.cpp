// The menus that name tokens, and the usual questions about a subject.
#include <ranges>
#include "app/views/lab/form.hpp"
#include "core/base/utf8.hpp"

namespace llmx {
namespace {

struct SweepQuestion {
  const char* name;
  lab::SiteKind site;
  lab::Ablation ablation;
  const char* position;
  int window = 0;
  bool needs_subject = true;
};
constexpr std::array<SweepQuestion, 5> kSweepQuestions = {
    {{"heads", lab::SiteKind::head, lab::Ablation::zero, "all", 0, false},
     {"trace", lab::SiteKind::resid, lab::Ablation::restore, "spans"},
     {"trace_mlp", lab::SiteKind::mlp, lab::Ablation::restore, "spans", 3},
     {"knockout", lab::SiteKind::edge, lab::Ablation::zero, "subject.all", 3},
     {"fetch", lab::SiteKind::edge, lab::Ablation::zero, "subject.all"}}};

void ask_sweep(AppState& state, const SweepQuestion& question) {
  LabView& view = state.scene.lab;
  const SweepMethod method = method_of(view.sweep());
  view.sweep() = {};
  set_method(view.sweep(), method);
  view.sweep().site = question.site;
  view.sweep().window = question.window;
  view.setup.ablation = question.ablation;
  view.setup.position = question.position;
  view.setup.knockout.clear();
  view.setup.spans.clear();
  view.setup.noise = question.ablation == lab::Ablation::restore ? "subject.all" : "";
  view.shown.erase("sweep");
  view.trail.clear();
  state.work.experiment = nullptr;
  state.work.wants_sweep = true;
}

std::string position_title(const Form& form, const std::string& position) {
  if (position.empty()) return form.say("experiments.no_noise");
  const std::string key = "experiments.position." + position;
  return form.context.words().has(key) ? form.say(key) : literal(excerpt(position, 30));
}

/// Those that the set has columns for.
void add_position_list(Form& form, const std::string& name, std::string lab::Setup::* field, const std::string& now,
                       std::vector<std::string> positions) {
  const Table& table = form.context.results.prompts->table;
  std::erase_if(positions,
                [&](const std::string& each) { return each.starts_with("subject") && !table.has("subject"); });
  const std::vector<MenuItem> items = mapped(positions, [&](const std::string& position) {
    return MenuItem{position_title(form, position),
                    form.context.say_or("experiments.position." + position + ".detail", ""), assign(field, position),
                    position == now};
  });
  form.list(name, position_title(form, now), items, form.say("experiments.token_index_column"),
            [field](const std::string& typed, const Config&) {
              return trimmed(typed).empty() ? Action() : assign(field, utf8::to_lower(trimmed(typed)));
            });
}

void add_spans_menu(Form& form, const std::vector<std::string>& now) {
  const auto item = [&](const char* key, const std::vector<std::string>& spans) {
    return MenuItem{form.say(key), literal(joined(spans, ", ")), assign(&lab::Setup::spans, spans), spans == now};
  };
  form.list("Spans", literal(excerpt(joined(now, ", "), 60)),
            {item("experiments.spans.ends", lab::usual_spans()), item("experiments.spans.whole", {"subject", "last"})},
            form.say("experiments.spans.hint"), [](const std::string& typed, const Config&) {
              std::vector<std::string> spans;
              for (const auto part : std::views::split(typed, ','))
                spans.push_back(utf8::to_lower(trimmed(std::string(part.begin(), part.end()))));
              std::erase(spans, "");
              return assign(&lab::Setup::spans, spans);
            });
}

}  // namespace

void add_question_menu(Form& form) {
  const LabView& view = form.view;
  const auto is_asked = [&](const SweepQuestion& each) {
    return view.sweep().site == each.site && view.setup.ablation == each.ablation &&
           view.setup.position == each.position && (view.sweep().window > 0) == (each.window > 0) &&
           view.sweep().receivers.empty();
  };
  const auto now = std::ranges::find_if(kSweepQuestions, is_asked);
  const std::string asked = now == kSweepQuestions.end() ? "own" : now->name;
  form.menu("Ask", form.say("lab.sweep.ask." + asked),
            [asked, has_subject = form.context.results.prompts->table.has("subject"), &say = form.context.words()] {
              Menu menu;
              for (const SweepQuestion& question : kSweepQuestions) {
                const std::string key = fmt::format("lab.sweep.ask.{}", question.name);
                if (question.needs_subject && !has_subject) {
                  menu.add({say("lab.sweep.ask.no_subject"), say("lab.sweep.ask.no_subject.detail"),
                            Action(lab_actions::open_page, "prompts")});
                  break;
                }
                menu.add({say(key), say(key + ".detail"), Action(ask_sweep, question), asked == question.name});
              }
              return menu;
            });
}

void add_place_menus(Form& form, const lab::ExperimentSpec& spec) {
  const bool blocks = !spec.knockout.empty();
  if (spec.ablation >= lab::Ablation::restore) {
    std::vector<std::string> choices = {"subject.all", "all"};
    if (spec.ablation == lab::Ablation::restore && spec.prompts->table.has("corrupted"))
      choices.insert(choices.begin(), "");
    add_position_list(form, "Noise", &lab::Setup::noise, spec.noise, choices);
  }
  if (spec.takes_noise())
    form.amount("Level", fmt::format("{}", spec.noise_level), {1, 2, 3, 5}, lab::kLoudestNoise,
                [](AppState& state, float to) { state.scene.lab.setup.noise_level = to; });
  if (blocks)
    add_position_list(form, "Block", &lab::Setup::knockout, spec.knockout, {"last", "subject", "subject.all", "all"});
  const bool is_sweep = spec.as<lab::Sweep>() != nullptr;
  if (!is_sweep && !blocks) return;
  std::vector<std::string> positions = {"all", "last", "position", "subject.all", "subject"};
  if (is_sweep) append(positions, {"each", "spans"});
  add_position_list(form, blocks ? "Off" : "Where", &lab::Setup::position, spec.position, positions);
  if (spec.goes_by_spans()) add_spans_menu(form, spec.spans);
}

}  // namespace llmx
