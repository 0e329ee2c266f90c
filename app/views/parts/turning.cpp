#include "app/views/parts/turning.hpp"

#include <numbers>
#include "app/state/guide.hpp"
#include "core/model/positions.hpp"

namespace llmx {
namespace {

Vec2 turned_by(Vec2 arrow, float angle) {
  const Matrix turned = rotated(Matrix{{arrow.x, arrow.y}}, Matrix{{angle}}, 2);
  return {turned(0, 0), turned(0, 1)};
}

std::string in_degrees(float radians) {
  const float degrees = radians * 180 / std::numbers::pi_v<float>;
  return (std::abs(degrees) < 1 && degrees != 0 ? short_number(degrees) : number(degrees, 0)) + "°";
}

void draw_turned_arrow(Stage& stage, const std::string& id, Vec2 centre, Vec2 arrow, float angle, float track,
                       const Color& color, float width) {
  constexpr int kChords = 48;
  const auto on_screen = [&](Vec2 point) { return centre + Vec2{point.x, -point.y}; };
  const float length = std::max(1e-3F, std::hypot(arrow.x, arrow.y));
  stage.canvas.path(id + "/start", {centre, on_screen(arrow)}, stage.theme.frame, 1.5F);
  // The way that it has come, of which more than one whole turn would only be drawn over.
  std::vector<Vec2> way(kChords + 1);
  const float shown = std::fmod(angle, 2 * std::numbers::pi_v<float>);
  for (int chord = 0; chord <= kChords; ++chord)
    way[chord] = on_screen(turned_by(arrow * (track / length), shown * chord / kChords));
  stage.canvas.path(id + "/way", std::move(way), color.faded(0.55F), 2);
  if (length > 2) stage.canvas.arrow(id, centre, on_screen(turned_by(arrow, angle)), color, width);
}

}  // namespace

Vec2 Turning::turned_query() const { return turned_by(query, speed * query_place); }

Vec2 Turning::turned_key() const { return turned_by(key, speed * key_place); }

float Turning::dot() const { return turned_query().x * turned_key().x + turned_query().y * turned_key().y; }

void draw_turned_arrows(Stage& stage, const std::string& id, const Rect& area, Turning turning, float t,
                        bool shows_key) {
  const float radius = std::min(area.w, area.h) / 2 - 4;
  const float scale = radius / std::max({1e-9F, std::hypot(turning.query.x, turning.query.y),
                                         std::hypot(turning.key.x, turning.key.y)});
  stage.canvas.dot(id + "/rim", area.centre(), radius, {}, stage.theme.border);
  turning.speed *= t;
  if (shows_key)
    draw_turned_arrow(stage, id + "/key", area.centre(), turning.key * scale, turning.speed * turning.key_place,
                      0.25F * radius, stage.theme.head(1), 6);
  draw_turned_arrow(stage, id + "/query", area.centre(), turning.query * scale, turning.speed * turning.query_place,
                    0.4F * radius, stage.theme.head(0), 3);
}

void Places::draw(Stage& stage, const std::string& query_word, const std::string& key_word,
                  const std::array<Rect, 3>& rooms, int count) const {
  const int from = query.whole(stage.scene.view), to = key.whole(stage.scene.view);
  const auto place = [&](int at) { return stage.say("turning.place", {{"number", at}}); };
  draw_dial(stage, query, rooms[0], stage.say("turning.query", {{"word", query_word}}), place(from),
            stage.theme.head(0));
  if (count > 1)
    draw_dial(stage, key, rooms[1], stage.say("turning.key", {{"word", key_word}}), place(to), stage.theme.head(1));
  if (count < 3) return;
  const int first = std::min(from, to);
  draw_stepper(stage, "dial/both", rooms[2], stage.say("turning.both"), "", first,
               static_cast<int>(query.high) - std::abs(from - to) + 1, [=, *this](int moved) -> Action {
                 return [=, *this](AppState& state) {
                   query.set(from + moved - first).edit(state);
                   key.set(to + moved - first).edit(state);
                 };
               });
}

TurningLayout::TurningLayout(const Stage& stage) {
  Rect area = stage.area.at_most(680, INFINITY);
  if (is_slim(stage)) {
    const Rect last = area.take_bottom(kDialHeight);
    sliders[2] = last.column(0, 2, kGap);
    spare = last.column(1, 2, kGap);
    sliders[1] = area.take_bottom(kDialHeight);
    sliders[0] = area.take_bottom(kDialHeight, 4);
    figures = area.take_right(128, 4);
    arrows = area;
    return;
  }
  arrows = area.take_left(0.5F * area.w, 24).at_most(340, 340);
  for (Rect& slider : sliders) slider = area.take_top(kDialHeight);
  spare = area.take_top(kDialHeight, kGap);
  figures = area.inset(kGap, 0);
}

void draw_turning_figures(Stage& stage, Rect area, const Turning& turning, bool shows_dot) {
  const auto figure = [&](int line, const std::string& entry, const std::string& value, const Color& color) {
    const Rect row = area.at_most(INFINITY, is_slim(stage) ? 200 : 150).row(line, 4);
    stage.canvas.label(entry, row.moved(0, is_slim(stage) ? -10 : 0), stage.say(entry),
                       {is_slim(stage) ? kNoteText : kBodyText, stage.theme.muted});
    stage.canvas.label(entry + "/value", row.moved(0, is_slim(stage) ? 10 : 0), value,
                       bold(kLeadText, color, is_slim(stage) ? Align::left : Align::right));
  };
  figure(0, "turning.query_turn", in_degrees(turning.speed * turning.query_place), stage.theme.head_ink(0));
  figure(1, "turning.key_turn", in_degrees(turning.speed * turning.key_place), stage.theme.head_ink(1));
  figure(2, "turning.apart", number(std::abs(turning.query_place - turning.key_place), 0), stage.theme.ink);
  figure(3, "turning.dot", shows_dot ? brief_number(turning.dot()) : "?", stage.theme.accent);
}

void turning_of_run(Stage& stage, float t) {
  constexpr float kEasyToSee = 0.35F;  // radians for each place
  const Run& run = stage.run();
  const Config& config = run.config();
  const int pairs = config.turned_pairs(run.layer);
  if (pairs == 0) return;
  const Matrix speeds = rotary_speeds(config, run.layer, run.length());
  Index usual = 0, key = 0;
  (speeds.row(0).array() - kEasyToSee).abs().minCoeff(&usual);
  const Dial pair{"pair", 0, pairs - 1.0F, 1, static_cast<float>(usual)};
  const Index column = pair.whole(stage.scene.view), query = stage.token();
  // Neither the first token, which gets attention for no reason of its own, nor the query's own.
  if (query > 1) run.shown_layer().patterns[run.head].row(query).segment(1, query - 1).maxCoeff(&key);
  key += query > 1 ? 1 : 0;

  const float speed = run.switches().position ? speeds(0, column) : 0;
  const auto unturned = [&](Hook hook, Index offset, Index token) {
    const Matrix& all = run.shown_layer()[hook];
    return turned_by({all(token, offset + column), all(token, offset + column + pairs)}, -speed * token);
  };
  const Places places(query, key, run.length() + 11.0F);
  const Turning turning{unturned(Hook::rot_q, config.head_offset(run.head), query),
                        unturned(Hook::rot_k, config.key_offset(run.head), key), speed,
                        places.query.of(stage.scene.view), places.key.of(stage.scene.view)};
  const TurningLayout layout(stage);
  draw_turned_arrows(stage, "turning", layout.arrows, turning, ease(t));
  places.draw(stage, excerpt(run.tokens[query].label, 20), excerpt(run.tokens[key].label, 20), layout.sliders, 3);
  draw_dial(stage, pair, layout.spare, stage.say("turning.pair", {{"number", column}}),
            stage.say("turning.speed", {{"angle", in_degrees(speed)}}));
  draw_turning_figures(stage, layout.figures, turning, true);
}

}  // namespace llmx
