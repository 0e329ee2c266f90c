#include "app/state/lab/lab_view.hpp"

#include "core/lab/sites.hpp"

namespace llmx {

std::string page_of(std::string_view kind) { return std::string(kind == "dose" || kind == "score" ? "group" : kind); }

std::vector<std::string_view> lab_pages() {
  std::vector<std::string_view> pages = {"prompts", "sweep", "heads", "weights", "group",
                                         "circuit", "prune", "act",   "runs"};
  for (const std::string_view kind : lab::experiment_names()) {
    if (!contains(pages, page_of(kind))) pages.insert(pages.end() - 2, kind);
  }
  return pages;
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

std::string LabView::kind_on_page() const {
  if (page == "group") return group_test == GroupTest::dose ? "dose" : "score";
  return experiments.contains(page) && page != "heads" ? page : "";  // that page measures by itself
}

}  // namespace llmx
