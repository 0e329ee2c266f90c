#include "app/drawing/markup.hpp"
#include "app/formats/scene_file.hpp"
#include "app/formats/scene_json.hpp"
#include "app/state/lab/lab_actions.hpp"
#include "core/base/error.hpp"
#include "core/base/system.hpp"
#include "core/lab/prompts/named_position.hpp"

namespace llmx {
namespace {

/// Only the columns that decide a run's numbers, among them any that its positions name.
lab::PromptsPtr used_columns_of(const lab::PromptsPtr& prompts, const lab::Setup& setup) {
  if (!prompts) return nullptr;
  std::vector<std::string> named = setup.spans;
  append(named, {setup.position, setup.knockout, setup.noise});
  std::erase(named, "");
  for (std::string& position : named) position = lab::position_column(position, prompts->table);
  lab::PromptSet used = *prompts;
  used.table = {.rows = std::vector<std::vector<std::string>>(prompts->table.rows.size())};
  for (std::size_t at = 0; at < prompts->table.columns.size(); ++at) {
    const std::string& column = prompts->table.columns[at];
    if (!contains(named, column) && !contains(lab::kMappableColumns, column)) continue;
    used.table.columns.push_back(column);
    for (std::size_t row = 0; row < used.table.rows.size(); ++row)
      used.table.rows[row].push_back(prompts->table.rows[row][at]);
  }
  return share(std::move(used));
}

lab::ResultPtr with_used_columns(const lab::ResultPtr& result) {
  lab::ExperimentResult copy = *result;
  copy.spec.prompts = used_columns_of(copy.spec.prompts, copy.spec);
  copy.spec.reference = used_columns_of(copy.spec.reference, copy.spec);
  return share(std::move(copy));
}

/// A page shows at most one run, with one beside it. Only some pages work on the Lab's own prompts.
void keep_what_the_lab_shows(Scene& scene) {
  LabView& view = scene.lab;
  if (!scene.shows_lab()) {
    view = {};
    scene.inputs.prompts = nullptr;
    return;
  }
  const lab::ResultPtr shown = view.shown_run(view.kind_on_page());
  const bool compares = shown && view.compared && lab_actions::why_not_comparable(*shown, *view.compared).empty();
  view.compared = compares ? with_used_columns(view.compared) : nullptr;
  view.shown.clear();
  view.trail.clear();
  if (view.page != "heads" || view.setup.ablated.empty()) view.setup.reference = nullptr;
  const bool uses_prompts =
      view.page == "heads" || view.page == "prompts" || view.page == "replies" || view.shows(MeasuredOn::prompts);
  if (!uses_prompts) scene.inputs.prompts = nullptr;
  if (view.scan) {
    lab::Scan scan = *view.scan;
    for (const HeadId& head : scan.identity.grid.all()) {
      if (head != scene.inputs.chosen()) scan.heads[scan.identity.grid.place_of(head)].examples.clear();
    }
    view.scan = share(std::move(scan));
  }
  if (shown) scene.inputs.prompts = (view.shown[shown->spec.name()] = with_used_columns(shown))->spec.prompts;
}

void drop_file_name(std::optional<PlainSlide>& plain) {
  if (!plain || !plain->picture) return;
  PictureFile picture = *plain->picture;
  picture.name = "Picture";
  plain->picture = share(std::move(picture));
}

void cut_to_what_is_shown(std::string& caption) {
  if (caption.size() > kLongestCaption) caption = excerpt(caption, kLongestCaption - std::string_view("…").size());
}

/// Gives each model's folder a place inside the deck's.
class ModelFolders {
 public:
  explicit ModelFolders(fs::path folder) : folder_(std::move(folder)) {}

  std::string place_of(const std::string& source) {
    if (!names_a_folder(source)) return source;
    fs::path whole = absolute_path(expand_home(source));
    if (!whole.has_filename()) whole = whole.parent_path();
    if (lies_in(whole, folder_)) return whole.string();
    if (!places_.contains(whole)) {
      const std::string first = (folder_ / "models" / whole.filename()).string();
      std::string place = first;
      for (int number = 2; !taken_.insert(place).second; ++number) place = fmt::format("{}-{}", first, number);
      places_[whole] = place;
    }
    return places_.at(whole);
  }

  template <class Result>
  void move(std::shared_ptr<const Result>& result) {
    if (!result) return;
    Result moved = *result;
    moved.identity.source = place_of(moved.identity.source);
    result = share(std::move(moved));
  }

  const std::map<fs::path, std::string>& places() const { return places_; }

 private:
  fs::path folder_;
  std::map<fs::path, std::string> places_;
  std::set<std::string> taken_;
};

}  // namespace

std::vector<Slide> slides_for_students(std::vector<Slide> slides) {
  for (Slide& slide : slides) {
    slide.notes.clear();
    slide.scene.answers.clear();
    keep_what_the_lab_shows(slide.scene);
    cut_to_what_is_shown(slide.caption);
    for (Cue& cue : slide.script) cut_to_what_is_shown(cue.caption);
    drop_file_name(slide.plain);
  }
  return slides;
}

std::vector<std::string> write_student_deck(const fs::path& path, const Deck& deck, ModelBundle bundle) {
  if (!deck.path.empty() && resolved_path(path) == resolved_path(deck.path))
    throw Error("{} is the deck itself, which would lose its notes. Give the students' copy another name.",
                path.string());
  Deck copy{deck.title, slides_for_students(deck.slides)};
  ModelFolders folders(absolute_path(path).parent_path());
  std::set<std::string> needed;
  for (Slide& slide : copy.slides) {
    Scene& scene = slide.scene;
    needed.insert(scene.inputs.model.source = folders.place_of(scene.inputs.model.source));
    scene.inputs.model.recipe.task.name.clear();
    for (auto& [kind, result] : scene.lab.shown) folders.move(result);
    folders.move(scene.lab.compared);
    folders.move(scene.lab.scan);
  }
  for (ModelPtr& model : bundle.models) {
    Model moved = *model;
    if (!moved.sandbox) continue;  // no other is carried
    moved.sandbox->recipe.task.name.clear();
    moved.sandbox->exam = nullptr;  // passages of the lecturer's own text
    needed.erase(moved.name = folders.place_of(moved.name));
    model = share(std::move(moved));
  }
  write_deck(path, copy, bundle);

  std::vector<std::string> advice;
  for (const auto& [folder, place] : folders.places()) {
    if (needed.contains(place) && !is_folder(place))
      advice.push_back(fmt::format("Its scenes need the model {}: copy that folder to {}.", folder.string(), place));
  }
  return advice;
}

}  // namespace llmx
