#pragma once

#include "app/views/parts/dials.hpp"

/// Position by turning, for the course and for step 3.
namespace llmx {

/// One pair of columns of a query and of a key, as arrows, before RoPE turns them.
struct Turning {
  Vec2 query, key;
  float speed;  // radians for each place
  float query_place, key_place;

  Vec2 turned_query() const;
  Vec2 turned_key() const;
  float dot() const;
};

/// With `t`, they have made that share of their turns.
void draw_turned_arrows(Stage& stage, const std::string& id, const Rect& area, Turning turning, float t,
                        bool shows_key = true);

/// Where the learner has put the two words.
struct Places {
  Places(float query_place, float key_place, float last)
      : query{"query", 0, last, 1, query_place}, key{"key", 0, last, 1, key_place} {}

  /// The first `count` of three sliders: the query's place, the key's, and one that moves both.
  void draw(Stage& stage, const std::string& query_word, const std::string& key_word, const std::array<Rect, 3>& rooms,
            int count) const;

  Dial query, key;
};

/// The arrows at the left, and under or beside them their sliders and figures.
struct TurningLayout {
  explicit TurningLayout(const Stage& stage);

  Rect arrows, figures;
  std::array<Rect, 3> sliders;
  Rect spare;  // for one more slider
};
void draw_turning_figures(Stage& stage, Rect area, const Turning& turning, bool shows_dot);

/// The followed token's query in the chosen head, and the key that it looks at most.
void turning_of_run(Stage& stage, float t);

}  // namespace llmx
