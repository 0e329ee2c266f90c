#include <ranges>

#include "app/views/map/parts.hpp"
#include "app/views/parts/figure.hpp"
#include "app/views/parts/heads.hpp"
#include "app/widgets/widgets.hpp"

namespace llmx {
namespace {

constexpr float kLeastOpenCard = 20;  // in height

struct HeadCard {
  const MapStage& map;
  const LayerLayout& layer;
  int head;
  Rect rect = map.view.place(layer.card(head));
  HeadId head_id = map.config.head(layer.layer, head);
  std::string id = fmt::format("{}/head{}", map.id, head_id.name());
  float gain = map.gain(layer.layer, head);
  /// Null unless the map shows which heads matter.
  const HeadEffects* effects = map.run ? map.stage.results[kHeadEffects].get() : nullptr;

  float effect() const { return effects->effects(layer.layer, head); }
  bool is_measured() const { return contains(effects->measured, head_id); }
  Color effect_color() const {
    return signed_scale(map.theme, std::max(1e-6F, largest_magnitude(effects->effects)))(effect());
  }

  std::string name(bool in_full) const {
    const std::string number =
        map.config.depth() > 1 ? fmt::format("{}.{}", head_id.block, head) : std::to_string(head);
    return in_full ? map.stage.say("labels.head_number", {{"name", Markup(number)}}) : number;
  }
};

/// Too small for its heatmap: a bar that is as strong as its gain.
void draw_closed_card(const HeadCard& card) {
  const Theme& theme = card.map.theme;
  const Color hue = theme.head(card.head);
  card.map.canvas.box(
      card.id + "/bar", card.rect,
      {card.effects != nullptr ? card.effect_color() : theme.wash(hue, 0.06F + 0.36F * std::abs(card.gain)),
       {},
       card.rect.h > 9 ? 3.0F : 0.0F});
  if (card.rect.h >= 11 && (card.effects == nullptr || !card.is_measured())) {
    card.map.labels.offer(card.id + "/name", card.rect.centre(), card.name(card.rect.w > 70),
                          {kSmallText, {}, Align::centre, false, card.rect.w});
  }
}

/// Where the followed token looks, as far as there is room.
void draw_looks(const HeadCard& card, const LayerFlow& flow, Rect area) {
  const MapStage& map = card.map;
  const std::vector<Token>& keys = map.run->keys_at(card.layer.layer);
  const auto weights = flow.attention.row(card.head);
  std::vector<Index> order = numbers_from<Index>(0, weights.size());
  const auto top = first_few(order, 4);
  std::ranges::partial_sort(order, order.begin() + std::ssize(top), std::greater(),
                            [&](Index key) { return weights[key]; });

  if (area.w < 44) return;  // a word's first letter says nothing
  if (area.h < 66 || area.w < 170) {
    map.labels.offer(card.id + "/looks", area.left_middle(), describe_key(map, card.layer.layer, weights),
                     within(area.w, {area.h >= 20 ? 13 : kSmallText}));
    return;
  }
  area.w = std::min(area.w, 340.0F);
  const std::string query = map.run->tokens_at(card.layer.layer)[flow.row].label;
  map.labels.offer(card.id + "/looks", area.take_top(22).left_middle(), map.stage.say("map.looks", {{"query", query}}),
                   within(area.w, {kNoteText, map.theme.muted}));
  for (const Index key : top) {
    if (area.h < 20) break;
    Rect row = area.take_top(21);
    const std::string id = fmt::format("{}/key{}", card.id, key);
    map.labels.offer(id, row.take_left(84, 4).left_middle(), literal(keys[key].label),
                     within(84, {kBodyText, {}, Align::left, key == top[0]}));
    map.labels.offer(id + "/share", row.take_right(40, 4).right_middle(), percent(weights[key]),
                     {kNoteText, {}, Align::right});
    draw_bar(map.canvas, id + "/", row.at_most(INFINITY, 10), weights[key], {}, map.theme.head(card.head));
  }
}

void draw_card_gain(const HeadCard& card, Rect row) {
  const MapStage& map = card.map;
  row.w = std::min(row.w, 340.0F);
  if (row.w >= 150) {
    map.labels.offer(card.id + "/gain", row.take_left(62).left_middle(),
                     card.map.stage.say("labels.gain", {{"gain", number(card.gain)}}), {kNoteText});
  }
  if (row.w < 26) return;
  draw_gain_slider(map.canvas, fmt::format("{}/gain{}", map.id, card.head_id.name()), row, {card.head_id},
                   map.stage.state, std::clamp(row.h / 2 - 1, 2.5F, 7.0F));
}

/// A heatmap is tiny beside a weight, so the card also shows a copy of it, as large as there is room for.
void take_enlarged_pattern(const HeadCard& card, const MapMatrix& pattern, Rect& face) {
  const float label_room = face.h >= 110 ? std::min(76.0F, 0.3F * face.h) : 0;
  const float cell = std::min((face.h - label_room) / pattern.rect.h, (0.46F * face.w - label_room) / pattern.rect.w);
  const float factor = cell / card.map.view.scale();
  if (factor < 1.3F) return;
  const Rect placed{face.x + label_room, face.y, cell * pattern.rect.w, cell * pattern.rect.h};
  draw_enlarged_copy(card.map, pattern, placed, label_room);
  face.take_left(label_room + placed.w, std::clamp(0.1F * face.h, 3.0F, 24.0F));
  if (label_room > 0) {
    card.map.labels.offer(card.id + "/enlarged", face.take_bottom(16, 2).left_middle(),
                          card.map.stage.say("map.enlarged", {{"factor", number(factor, factor < 10 ? 1 : 0)}}),
                          card.map.stage.note(Align::left, face.w));
  }
}

void draw_face(const HeadCard& card, const MapMatrix& pattern, Rect face) {
  const MapStage& map = card.map;
  if (map.run && map.run->trace.layers[card.layer.layer]) take_enlarged_pattern(card, pattern, face);
  face.h = std::min(face.h, 200.0F);
  if (map.run && face.h >= 17)  // with less, it would lie on the name
    draw_card_gain(card,
                   face.take_bottom(std::min(face.h > 110 ? 26.0F : 20.0F, face.h * (face.h > 40 ? 0.36F : 0.45F))));

  const bool is_roomy = face.h >= 28;
  const TextStyle style{face.h > 90 ? kLeadText : (face.h >= 34 ? kBodyText : kSmallText),
                        map.theme.head_ink(card.head), Align::left, true, face.w};
  const Rect title = is_roomy ? face.take_top(std::min(face.h / 2, style.size + 4)) : face;
  const bool in_full = is_roomy && map.canvas.width(card.name(true), style) <= face.w;
  const std::optional<Rect> name = map.labels.offer(card.id + "/name", title.left_middle(), card.name(in_full), style);
  if (!is_roomy) face.take_left(name.value_or(Rect()).w, 5);
  if (const LayerFlow* flow = map.flow(card.layer.layer); flow != nullptr && face.w >= 30)
    draw_looks(card, *flow, face);
}

void draw_open_card(const HeadCard& card) {
  const MapStage& map = card.map;
  const bool is_chosen = map.run && map.stage.marks_choice && card.head_id == map.stage.head();
  const float padding = std::clamp(0.055F * card.rect.h, 2.0F, 14.0F);
  map.canvas.box(card.id + "/outline", map.view.crop(card.rect),
                 {{},
                  map.theme.wash(map.theme.head(card.head), is_chosen ? 1 : 0.65F),
                  std::min(10.0F, 1.5F * padding),
                  is_chosen ? 2.0F : 1.0F});

  const std::array<MapMatrix, 5> matrices = card.layer.head_matrices(map.config, card.head);
  const float above =
      map.view.place(matrices[0].rect).y - std::clamp(matrices[0].room_above * map.view.scale(), 1.0F, 22.0F);
  const Rect inner = card.rect.inset(padding);
  draw_face(card, matrices[3], Rect::between(inner.x, inner.y, inner.right(), above));
  for (const MapMatrix& matrix : matrices) draw_map_matrix(map, matrix);
}

/// A tag with the top word's chance once it is muted, for a head that has been measured or whose card is open.
void draw_effect_tag(const HeadCard& card) {
  const MapStage& map = card.map;
  const bool is_open = card.rect.h >= kLeastOpenCard;
  constexpr int kLargestTagged = 8;
  if (!is_open && !contains(card.effects->measured | std::views::take(kLargestTagged), card.head_id)) return;
  const std::string digits = (card.is_measured() ? "→ " : "→ ≈") +
                             percent(std::min(1.0F, card.effects->probability * std::exp(card.effect())));
  const std::string text = is_open ? digits : fmt::format("*{}*  {}", card.name(false), digits);
  const float width = map.canvas.width(text) + 10;
  // Beside the card, or else further down, if a neighbour's tag is there.
  for (const float lower : {0.0F, 19.0F, -19.0F, 38.0F}) {
    const Rect tag{card.rect.right() + 8, card.rect.mid_y() - 9 + lower, width, 18};
    if (!map.labels.reserve(tag)) continue;
    const Color fill = card.effect_color();
    Canvas& canvas = map.labels.canvas;
    canvas.path(card.id + "/effect/line", {card.rect.right_middle(), tag.left_middle()}, map.theme.ink);
    canvas.box(card.id + "/effect", tag, {fill, map.theme.ink, kCorner, 1, !card.is_measured()});
    canvas.label(card.id + "/effect/value", tag, text, {kSmallText, map.theme.text_on(fill), Align::centre});
    return;
  }
}

std::string describe_effect(const HeadCard& card) {
  if (card.effects == nullptr) return "";
  const Stage& stage = card.map.stage;
  return "\n" + stage.say(card.is_measured() ? "map.effects.exact" : "map.effects.estimate",
                          {{"word", stage.word(card.effects->word)}, {"effect", number(card.effect(), 3)}});
}

}  // namespace

void draw_effect_tags(const MapStage& map) {
  const auto effects = map.stage.results[kHeadEffects];
  if (!effects || !map.run) return;
  // The largest get the first choice of a place.
  std::vector<HeadId> heads = effects->measured;
  std::ranges::copy_if(map.config.grid().all(), std::back_inserter(heads),
                       [&](const HeadId& head) { return !contains(effects->measured, head); });
  for (const HeadId& head : heads) {
    const LayerLayout& layer = map.layout.layers[map.config.layer_of(head)];
    if (map.view.shows(map.view.place(layer.card(head.index)))) draw_effect_tag({map, layer, head.index});
  }
}

std::string describe_key(const MapStage& map, int layer, const MatrixView& shares) {
  const Index first = rests_on_first_token(*map.run, layer) && map.followed(layer) > 0 ? 1 : 0;
  Index key = 0;
  const float share = shares.row(0).tail(shares.cols() - first).maxCoeff(&key);
  const Token& token = map.run->keys_at(layer)[first + key];
  const bool is_long_start = first + key == 0 && token.special && token.label.size() > 5;
  const std::string word = "→ " + (is_long_start ? map.stage.say("map.first_token") : literal(token.label));
  return first == 0 ? word : word + " " + percent(share);
}

void draw_map_heads(const MapStage& map, const LayerLayout& layer) {
  const auto dimmed = map.dimmed_until(layer.layer, kAttentionStep);
  for (int head = 0; head < layer.head_count; ++head) {
    if (!map.view.shows(map.view.place(layer.card(head)))) continue;
    const HeadCard card{map, layer, head};
    const float change = map.head_change(layer.layer, head);
    if (card.rect.h >= 3 && map.run) {
      const Camera camera{.part = card.rect.h >= 9 ? MapPart::head : MapPart::attention, .head = card.head_id};
      set_tooltip(map.add_target(card.id, map.view.crop(card.rect), camera),
                  map.stage.say("labels.head_at_gain", {{"name", card.head_id.name()},
                                                        {"gain", number(card.gain)},
                                                        {"change", Markup(describe_change(map, change))},
                                                        {"effect", Markup(describe_effect(card))}}));
    }
    if (card.rect.h < kLeastOpenCard) {
      const float glow = glow_of(change);
      if (glow > 0)
        map.canvas.box(card.id + "/glow", card.rect.inset(-2 - 6 * glow, 0),
                       {map.theme.change.faded(0.2F + 0.8F * glow)});
      draw_closed_card(card);
    } else {
      draw_glow(map, card.id, card.rect.inset(1), change);
      draw_open_card(card);
    }
  }
}

}  // namespace llmx
