// Step 4, first half: a query meets the keys.
#include "app/state/guide.hpp"
#include "app/views/parts/heads.hpp"
#include "app/views/worked/pictures.hpp"
#include "app/views/worked/product.hpp"

namespace llmx::worked_pictures {
namespace {

/// The chosen head's queries, keys or values, level with their words.
NumberTable role_table(const Stage& stage, const WordColumn& words, Tensor tensor, float left) {
  const TensorView view = stage.view(tensor, stage.run().head);
  return {.view = view,
          .corner = {left, WordColumn::kTop},
          .cell = {is_slim(stage) ? 38.0F : 52.0F, words.pitch},
          .folds = Folds{{}, zero_columns(view.grid), is_slim(stage) ? 5.0F : 7.0F},
          .names_rows = false};
}

std::string role_name(const Stage& stage, Tensor tensor) {
  return stage.say(fmt::format("worked.projections.{}", info_of(tensor).name));
}

void draw_dot_column(Stage& stage, const WordColumn& words, float right, const std::function<float(Index)>& shown) {
  const Run& run = stage.run();
  const Index best = strongest_key(run, run.head, stage.token());
  stage.canvas.text("dots/title", {right, WordColumn::kTop - 11}, stage.say("worked.dots.sum"),
                    {.size = kNoteText, .align = Align::right, .bold = true, .travels = true});
  for (Index key = 0; key < run.length(); ++key) {
    const auto arriving = stage.canvas.faded(shown(key));
    stage.canvas.text(fmt::format("dots/row{}", key), {right, words.middle(key)},
                      brief_number(run.dots(stage.token(), key), 1),
                      {.size = kLeadText, .align = Align::right, .bold = key == best, .travels = true});
  }
}

/// The first two columns of the queries and keys, as a plane.
class MatchPlane {
 public:
  MatchPlane(const Rect& area, const Matrix& keys) : area_(area) {
    const float lowest = std::min(-4.0F, keys.col(1).minCoeff()), highest = std::max(3.0F, keys.col(1).maxCoeff());
    unit_ =
        std::min(area.w / (2 * std::max(5.0F, keys.col(0).cwiseAbs().maxCoeff())), area.h / (highest - lowest + 1.5F));
    origin_ = {area.mid_x(), area.y + (highest + 0.75F) * unit_};
  }

  Vec2 place(Vec2 value) const { return origin_ + Vec2{value.x, -value.y} * unit_; }
  /// In halves, and within the plane.
  Vec2 value_at(Vec2 point) const {
    const Vec2 inside{confine(point.x, area_.x + 10, area_.right() - 10),
                      confine(point.y, area_.y + 10, area_.bottom() - 10)};
    return Vec2{std::round(2 * (inside.x - origin_.x) / unit_), std::round(2 * (origin_.y - inside.y) / unit_)} * 0.5F;
  }

