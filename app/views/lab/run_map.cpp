#include "app/views/lab/cell_map.hpp"
#include "app/views/lab/lab.hpp"
#include "core/lab/results/summary.hpp"

namespace llmx {
namespace {

/// Which cell of a map each row of a sweep belongs in.
class SweepGrid {
 public:
  explicit SweepGrid(const lab::ExperimentResult& result) : result_(result), grid_(result.identity.grid) {
    constexpr std::size_t kMostRows = 24;
    constexpr int kMostColumns = 32;
    std::set<Site> sites;
    for (const lab::ResultRow& row : result.rows) {
      if (sites.size() <= kMostRows) sites.insert(row.site());
      first_unit_ = std::min(first_unit_, row.site().unit.value_or(0));
      last_unit_ = std::max(last_unit_, row.site().unit.value_or(0));
    }
    if (is_by_position() && sites.size() <= kMostRows && sites.begin()->unit)
      row_sites_.assign(sites.begin(), sites.end());
    units_in_cell_ = (last_unit_ - first_unit_) / kMostColumns + 1;
  }

  CellMap empty_map(const Words& say, const std::string& title) const {
    CellMap heads = CellMap::of_heads(say, title, grid_);
    if (is_of_heads() && !is_by_position()) return heads;
    CellMap::Side rows = heads.rows;
    if (!row_sites_.empty()) rows = {say(is_of_heads() ? "labels.head_report" : unit_key()), {}, is_of_heads()};
    for (const Site& site : row_sites_) rows.labels.push_back(site.layer.sibling(site.unit.value_or(0)).name());
    return {title, rows, columns(say)};
  }

  Index row_of(const lab::ResultRow& row) const {
    return row_sites_.empty() ? grid_.layer_of(row.site().layer)
                              : std::ranges::find(row_sites_, row.site()) - row_sites_.begin();
  }
  Index column_of(const lab::ResultRow& row) const {
    const int unit = row.site().unit.value_or(0);
    return row.position.value_or(is_of_heads() ? unit : (unit - first_unit_) / units_in_cell_);
  }

 private:
  bool is_by_position() const { return result_.spec.goes_by_position(); }
  bool is_of_heads() const { return llmx::is_of_heads(result_); }
  std::string unit_key() const {
    return hook_of(result_) == Hook::expert ? "experiments.expert" : "experiments.neuron";
  }

  CellMap::Side columns(const Words& say) const {
    if (is_by_position()) {
      const bool shares_cells = row_sites_.empty() && result_.rows.front().site().unit;
      CellMap::Side tokens{say(shares_cells ? "experiments.token_first_prompt" : "experiments.tokens_axis"), {}};
      if (result_.spec.goes_by_spans())
        tokens.name = say(shares_cells ? "experiments.spans_largest" : "experiments.spans_axis");
      for (Index at = 0; at < std::ssize(tokens_of(result_)); ++at)
        tokens.labels.push_back(column_title(say, result_, at));
      return tokens;
    }
    if (!is_split_in_feed_forward(hook_of(result_))) return {"", {""}};
    CellMap::Side neurons{
        units_in_cell_ > 1 ? say(unit_key() + "_each_cell", {{"count", units_in_cell_}}) : say(unit_key()), {}};
    for (Index unit = first_unit_; unit <= last_unit_; unit += units_in_cell_)
      neurons.labels.push_back(std::to_string(unit));
    return neurons;
  }

