#pragma once

#include "app/views/parts/large_picture.hpp"

/// What the moving pictures of the guided path and of the worked model share.
namespace llmx {

/// A board is always this high. It is wide, or else slim enough for a phone.
constexpr float kBoardHeight = 400, kWideBoard = 620, kSlimBoard = 344;

void draw_on_board(Stage& stage, DrawPicture picture, float t);

template <DrawPicture picture>
void on_board(Stage& stage, float t) {
  draw_on_board(stage, picture, t);
}

inline bool is_slim(const Stage& stage) { return stage.area.w < kWideBoard; }
/// Whether weights that are all 0 fold away. Whoever explores at a desk gets them all, to edit.
inline bool folds_weights(const Stage& stage) { return stage.scene.stop() || stage.is_lean() || is_slim(stage); }

/// A word in its box, which keeps its id from picture to picture. `ring` marks it.
void draw_word(Stage& stage, const std::string& id, const Rect& chip, const std::string& word, float size,
               const Color& ring = {});
/// Around the tokens that the heads look at most, in their colours.
void ring_keys(Stage& stage, const std::vector<Rect>& chips, std::initializer_list<int> heads);

/// The text in lines of chips, from the top of `area`, and a blank for the next word. Where it is too long its start
/// is left out. Gives the place of each token, and last the blank's.
std::vector<Rect> draw_sentence(Stage& stage, const Rect& area, float size, bool shows_blank = true);

/// Any words as chips, from the top of `area`, in type as large as fits. Those at the start that find no room get empty
/// places.
struct WordRows {
  WordRows(Canvas& canvas, std::vector<std::string> markup, const Rect& area, float largest);
  /// Word `at`, in its own place or on its way there from another.
  void draw(Stage& stage, const std::string& id, std::size_t at, const Color& ring = {},
            const std::optional<Rect>& from = {}, float t = 1) const;

  std::vector<std::string> words;
  float size;
  std::vector<Rect> chips;
};

/// A row of numbers, or a matrix, as colours.
void draw_colours(Stage& stage, const std::string& id, const Rect& rect, const Matrix& values, float limit);

/// The text down the left side, so that each word has its rows of numbers beside it. On the path, a word can be dragged
/// to another place.
struct WordColumn {
  explicit WordColumn(Stage& stage);

  static constexpr float kTop = 96;
  float pitch;
  std::vector<Rect> chips;

  float right() const { return chips[0].right(); }
  float bottom() const { return kTop + pitch * chips.size(); }
  float middle(Index row) const { return chips[row].mid_y(); }
  Rect row(Index at, float from, float to) const { return {from, kTop + pitch * at, to - from, pitch}; }
};

/// A few words or a number, on their way over the picture.
void draw_pill(Stage& stage, const std::string& id, Vec2 centre, const std::string& text, const Color& fill,
               float size = kBodyText);
/// 1 between the start and the end of a journey, at both of which it is unseen.
inline float while_underway(float t) { return std::min(ramp(t, 0, 0.06F), ramp(t, 1, 0.9F)); }

/// A soft way from one point to another, which leaves and arrives upright or, if `sideways`, level.
struct Bend {
  Vec2 from, to;
  bool sideways = false;

  Vec2 at(float share) const;
  void draw(Canvas& canvas, const std::string& id, const Color& color, float width, float grown = 1) const;
};

/// An arch from the top of one chip to the top of another.
struct Bow {
  Rect from, to;
  float height;

  Vec2 at(float share) const;
  void draw(Canvas& canvas, const std::string& id, const Color& color, float width, float grown = 1) const;
};

/// In order. The plain run's favourite is among them, however far it has fallen.
std::vector<TokenId> likeliest_words(const Run& run, std::size_t count);
/// Those, a row each. The bars start from nothing as `grown` does.
void draw_chances(Stage& stage, const Rect& area, float grown);

}  // namespace llmx
