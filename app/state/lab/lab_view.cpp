#include "app/state/lab/lab_view.hpp"

#include "core/lab/sites.hpp"

namespace llmx {

std::string page_of(std::string_view kind) { return std::string(kind == "dose" || kind == "score" ? "group" : kind); }

std::vector<LabQuestion> lab_questions() {
  std::vector<LabQuestion> questions = {{"asked", {"prompts", "replies"}},
                                        {"matters", {"sweep", "group", "circuit", "prune"}},
                                        {"does", {"heads", "head", "corpus"}},
                                        {"differs", {"models", "act"}},
                                        {"runs", {"runs"}}};

  for (const std::string_view kind : lab::experiment_names()) {
    if (kind != "heads" && !contains(questions[1].pages, page_of(kind))) questions[1].pages.push_back(kind);
  }
  return questions;
}

std::vector<std::string_view> lab_pages() {
  std::vector<std::string_view> pages;
  for (const LabQuestion& question : lab_questions()) append(pages, question.pages);
  return pages;
}

std::vector<std::string_view> lab_page_names() {
  std::vector<std::string_view> names = lab_pages();
  names.emplace_back("weights");
  return names;
}

SweepMethod method_of(const lab::Sweep& sweep) {
  if (!sweep.estimates) return SweepMethod::measure;
  if (sweep.confirm == 0) return SweepMethod::estimate;
  return sweep.confirm == lab::Sweep::kConfirmAll ? SweepMethod::estimate_then_all : SweepMethod::estimate_then_largest;
}

void set_method(lab::Sweep& sweep, SweepMethod method) {
  sweep.estimates = method != SweepMethod::measure;
  sweep.confirm = method == SweepMethod::estimate_then_all ? lab::Sweep::kConfirmAll : lab::Sweep::kFewestConfirmed;
  if (method == SweepMethod::estimate) sweep.confirm = 0;
}

bool can_estimate(const lab::ExperimentSpec& spec) {
  const auto* sweep = spec.as<lab::Sweep>();
  return lab::has_gradient(spec.metric) &&
         (sweep == nullptr || (sweep->site != lab::SiteKind::edge && sweep->window == 0));
}

std::map<std::string, lab::Experiment> LabView::usual_experiments() {
  std::map<std::string, lab::Experiment> all;
  for (const lab::Experiment& experiment : lab::all_experiments())
    all[lab::kind_of(experiment).info().name] = experiment;
  set_method(std::get<lab::Sweep>(all["sweep"]), SweepMethod::estimate_then_all);
  return all;
}

std::vector<HeadId> LabView::group_heads() const {
  std::vector<Site> whole = group();
  std::erase_if(whole, [](const Site& site) { return site.hook != Hook::z; });
  return lab::heads_of(whole);
}

bool LabView::shows(MeasuredOn source) const {
  if (page == "heads") return shows_table || source == source_of(measure);
  return page == "head" || page == "models" || (page == "corpus" && source == MeasuredOn::text);
}

void LabView::turn_to(std::string_view name) {
  page = name == "weights" ? "heads" : name;
  if (name == "weights" && source_of(measure) != MeasuredOn::weights) measure = HeadMeasure::copy;
}

std::string LabView::kind_on_page() const {
  if (page == "group") return group_test == GroupTest::dose ? "dose" : "score";
  return experiments.contains(page) && page != "heads" ? page : "";  // that page measures by itself
}

}  // namespace llmx
