// A circuit as a graph over the layers.
#include "app/views/lab/cell_map.hpp"
#include "app/views/lab/lab.hpp"
#include "app/views/parts/plot.hpp"
#include "core/lab/sites.hpp"

namespace llmx {
namespace {

constexpr float kFewestEdges = 5;

const std::vector<lab::Edge>& edges_of(const lab::ExperimentResult& result) {
  return result.own.as<lab::CircuitFindings>().edges;
}

/// The part that an edge's end belongs to.
Site node_of(const Site& site) {
  if (site.head()) return {site.layer, Hook::z, site.unit};
  return site.hook == Hook::mlp_in ? Site{site.layer, Hook::mlp_out} : site;
}

std::string edge_title(const lab::Edge& edge, const HeadGrid& grid) {
  return literal(lab::node_name(edge.from, grid)) + " → " + literal(lab::node_name(edge.to, grid));
}

/// A column for each layer, with a row for each head and the feed-forward layer under them. So a node keeps its place
/// whichever others there are.
class GraphPlaces {
 public:
  GraphPlaces(const Rect& area, const HeadGrid& grid)
      : area_(area),
        grid_(grid),
        end_width_(area.w > 600 ? 74 : 40),
        pitch_{(area.w - 2 * end_width_) / (grid.layers + 0.9F), area.h / (grid.heads + 1.4F)} {}

  float column(int layer) const { return area_.x + end_width_ + (layer + 1) * pitch_.x; }
  Rect of(const Site& node) const {
    const int layer = grid_.layer_of(node.layer);
    const Vec2 size{std::min(0.82F * pitch_.x, 64.0F), std::min(0.8F * pitch_.y, 24.0F)};
    if (node.hook == Hook::resid_pre)
      return Rect::around({area_.x + end_width_ / 2, area_.mid_y()}, end_width_, size.y);
    if (node.hook == Hook::resid_post)
      return Rect::around({area_.right() - end_width_ / 2, area_.mid_y()}, end_width_, size.y);
    if (node.unit) return Rect::around({column(layer), area_.y + (*node.unit + 0.5F) * pitch_.y}, size.x, size.y);
    return Rect::around({column(layer) + 0.25F * pitch_.x, area_.bottom() - 0.5F * pitch_.y}, size.x, size.y);
  }

  /// Queries come in at the top of a head's left side, keys in the middle and values at the bottom.
  std::vector<Vec2> curve_of(const lab::Edge& edge) const {
    constexpr int kChords = 16;
    const Rect from = of(edge.from);
    const Rect to = of(node_of(edge.to));
    const bool is_in_one_layer = edge.from.unit && edge.from.layer == edge.to.layer && edge.to.hook == Hook::mlp_in;
    const Vec2 start = from.right_middle();
    Vec2 end = is_in_one_layer ? Vec2{to.right() - 4, to.y} : to.left_middle();
    if (edge.to.unit) end.y += 0.3F * to.h * (static_cast<float>(edge.to.hook) - static_cast<float>(Hook::k));
    const Vec2 leaving = start + Vec2{std::max(0.2F * pitch_.x, 0.45F * (end.x - start.x)), 0};
    const Vec2 arriving = is_in_one_layer ? Vec2{end.x, mix(start.y, end.y, 0.3F)} : end - (leaving - start);
    std::vector<Vec2> points;
    for (int chord = 0; chord <= kChords; ++chord) {
      const float t = 1.0F * chord / kChords;
      const Vec2 middle = mix(leaving, arriving, t);
      points.push_back(mix(mix(mix(start, leaving, t), middle, t), mix(middle, mix(arriving, end, t), t), t));
    }
    return points;
  }

