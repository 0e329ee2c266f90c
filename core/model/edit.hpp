#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <string>

#include "core/model/config.hpp"
#include "core/model/hook.hpp"

namespace llmx {

/// An activation of one layer, or one head's, neuron's or expert's columns of it.
struct Site {
  HeadId layer = {};  // as its first head
  Hook hook = Hook::z;
  std::optional<int> unit = {};  // the head, the neuron or the expert
  int direction = 0;             // of that head, for Hook::direction

  static Site of(const HeadId& head, Hook hook = Hook::z) { return {head.sibling(0), hook, head.index}; }
  static Site of_direction(const HeadId& head, int direction) {
    return {head.sibling(0), Hook::direction, head.index, direction};
  }
  /// None unless the site is one head's.
  std::optional<HeadId> head() const;
  /// Such as "9.6", "9.6.q", "9.7.d1", "9.6.scores", "attn.9", "mlp.9", "neuron.9.562", "expert.9.3" or "resid.9".
  std::string name() const;

  struct Columns {
    Index first, count;
  };
  /// A head's keys and values are those that it reads, which its siblings may share. Not for scores and patterns.
  Columns columns(const Config& config) const;
  /// How many heads, neurons or experts its activation has; 0 if it is not split.
  int units_in(const Config& config) const;
  bool exists_in(const Config& config) const;
  /// Throws an Error that says which there are.
  void require(const Config& config) const;

  /// In the order in which they arise.
  auto operator<=>(const Site&) const = default;
};

/// Reads what Site::name() writes.
std::optional<Site> parse_site(std::string_view text);

constexpr float kMaxGain = 2;
constexpr float kMinGain = -kMaxGain;
constexpr float kMaxStrength = 8;  // of what is added

/// What an edit makes of a row x.
enum class EditKind : std::uint8_t {
  blend,  // scale · x + (1 − scale) · values: with no values it scales, and at scale 0 it replaces
  add,    // x + scale · values
  along,  // x + (scale − 1) · (x · a) b, where a is the values' first row and b their last: a gain on one direction
  block   // −∞, for scores. A token that may look nowhere reports nothing.
};
constexpr std::array<std::string_view, 4> kEditKindNames = {"blend", "add", "along", "block"};

/// A change to a site, as data. The pass makes it as it shows the activation, so ablating, patching, steering and
/// watching an edit in the lesson are one mechanism. It never lifts the model's own mask.
struct Edit {
  static constexpr Index kToTheEnd = std::numeric_limits<int>::max();

  Site site;
  float scale = 0;
  std::shared_ptr<const Matrix> values = {};  // [positions from `first` on, or one for all; the columns it changes]
  Index first = 0, count = kToTheEnd;         // of the positions that it changes
  std::optional<Index> sequence = {};         // of a batch; all, if none
  EditKind kind = EditKind::blend;
  Index first_key = 0, key_count = kToTheEnd;  // in scores or a pattern, of the tokens that those look at

  /// Keeps one token from attending to another, in one head.
  static Edit cut(const HeadId& head, Index query, Index key) {
    return {.site = Site::of(head, Hook::scores),
            .first = query,
            .count = 1,
            .kind = EditKind::block,
            .first_key = key,
            .key_count = 1};
  }

  /// The position after the last that it changes.
  Index end() const {
    return first + (values && values->rows() != 1 && kind != EditKind::along ? std::min(count, values->rows()) : count);
  }
  /// The cells that it changes, in one sequence's rows of an activation. Those have the positions from `before` on.
  Cells cells_in(const Config& config, Index before, Index rows, Index cols) const;
  /// Changes those cells, which have the positions from `position` on.
  void apply(Eigen::Block<Matrix> cells, Index position) const;
  /// Turns the gradient at the changed cells into that at the cells as they were.
  void apply_to_gradient(Eigen::Block<Matrix> cells) const;

  /// Whether it is a plain factor, which means the same for any text.
  bool is_gain() const { return *this == Edit{.site = site, .scale = scale}; }
  bool is_direction_gain() const { return site.hook == Hook::direction && is_gain(); }
  /// Whether it adds one row at every position.
  bool is_steering() const {
    return values && values->rows() == 1 &&
           *this == Edit{.site = site, .scale = scale, .values = values, .kind = EditKind::add};
  }
  bool suits_any_text() const { return is_gain() || is_steering(); }
  /// To either side of 0.
  float largest_scale() const { return kind == EditKind::add ? kMaxStrength : kMaxGain; }
  /// Whether the model has its site, and its kind and values suit that.
  bool fits(const Config& config) const;
  bool operator==(const Edit& other) const;
};

}  // namespace llmx