  const lab::ExperimentResult& result_;
  HeadGrid grid_;
  std::vector<Site> row_sites_;  // in place of the layers
  int first_unit_ = kLargestInt, last_unit_ = 0, units_in_cell_ = 1;
};

const lab::Estimate& recovered_in(const lab::ResultRow& row) { return row.own.as<lab::RowEstimate>().recovered; }

/// Its map and its list then show those, in place of the effects.
bool has_shares(const lab::ExperimentResult& result) {
  return std::ranges::any_of(result.rows,
                             [](const lab::ResultRow& row) { return !std::isnan(recovered_in(row).mean); });
}

std::string describe_row(const Words& say, const lab::ExperimentResult& result, const lab::ResultRow& row) {
  const std::string name = (row.site().hook == Hook::z || (row.site().hook == Hook::scores && row.site().unit)
                                ? say("experiments.head") + " "
                                : "") +
                           row_title(say, result, row);
  if (std::isnan(row.effect.mean)) return say("experiments.site_not_measured", {{"name", Markup(name)}});
  std::string text = fmt::format("{}: {}", name, interval_text(say, row.effect));
  if (const lab::Estimate& share = recovered_in(row); !std::isnan(share.mean))
    text += "\n" + say("experiments.share_recovered", {{"share", Markup(interval_text(say, share))}});
  if (const std::string tokens = result.tokens_changed_by(row, 0); !tokens.empty())
    text += "\n" + say("experiments.in_first_prompt", {{"tokens", excerpt(trimmed(tokens), 60)}});
  if (row.is_estimated) return say("experiments.estimated_by_gradient", {{"text", Markup(text)}});
  if (const float estimate = row.own.as<lab::RowEstimate>().first_order; !std::isnan(estimate))
    text += "\n" + say("experiments.estimated_at", {{"estimate", number(estimate, 3)}});
  return std::isnan(row.accuracy())
             ? text
             : say("experiments.row_correct", {{"text", Markup(text)}, {"accuracy", percent(row.accuracy())}});
}

Action choose_row(const Context& context, const lab::ResultPtr& result, const lab::ResultRow& row) {
  if (!lab_actions::is_about(*result, *context.run().model)) return {};
  return [site = row.site(), position = row.position, prompts = result->spec.prompts](AppState& state) {
    actions::select(state, site.head().value_or(site.layer));
    state.scene.lab.chosen_site = site;
    state.scene.lab.chosen_position = position;
    if (state.scene.inputs.input.origin != TextOrigin::user) lab_actions::read_a_prompt(state, *prompts);
  };
}

const lab::ResultRow* marked_row(const Context& context, const lab::ExperimentResult& result) {
  return context.marks_choice && lab_actions::is_about(result, *context.run().model) ? chosen_row(context, result)
                                                                                     : nullptr;
}

/// All that may set it apart from the `other`. Two models of one name differ in their weights' fingerprints.
std::string name_beside(const Words& say, const lab::ExperimentResult& result, const lab::ExperimentResult& other) {
  const lab::ModelIdentity& model = result.identity;
  const std::string& mark = model.weights_hash.empty() ? model.fingerprint : model.weights_hash;
  return run_title(say, result) + "  ·  " + run_conditions(say, result) +
         (model.has_weights_of(other.identity)
              ? ""
              : "  ·  " + say("experiments.weights_hash", {{"hash", mark.substr(0, 6)}}));
}

float size_of(float effect) { return std::isnan(effect) ? -1 : std::abs(effect); }

void mark_muted(const Words& say, CellMap& map, const lab::ExperimentResult& result) {
  const HeadGrid& grid = result.identity.grid;
  for (const HeadId& head : grid.all()) {
    const bool is_ablated = contains(result.spec.ablated, Site::of(head));
    if (result.spec.interventions.gain(head) != 0 && !is_ablated) continue;
    CellMap::Cell& cell = map.cells[grid.place_of(head)];
    cell.is_muted = true;
    cell.tooltip = [=, &say] {
      return say(
          "experiments.head_was_throughout",
          {{"name", head.name()}, {"how", Markup(say(is_ablated ? "experiments.ablated" : "experiments.muted"))}});
    };
  }
}

}  // namespace

std::vector<const lab::ResultRow*> twins_in(const lab::ExperimentResult& other, const lab::ExperimentResult& result) {
  const auto place_of = [](const lab::ResultRow& row) {
    return std::tuple(row.site().layer, row.site().unit, row.site().direction, row.position);
  };
  std::map<std::invoke_result_t<decltype(place_of), const lab::ResultRow&>, const lab::ResultRow*> rows;
  for (const lab::ResultRow& row : other.rows) {
    if (!std::isnan(row.effect.mean)) rows[place_of(row)] = &row;
  }
  return mapped(result.rows, [&](const lab::ResultRow& row) { return rows[place_of(row)]; });
}

CellMap map_of(const Context& context, const lab::ResultPtr& result, const lab::ExperimentResult* less) {
  const SweepGrid grid(*result);
  CellMap map =
      grid.empty_map(context, metric_title(context, result->spec) +
                                  (context.say(less != nullptr ? "experiments.run_less_other" : "experiments.change")));
  map.conditions = less != nullptr
                       ? context.say("experiments.two_runs", {{"this", Markup(name_beside(context, *result, *less))},
                                                              {"other", Markup(name_beside(context, *less, *result))}})
                       : run_conditions(context, *result);
  const std::vector<const lab::ResultRow*> twins =
      less != nullptr ? twins_in(*less, *result) : std::vector<const lab::ResultRow*>();
  const lab::ResultRow* marked = marked_row(context, *result);
  const bool shows_shares = less == nullptr && has_shares(*result);
  if (shows_shares) map.title = context.say("experiments.recovered_title");
  for (std::size_t at = 0; at < result->rows.size(); ++at) {
    const lab::ResultRow& row = result->rows[at];
    CellMap::Cell& cell = map.at(grid.row_of(row), grid.column_of(row));
    cell.is_marked = cell.is_marked || &row == marked;
    if (less != nullptr && twins[at] == nullptr) continue;
    const float value =
        shows_shares ? recovered_in(row).mean : row.effect.mean - (less != nullptr ? twins[at]->effect.mean : 0);
    if (cell.tooltip && size_of(value) <= size_of(cell.value)) continue;
    cell.value = value;
    cell.is_estimated = !std::isnan(value) && (row.is_estimated || (less != nullptr && twins[at]->is_estimated));
    cell.action = choose_row(context, result, row);
    cell.tooltip = [result, &row,
                    other = less != nullptr ? "\n" + context.say("experiments.other_run_effect",
                                                                 {{"effect", number(twins[at]->effect.mean, 3)}})
                                            : "",
                    &say = context.words()] { return describe_row(say, *result, row) + other; };
  }
  if (is_of_heads(*result) && !result->spec.goes_by_position()) mark_muted(context, map, *result);
  return map;
}

void draw_largest_rows(Stage& stage, const Rect& area, const lab::ResultPtr& result) {
  const lab::ResultRow* marked = marked_row(stage, *result);
  const bool shows_shares = has_shares(*result);
  std::vector<RankedItem> items;
  for (const lab::ResultRow* row : lab::largest_rows(*result, kMostRanked)) {
    const Site site = row->site();
    const std::string place = row->position ? fmt::format("@{}", *row->position) : "";
    std::string name = site.unit && site.hook != Hook::direction ? site.layer.sibling(*site.unit).name()
                                                                 : site_title(stage, *result, site);
    if (row->position) name += " " + literal(excerpt(column_title(stage, *result, *row->position), 14));
    items.push_back({.id = site.name() + place,
                     .label = name,
                     .estimate = shows_shares ? recovered_in(*row) : row->effect,
                     .is_estimated = row->is_estimated,
                     .is_marked = row == marked,
                     .tooltip = describe_row(stage, *result, *row),
                     .action = choose_row(stage, result, *row)});
  }
  draw_largest(stage, area, stage.say("experiments.largest_95_intervals"), std::move(items));
}

const lab::ResultRow* chosen_row(const Context& context, const lab::ExperimentResult& result) {
  const LabView& view = context.scene.lab;
  const Hook hook = hook_of(result);
  std::optional<Site> site = view.chosen_site;
  if (is_of_heads(result) && (!site || site->hook != hook || site->head() != context.head()))
    site = Site::of(context.head(), hook);
  const lab::ResultRow* best = nullptr;
  const auto rank = [&](const lab::ResultRow& row) {
    return std::tuple(row.site() == site, row.site() == site && row.position == view.chosen_position,
                      size_of(row.effect.mean));
  };
  for (const lab::ResultRow& row : result.rows) {
    if (!std::isnan(row.effect.mean) && (best == nullptr || rank(row) > rank(*best))) best = &row;
  }
  return best != nullptr && (best->site() == site || !is_of_heads(result)) ? best : nullptr;
}

CellMap map_of_scores(const Context& context, const HeadScores& scores, HeadMeasure measure, bool is_on_screen) {
  CellMap map = CellMap::of_heads(context, measure_title(context, measure), scores.grid);
  for (const HeadId& head : scores.grid.all()) {
    CellMap::Cell& cell = map.cells[scores.grid.place_of(head)];
    cell.value = scores.at(head, measure);
    cell.is_marked = is_on_screen && context.marks_choice && head == context.head();
    cell.tooltip = [head, own = cell.value, &say = context.words()] {
      return say(
          "experiments.head_value",
          {{"name", head.name()}, {"value", Markup(std::isnan(own) ? "" : fmt::format(": *{}*", score_text(own, 3)))}});
    };
    if (is_on_screen) cell.action = Action(actions::select, head);
  }
  if (!has_sign(measure)) map.scale_from_zero = top_of_scale(scores.largest(measure));
  return map;
}

}  // namespace llmx