 private:
  Rect area_;
  HeadGrid grid_;
  float end_width_;  // of the embedding and the logits
  Vec2 pitch_;
};

std::string describe_node(const Words& say, const lab::ExperimentResult& result, const Site& node) {
  constexpr int kListed = 8;
  std::string text = fmt::format("*{}*", literal(lab::node_name(node, result.identity.grid)));
  int count = 0;
  for (const lab::Edge& edge : edges_of(result)) {
    if ((edge.from == node || node_of(edge.to) == node) && ++count <= kListed)
      text += fmt::format("\n{}   {}", edge_title(edge, result.identity.grid), short_number(edge.score.mean));
  }
  return count > kListed ? say("experiments.and_more_edges",
                               {{"text", Markup(text)}, {"edges", say.count(count - kListed, "more_edge")}})
                         : text;
}

void draw_node(Stage& stage, const lab::ResultPtr& result, const Site& node, const Rect& rect) {
  Canvas& canvas = stage.canvas;
  const Theme& theme = stage.theme;
  const std::string name = lab::node_name(node, result->identity.grid);
  const std::string id = "circuit/" + name;
  std::vector<Site> left_out = result->spec.as<lab::Circuit>()->left_out;
  const bool is_muted = std::erase(left_out, node) > 0;
  if (!is_muted) left_out.insert(std::ranges::lower_bound(left_out, node), node);
  const Color hue = node.unit ? theme.head(*node.unit) : theme.muted;
  canvas.box(id, rect,
             {is_muted ? theme.panel : theme.wash(hue, 0.16F), is_muted ? theme.muted : hue, std::min(6.0F, rect.h / 2),
              1, is_muted});

  std::string brief = std::to_string(node.unit.value_or(node.layer.block));
  if (node.hook == Hook::mlp_out) brief = "m" + brief;
  if (!node.unit && node.hook != Hook::mlp_out)
    brief = stage.say(node.hook == Hook::resid_pre ? "experiments.in" : "experiments.out");
  const TextStyle style{kSmallText, is_muted ? theme.muted : Color(), Align::centre, false, rect.w};
  if (rect.h >= 12 && canvas.width(brief) <= rect.w)
    canvas.best_fit(id + "/name", rect.centre(), {literal(name), brief}, style);

  const bool can_mute = (node.unit || node.hook == Hook::mlp_out) && lab::Circuit::has_all_scores(*result);
  Control& control =
      can_mute ? add_click(canvas, id, rect,
                           lab_actions::change_circuit(result, result->spec.as<lab::Circuit>()->edges, left_out))
               : canvas.control(id, rect);
  control.tooltip = [=, &say = stage.words()](Vec2) {
    return describe_node(say, *result, node) +
           (!can_mute
                ? ""
                : "\n" +
                      say("experiments.a_click",
                          {{"effect", Markup(say(is_muted ? "experiments.brings_it_back" : "experiments.mutes_it"))}}));
  };
}

void draw_graph(Stage& stage, Rect area, const lab::ResultPtr& result) {
  constexpr std::size_t kMostDrawn = 1500;
  Canvas& canvas = stage.canvas;
  const Theme& theme = stage.theme;
  const HeadGrid& grid = result->identity.grid;
  canvas.figure({"circuit", stage.say("experiments.the_circuit"), area});
  if (!stage.figure_style.title.empty())
    canvas.take_paragraph("circuit/title", area, 2, literal(stage.figure_style.title), bold(kNoteText));
  draw_key(canvas, "circuit/key", area.take_top(16, 4),
           {{stage.say("lab.circuit.lowers"), theme.negative}, {stage.say("lab.circuit.raises"), theme.positive}});
  const Rect below = area.take_bottom(16, 2);
  const GraphPlaces places(area, grid);
  canvas.label("circuit/layers", below, stage.say("experiments.layer"), stage.note());
  const float pitch = places.column(1) - places.column(0);
  for (int layer = 0; layer < grid.layers; layer += static_cast<int>(std::ceil(18 / std::max(1.0F, pitch)))) {
    if (places.column(layer) > below.x + 40)
      canvas.text(fmt::format("circuit/layer{}", layer), {places.column(layer), below.mid_y()}, std::to_string(layer),
                  stage.note(Align::centre));
    canvas.box(fmt::format("circuit/column{}", layer), {places.column(layer) - 0.5F, area.y, 1, area.h},
               {theme.backdrop});
  }

  const std::vector<Site>& left_out = result->spec.as<lab::Circuit>()->left_out;
  std::set<Site> nodes(left_out.begin(), left_out.end());
  nodes.insert({{grid.head(0, 0), Hook::resid_pre}, lab::logits_receiver(grid)});
  for (const lab::Edge& edge : edges_of(*result)) nodes.insert({edge.from, node_of(edge.to)});
  // The strongest go on top. A root keeps the weak ones in sight.
  const float largest =
      stage.figure_style.range.value_or(edges_of(*result).empty() ? 1 : std::abs(edges_of(*result).front().score.mean));
  for (std::size_t at = std::min(kMostDrawn, edges_of(*result).size()); at-- > 0;) {
    const lab::Edge& edge = edges_of(*result)[at];
    const float strength = std::sqrt(std::min(1.0F, std::abs(edge.score.mean) / std::max(1e-20F, largest)));
    canvas.path(fmt::format("circuit/{}>{}", edge.from.name(), edge.to.name()), places.curve_of(edge),
                (edge.score.mean < 0 ? theme.negative : theme.positive).faded(0.08F + 0.8F * strength),
                std::max(1.0F, std::min(7.0F, area.w / 100) * strength));
  }
  for (const Site& node : nodes) draw_node(stage, result, node, places.of(node));
}

void draw_edge_slider(Stage& stage, Rect row, const lab::ResultPtr& result) {
  const float most =
      std::max(kFewestEdges + 1, static_cast<float>(result->own.as<lab::CircuitFindings>().scores->sums.size()));
  const float span = std::log(most / kFewestEdges);
  const int now = result->spec.as<lab::Circuit>()->edges;
  const auto set = [result, most](float edges) {
    // Two digits are enough to tell circuits apart.
    const float unit = std::pow(10.0F, std::max(0.0F, std::floor(std::log10(edges)) - 1));
    return lab_actions::change_circuit(
        result, static_cast<int>(edges >= most - 0.5F ? most : std::max(1.0F, std::round(edges / unit) * unit)),
        result->spec.as<lab::Circuit>()->left_out);
  };
  stage.canvas.label(
      "circuit/edges/count", row.take_left(150, 6),
      stage.say("experiments.the_largest_edges", {{"count", grouped(std::min(now, static_cast<int>(most)))}}),
      {kNoteText});
  take_button(stage.canvas, "lab/watch", row, Align::right, watch_button(stage, result, result->rows.data()));
  draw_slider(stage.canvas, "circuit/edges", row.take_left(std::min(row.w - 16, 420.0F)),
              {.name = stage.say("experiments.edges_to_keep"),
               .value = grouped(now),
               .position = std::log(std::max(1, now) / kFewestEdges) / span,
               .on_move = [=](float at) { return set(kFewestEdges * std::exp(at * span)); },
               .on_nudge = [=](int direction) { return set(direction > 0 ? 1.25F * now + 1 : 0.8F * now); },
               .tooltip = stage.say("lab.circuit.slider")});
}

std::vector<RankedItem> strongest_edges(const Words& say, const lab::ExperimentResult& result) {
  std::vector<RankedItem> items;
  for (const lab::Edge& edge : first_few(edges_of(result), kMostRanked)) {
    const std::string title = edge_title(edge, result.identity.grid);
    items.push_back({.id = edge.from.name() + ">" + edge.to.name(),
                     .label = title,
                     .estimate = edge.score,
                     .tooltip = title + ": " + interval_text(say, edge.score)});
  }
  return items;
}

}  // namespace

void draw_circuit(Stage& stage) {
  const lab::ResultPtr result = stage.scene.lab.shown_run("circuit");
  if (!draw_run_heading(
          stage, result && !lab::Circuit::has_all_scores(*result) && result->shard.count == 1 ? nullptr : result))
    return;
  if (stage.lone_figure == "circuit") return draw_graph(stage, stage.area, result);
  if (stage.lone_figure == "largest")
    return draw_largest(stage, stage.area, stage.say("experiments.the_strongest_edges"),
                        strongest_edges(stage, *result));
  if (!result->finished())
    stage.caption =
        stage.results.circuit_error.empty()
            ? stage.say(lab_actions::is_about(*result, *stage.run().model) && !is_outdated(*result, stage.results)
                            ? "lab.circuit.measuring"
                            : "lab.circuit.needs_model")
            : literal(excerpt(stage.results.circuit_error, 200));

  Rect side = stage.area.take_right(std::max(236.0F, 0.22F * stage.area.w), 18);
  draw_faithfulness(stage, side.take_top(std::clamp(0.3F * side.h, 140.0F, 220.0F), 10), result);
  draw_largest(stage, side, stage.say("experiments.the_strongest_edges"), strongest_edges(stage, *result));
  if (!stage.is_lean() && lab::Circuit::has_all_scores(*result))
    draw_edge_slider(stage, stage.area.take_top(26, 4), result);
  draw_graph(stage, stage.area, result);
}

}  // namespace llmx
