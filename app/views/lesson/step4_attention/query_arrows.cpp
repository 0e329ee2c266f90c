
#include "app/views/lesson/pictures.hpp"
#include "app/views/parts/free_labels.hpp"
#include "app/views/parts/toolbar.hpp"

namespace llmx::side_beats {
namespace {

/// A query and some keys in a plane that holds the query, so that their dot products with it are exact there.
struct ArrowPlane {
  Vec2 query;
  std::vector<Vec2> keys;
  bool is_whole = false;  // they use only their first two columns, which are then the axes
};

ArrowPlane flatten(const Eigen::RowVectorXf& query, const Matrix& keys) {
  const Index rest = std::max<Index>(0, query.size() - 2);
  ArrowPlane plane{.is_whole = query.size() >= 2 && query.tail(rest).isZero(0) && keys.rightCols(rest).isZero(0)};
  Eigen::RowVectorXf across = Eigen::RowVectorXf::Unit(query.size(), 0);
  Eigen::RowVectorXf up = Eigen::RowVectorXf::Zero(query.size());
  if (plane.is_whole) {
    up[1] = 1;
  } else {
    // Upwards goes what is left of the key that leaves the query's line furthest.
    if (query.norm() > 0) across = query.normalized();
    for (const auto& key : keys.rowwise()) {
      const Eigen::RowVectorXf left = key - key.dot(across) * across;
      if (left.norm() > up.norm()) up = left;
    }
    up.normalize();
  }
  plane.query = {query.dot(across), plane.is_whole ? query[1] : 0};
  for (const auto& key : keys.rowwise()) plane.keys.push_back({key.dot(across), key.dot(up)});
  return plane;
}

/// Those that the query may look at, by falling dot product: the best few, and the worst.
std::vector<Index> keys_to_draw(const Run& run, Index query) {
  constexpr Index kMost = 7;
  std::vector<Index> keys =
      ranked<Index>(run.masks() ? query + 1 : run.key_count(), [&](Index key) { return run.dots(query, key); });
  if (std::ssize(keys) > kMost) keys.erase(keys.begin() + kMost - 1, keys.end() - 1);
  return keys;
}

void draw_dot_list(Stage& stage, const std::vector<Index>& keys, Rect area) {
  area = area.at_most(area.w, 30 + 34.0F * keys.size());
  stage.canvas.label("dots/title", area.take_top(30), stage.say("step4.arrows.dots"), bold(kBodyText, Align::right));
  for (const Index key : keys) {
    const Rect row = area.take_top(34);
    const bool is_best = key == keys.front();
    stage.canvas.label(fmt::format("dots/key{}", key), row, stage.key_text(key),
                       within(row.w - 64, {kLargeText, {}, Align::left, is_best}));
    stage.canvas.label(fmt::format("dots/value{}", key), row, brief_number(stage.run().dots(stage.token(), key)),
                       {kLargeText, {}, Align::right, is_best});
  }
}

}  // namespace

void query_arrows(Stage& stage, float t) {
  Toolbar toolbar(stage);
  toolbar.layers().heads();
  Canvas& canvas = stage.canvas;
  const Run& run = stage.run();
  const Config& config = run.config();
  const std::vector<Index> shown = keys_to_draw(run, stage.token());
  const Matrix all_keys =
      run.shown_layer()[matched_keys(run.layer_config())].middleCols(config.key_offset(run.head), config.d_k);
  const ArrowPlane plane = flatten(run.shown_layer()[matched_queries(run.layer_config())]
                                       .row(stage.token())
                                       .segment(config.head_offset(run.head), config.d_k),
                                   all_keys(shown, Eigen::placeholders::all));

  Rect area = stage.area;
  draw_dot_list(stage, shown, area.take_right(170, 20));
  canvas.figure({"arrows", stage.say("step4.query_keys_arrows"), stage.area});
  const float length = std::max(1e-9F, std::hypot(plane.query.x, plane.query.y));
  const Vec2 along = plane.query * (1 / length);
  const auto foot_of = [&](Vec2 key) { return along * (key.x * along.x + key.y * along.y); };
  Vec2 low{std::min(0.0F, plane.query.x), std::min(0.0F, plane.query.y)};
  Vec2 high{std::max(0.0F, plane.query.x), std::max(0.0F, plane.query.y)};
  for (const Vec2 key : plane.keys) {
    for (const Vec2 point : {key, foot_of(key)}) {
      low = {std::min(low.x, point.x), std::min(low.y, point.y)};
      high = {std::max(high.x, point.x), std::max(high.y, point.y)};
    }
  }
  const Rect room = area.inset(100, 22);
  const float scale = std::min(room.w / std::max(1e-6F, high.x - low.x), room.h / std::max(1e-6F, high.y - low.y));
  const auto place = [&](Vec2 point) {
    const Vec2 offset = (point - (low + high) * 0.5F) * scale;
    return room.centre() + Vec2{offset.x, -offset.y};
  };

  FreeLabels labels(canvas, area);
  const Color hue = stage.theme.head(run.head);
  const Vec2 origin = place({});
  labels.offer_beside("query/name", place(plane.query), stage.say("step4.arrows.query"),
                      bold(kLargeText, stage.theme.head_ink(run.head)));
  {
    const auto inside = canvas.clipped(area);
    const Vec2 far{along.x * area.w, -along.y * area.w};
    canvas.path("query/line", {origin - far, origin + far}, stage.theme.wash(hue, 0.35F), 1.5F);
  }
  if (const std::vector<std::string> names = stage.view(Tensor::q, run.head).cols.labels;
      plane.is_whole && !names.empty()) {
    canvas.arrow("axis/across", {area.x + 10, area.bottom() - 16}, {area.x + 56, area.bottom() - 16}, stage.theme.muted,
                 1);
    canvas.arrow("axis/up", {area.x + 10, area.bottom() - 16}, {area.x + 10, area.bottom() - 62}, stage.theme.muted, 1);
    labels.offer("axis/across/name", {area.x + 62, area.bottom() - 16}, names[0], picture_note(stage));
    labels.offer("axis/up/name", {area.x + 2, area.bottom() - 74}, names[1], picture_note(stage));
  }
  for (std::size_t rank = 0; rank < shown.size(); ++rank) {
    const std::string id = fmt::format("key{}", shown[rank]);
    const Vec2 tip = place(plane.keys[rank]);
    const Color ink = rank == 0 ? stage.theme.ink : stage.theme.muted;
    if (std::hypot(tip.x - origin.x, tip.y - origin.y) > 1)
      canvas.arrow(id + "/arrow", origin, tip, ink, rank == 0 ? 2.5F : 1.3F);
    const Vec2 foot = mix(tip, place(foot_of(plane.keys[rank])), ease(t, 0.1F, 0.9F));
    canvas.path(id + "/drop", {tip, foot}, hue.faded(rank == 0 ? 0.7F : 0.3F), rank == 0 ? 1.5F : 1);
    canvas.dot(id + "/shadow", foot, rank == 0 ? 6 : 4, hue, stage.theme.panel);
    labels.offer_beside(id, tip, stage.key_text(shown[rank]),
                        within(110, {kBodyText, ink, tip.x <= origin.x ? Align::right : Align::left, rank == 0}));
  }
  if (length * scale > 1) canvas.arrow("query/arrow", origin, place(plane.query), hue, 4);
  canvas.append(std::move(labels.canvas.drawing));

  const float dot = run.dots(stage.token(), shown.front());
  stage.caption = stage.say("step4.arrows.caption", {{"key", run.keys[shown.front()].label},
                                                     {"shadow", number(dot / length)},
                                                     {"length", number(length)},
                                                     {"dot", number(dot, 1)}});
}

}  // namespace llmx::side_beats