 private:
  Rect area_;
  float unit_;
  Vec2 origin_;
};

void draw_query_handle(Stage& stage, const MatchPlane& plane, Vec2 query) {
  const Run& run = stage.run();
  const auto set = [head = run.head_id(run.head), token = stage.token(), d_k = run.config().d_k](Vec2 to) {
    Matrix values = Matrix::Zero(1, d_k);
    values.leftCols(2) << to.x, to.y;
    return Action(guide::replace_activation,
                  {.site = Site::of(head, Hook::q), .values = share(values), .first = token, .count = 1});
  };
  const Vec2 tip = plane.place(query);
  stage.canvas.dot("query/handle", tip, 10, stage.theme.panel, stage.theme.head(run.head), 3);
  Control& handle = stage.canvas.control("query", Rect::around(tip, kTouchSize, kTouchSize));
  handle.name = stage.say("worked.arrows.query");
  handle.value = fmt::format("{}, {}", brief_number(query.x), brief_number(query.y));
  handle.on_drag = [=](const Pointer& pointer) { return set(plane.value_at(pointer.at)); };
  handle.on_nudge = [=](int direction) {
    const float angle = std::atan2(query.y, query.x) + 0.3F * direction;
    return set(plane.value_at(
        plane.place(Vec2{std::cos(angle), std::sin(angle)} * std::max(3.0F, std::hypot(query.x, query.y)))));
  };
}

}  // namespace

void roles(Stage& stage, float t) {
  head_toolbar(stage);
  const Run& run = stage.run();
  const WordColumn words(stage);
  const std::array tensors = {Tensor::q, Tensor::k, Tensor::v};
  const float gap = is_slim(stage) ? 10 : 44;
  float left = words.right() + gap;
  std::array<Rect, 3> met;  // the query, the key that fits it best, and that word's value
  for (std::size_t role = 0; role < tensors.size(); ++role) {
    NumberTable table = role_table(stage, words, tensors.at(role), left);
    table.fit_width((stage.area.w - left) / (3.0F - 0.7F * role) - (role < 2 ? gap / 2 : 2));
    table.title = "*" + role_name(stage, tensors.at(role)) + "*";
    const float grown = in_turn(ramp(t, 0, 0.55F), role, 3, 0.4F);
    const Index strong = role == 0 ? stage.token() : strongest_key(run, run.head, stage.token());
    if (grown >= 1) table.strong_row = strong;
    met.at(role) = table.row(strong);
    table.arrival = [&](Index row, Index) { return Arrival{words.chips[row], grown}; };
    draw_table(stage, table);
    left = table.cells().right() + gap;
  }
  const auto carry = [&](const std::string& entry, const Rect& from, const Rect& to, float way) {
    if (way <= 0 || way >= 1) return;
    const auto underway = stage.canvas.faded(while_underway(way));
    draw_pill(stage, entry, mix(from.centre(), to.centre(), ease(way)), stage.say(entry),
              stage.theme.head_ink(run.head));
  };
  carry("worked.roles.query", met[0], met[1], ramp(t, 0.56F, 0.78F));
  carry("worked.roles.value", met[2], words.chips[stage.token()], ramp(t, 0.78F, 1));
  stage.canvas.paragraph("roles/asks", {0, words.bottom() + 12, stage.area.w, 0},
                         stage.say("worked.roles.asks", {{"question", Markup(head_question(stage, run.head))}}),
                         bold(is_slim(stage) ? kBodyText : kLargeText, stage.theme.head_ink(run.head), Align::centre));
  stage.caption = stage.say("worked.roles.caption", favourite_key(stage));
}

void projections(Stage& stage, float t) {
  head_toolbar(stage);
  const Run& run = stage.run();
  const WordColumn words(stage);
  const std::array weights = {Tensor::w_q, Tensor::w_k, Tensor::w_v};
  const std::array results = {Tensor::q, Tensor::k, Tensor::v};
  const auto chosen =
      static_cast<std::size_t>(std::ranges::find(weights, stage.scene.view.projection) - weights.begin());
  // Outside the path, the choice of a head stands above these on a phone.
  const Rect tabs = Rect{stage.area.w - 300, is_slim(stage) && !stage.scene.stop() ? 26.0F : 0.0F, 300,
                         is_slim(stage) && stage.scene.stop() ? kTouchSize : 30};
  for (std::size_t role = 0; role < weights.size(); ++role) {
    const auto choose = [weight = weights.at(role)](AppState& state) {
      state.scene.view.projection = weight;
      guide::play_from(state, kGrowUntil);
    };
    draw_button(stage.canvas, fmt::format("projection{}", role), tabs.column(role, 3, kGap),
                {.label = role_name(stage, results.at(role)),
                 .action = choose,
                 .look = chosen_if(role == chosen),
                 .size = kBodyText});
  }

  const TensorView input = stage.view(Tensor::resid_pre);
  NumberTable rows{.view = input,
                   .corner = {words.right() + 4, WordColumn::kTop},
                   .cell = {44, words.pitch},
                   .folds = Folds{{}, zero_columns(input.grid), 5},
                   .names_rows = false,
                   .title = "*~X~*",
                   .strong_row = stage.token(),
                   .own_id = "rows"};
  rows.fit_width(0.32F * stage.area.w);
  if (!is_slim(stage)) draw_table(stage, rows);

  const TensorView weight = stage.view(weights.at(chosen), run.head);
  Product product{
      row_of(input, run, stage.token()), row_of(stage.view(results.at(chosen), run.head), run, stage.token()),
      NumberTable{.view = weight,
                  .corner = {(is_slim(stage) ? words.right() + 10 : rows.cells().right() + 24) + Product::kRowRoom,
                             WordColumn::kTop},
                  .cell = {52, folds_weights(stage) ? 40.0F : 28.0F},
                  .names_rows = false,
                  .title = "*" + title_of(stage, run.config(), weights.at(chosen)) + "*"},
      [&](Index col) { return is_slim(stage) ? words.chips[stage.token()] : rows.at(stage.token(), col); }};
  if (folds_weights(stage)) product.weights.folds = {rows.folds.cols, zero_columns(weight.grid)};
  product.weights.cell.y = std::min(product.weights.cell.y,
                                    std::floor(220.0F / (input.grid.cols() - std::ssize(product.weights.folds.rows))));
  product.weights.fit_width(stage.area.w - product.weights.corner.x - 2);
  draw_product(stage, product, t);
  stage.canvas.text("projections/row", {product.row_place().right(), WordColumn::kTop - 11},
                    stage.quoted_token(stage.token()), within(90, bold(kNoteText, Align::right)));
  stage.canvas.text("projections/result", product.result_place().left_middle() - Vec2{kGap, 0},
                    stage.say(fmt::format("worked.projections.its_{}", info_of(results.at(chosen)).name)),
                    bold(kBodyText, Align::right));

  const Matrix column = weight.grid.part({0, 0, run.config().d_model, 1}).read().transpose();
  stage.conclude(t,
                 stage.say("worked.projections.caption", {{"column", product.result.cols.labels.front()},
                                                          {"products", spell_products(product.row.grid.read(), column)},
                                                          {"sum", brief_number(product.result.grid.at(0, 0))}}));
}

void dot_products(Stage& stage, float t) {
  head_toolbar(stage);
  const Run& run = stage.run();
  const WordColumn words(stage);
  NumberTable keys = role_table(stage, words, Tensor::k, words.right() + (is_slim(stage) ? 6 : 30));
  NumberTable query = keys;
  query.view = row_of(stage.view(Tensor::q, run.head), run, stage.token());
  std::erase_if(keys.folds.cols, [&](Index col) { return query.view.grid.at(0, col) != 0; });
  keys.fit_width(0.3F * stage.area.w);
  std::tie(query.folds, query.cell, query.corner.y, query.own_id, query.names_columns) =
      std::tuple(keys.folds, Vec2{keys.cell.x, 36}, 34, "query", false);
  draw_table(stage, keys);
  draw_table(stage, query);
  stage.canvas.text("dots/query", {words.right(), query.cells().mid_y()}, stage.say("worked.dots.query"),
                    bold(kBodyText, Align::right));
  stage.canvas.text("dots/keys", {words.right(), WordColumn::kTop - 11}, stage.say("worked.dots.keys"),
                    {kBodyText, {}, Align::right});

  // The query stops beside each key, and leaves the sum there.
  const float visited = t * (run.length() + 0.5F);
  const auto is_done = [&](Index key) { return ramp(visited, key + 0.9F, key + 1.2F); };
  const float right = std::min(stage.area.w - 2, keys.cells().right() + 330);
  const Rect lane = Rect::between(keys.cells().right() + kGap, 0, right - 34, 0);
  for (Index key = 0; key < run.length(); ++key) {
    const auto arriving = stage.canvas.faded(is_done(key));
    stage.canvas.text(
        fmt::format("dots/pairs{}", key), {lane.right(), words.middle(key)},
        spell_products(query.view.grid.read(), keys.view.grid.part({key, 0, 1, run.config().d_k}).read()) + " =",
        within(lane.w, {is_slim(stage) ? kNoteText : kLargeText, {}, Align::right}));
  }
  draw_dot_column(stage, words, right, is_done);
  if (const auto key = static_cast<Index>(visited); t > 0 && key < run.length()) {
    const auto place = [&](Index at) { return at < 0 ? query.corner : Vec2{lane.x, words.middle(at) - 18}; };
    const auto on_top = stage.canvas.overlay();
    NumberTable visitor = query;
    std::tie(visitor.corner, visitor.own_id) =
        std::pair(mix(place(key - 1), place(key), ease(visited - key, 0, 0.5F)), "visitor");
    visitor.view.ref.reset();
    stage.canvas.box("visitor/paper", visitor.cells(), {stage.theme.panel, {}, kCorner});
    draw_table(stage, visitor);
  }
  stage.caption = stage.say("worked.dots.caption", favourite_key(stage));
}

void arrows(Stage& stage, float t) {
  Canvas& canvas = stage.canvas;
  const Run& run = stage.run();
  const WordColumn words(stage);
  const TensorView key_view = stage.view(Tensor::k, run.head);
  const Matrix keys = key_view.grid.read();
  const Matrix asked = stage.view(Tensor::q, run.head).grid.read().row(stage.token());
  const Vec2 query{asked(0, 0), asked(0, 1)};
  const float right = words.right() + (is_slim(stage) ? 38 : 70);
  draw_dot_column(stage, words, right, [](Index) { return 1.0F; });

  const Rect area = Rect::between(right + kGap, 0, stage.area.w, kBoardHeight);
  const MatchPlane plane(area, keys);
  const Vec2 origin = plane.place({});
  const Color hue = stage.theme.head(run.head);
  canvas.arrow("plane/across", {area.x, origin.y}, {area.right(), origin.y}, stage.theme.frame, 1);
  canvas.arrow("plane/up", {origin.x, area.bottom()}, {origin.x, area.y}, stage.theme.frame, 1);
  canvas.text("plane/across/name", {area.right(), origin.y + 14}, key_view.cols.labels[0],
              picture_note(stage, Align::right));
  canvas.text("plane/up/name", {origin.x - kGap, area.y + 10}, key_view.cols.labels[1],
              picture_note(stage, Align::right));

  const float length = std::max(1e-3F, std::hypot(query.x, query.y));
  const Vec2 along = query * (1 / length);
  {
    const auto inside = canvas.clipped(area);
    canvas.path("query/line", {plane.place(along * -30), plane.place(along * 30)}, stage.theme.wash(hue, 0.3F));
  }
  const Index best = strongest_key(run, run.head, stage.token());
  for (Index key = 0; key < run.length(); ++key) {
    const std::string id = fmt::format("key{}", key);
    const Vec2 value{keys(key, 0), keys(key, 1)};
    const float flown = in_turn(ramp(t, 0, 0.5F), key, run.length(), 0.5F);
    if (flown <= 0) continue;
    const Vec2 tip = mix(words.chips[key].right_middle(), plane.place(value), flown);
    const Color ink = key == best ? stage.theme.ink : stage.theme.muted;
    {
      const auto inside = canvas.clipped(area);
      const auto falling = canvas.faded(ramp(t, 0.7F, 0.75F));
      const Vec2 shadow = mix(tip, plane.place(along * (value.x * along.x + value.y * along.y)), ease(t, 0.7F, 1));
      canvas.path(id + "/drop", {tip, shadow}, stage.theme.wash(hue, key == best ? 0.9F : 0.3F));
      canvas.dot(id + "/shadow", shadow, key == best ? 5.5F : 3.5F, hue);
    }
    if (flown >= 1 && value != Vec2()) canvas.arrow(id + "/arrow", origin, tip, ink, key == best ? 2.5F : 1);
    const Canvas::Scope underway(canvas, 1, kEverywhere, 1);
    canvas.text(id, tip + Vec2{value.x > 0 ? 7.0F : -7.0F, value.y == 0 ? -12.0F : 0.0F}, stage.token_text(key),
                {kBodyText, ink, value.x > 0 ? Align::left : Align::right, key == best});
  }
  if (t <= 0.5F) return;
  const Vec2 tip = plane.place(query * ease(t, 0.5F, 0.7F));
  canvas.arrow("query/arrow", origin, tip, hue, 4);
  if (t < 0.7F) return;
  draw_query_handle(stage, plane, query);
  const auto on_top = canvas.overlay();
  const Vec2 name = tip + (query.y < 0 ? Vec2{query.x < 0 ? -36.0F : 36.0F, 0} : Vec2{0, -22});
  canvas.text("query/name", {confine(name.x, area.x + 22, area.right() - 22), std::max(8.0F, name.y)},
              stage.say("worked.dots.query"), bold(kBodyText, stage.theme.head_ink(run.head), Align::centre));
  Values values = favourite_key(stage);
  values.insert({{"x", brief_number(query.x)}, {"y", brief_number(query.y)}});
  stage.caption = stage.say("worked.arrows.caption", values);
}

}  // namespace llmx::worked_pictures
