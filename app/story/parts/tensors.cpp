#include "app/story/parts/tensors.hpp"

namespace llmx {
namespace {

constexpr const char* kModelWidth = "~d~_{model}";
constexpr const char* kHeadWidth = "~d~_{k}";
constexpr const char* kConcatWidth = "~h~·~d~_{k}";

class Viewer {
 public:
  Viewer(const std::shared_ptr<const Run>& run, const TensorRef& ref, const Theme& theme)
      : owner_(run), run_(*run), config_(run->config()), ref_(ref), theme_(theme) {}

  TensorView view() const {
    switch (ref_.tensor) {
      case Tensor::w_q:
        return by_head(weight("w_q", "~W~^{Q}", attention().query.weight, kModelWidth, kConcatWidth), theme_.query);
      case Tensor::w_k:
        return by_head(weight("w_k", "~W~^{K}", attention().key.weight, kModelWidth, kConcatWidth), theme_.key);
      case Tensor::w_v:
        return by_head(weight("w_v", "~W~^{V}", attention().value.weight, kModelWidth, kConcatWidth), theme_.value);
      case Tensor::pattern: return pattern();
      case Tensor::z: return by_head(activation("z", "Concat", Hook::z, kConcatWidth), {});
      case Tensor::w_o: return output_weight();
      case Tensor::contribution: return contribution();
      case Tensor::attn_out: return output();
      case Tensor::attn_out_change: break;
    }
    TensorView change = output();
    change.title = "Change";
    change.grid = Grid(owner_, run_.output_change);
    return change;
  }

 private:
  const AttentionWeights& attention() const { return run_.model->transformer->weights.blocks[ref_.layer].attention; }

  TensorView make(const char* name, std::string title, Axis rows, Axis cols, Grid grid, float limit) const {
    const std::string id = ref_.head == kAllHeads ? name : fmt::format("{}{}", name, ref_.head);
    return {id,
            ref_,
            std::move(title),
            name,
            std::move(rows),
            std::move(cols),
            std::move(grid),
            signed_scale(theme_, limit)};
  }

  TensorView activation(const char* name, const char* title, Hook hook, const char* cols) const {
    const auto& kept = run_.trace.layers[ref_.layer];
    const auto& plain = run_.plain_trace.layers[ref_.layer];
    // The first token has nothing to look at, and its row is often far larger than the rest.
    const Grid usual(plain, (*plain)[hook]);
    const Index skipped = usual.rows() > 1 ? 1 : 0;
    return make(name, title, {"token", true}, {cols}, Grid(kept, (*kept)[hook]),
                usual.part({skipped, 0, usual.rows() - skipped, usual.cols()}).typical_limit());
  }

  TensorView weight(const char* name, const char* title, const PackedMatrix& values, const char* rows,
                    const char* cols) const {
    const Grid grid(run_.model->transformer, values);
    return make(name, title, {rows}, {cols}, grid, grid.typical_limit());
  }

  TensorView output() const { return activation("attn_out", "Output", Hook::attn_out, kModelWidth); }

  TensorView by_head(TensorView whole, const Color& color) const {
    whole.id = whole.term;
    whole.color = color;
    return ref_.head == kAllHeads ? whole : head_part(std::move(whole), run_, ref_.head, theme_);
  }

  TensorView pattern() const {
    const auto& kept = run_.trace.layers[ref_.layer];
    TensorView view = make("pattern", fmt::format("Attention of head {}", ref_.head), {"query", true}, {"key", true},
                           Grid(kept, kept->patterns[ref_.head]), 1);
    view.scale = attention_scale(theme_, ref_.head);
    view.causal = config_.causal;
    view.color = theme_.head(ref_.head);
    return view;
  }

  TensorView output_weight() const {
    TensorView view = config_.output_projection && !run_.interventions.skip_output_projection
                          ? weight("w_o", "~W~^{O}", attention().output.weight, kConcatWidth, kModelWidth)
                          : make("w_o", "Identity", {kConcatWidth}, {kModelWidth}, Grid::identity(config_.d_model), 1);
    return by_head(std::move(view), {});
  }

  /// With no head: the heads that are not shown singly.
  TensorView contribution() const {
    const bool single = ref_.head != kAllHeads;
    const Matrix& values = single ? run_.mixing.contributions.at(ref_.head) : run_.mixing.other_contributions;
    TensorView view =
        make("contribution", single ? fmt::format("Contribution of head {}", ref_.head) : "The other heads",
             {"token", true}, {kModelWidth}, Grid(owner_, values), output().scale.limit);
    if (single) view.color = theme_.head(ref_.head);
    return view;
  }

  const std::shared_ptr<const Run>& owner_;
  const Run& run_;
  const Config& config_;
  TensorRef ref_;
  const Theme& theme_;
};

}  // namespace

TensorView head_part(TensorView whole, const Run& run, int head, const Theme& theme) {
  const Config& config = run.config();
  TensorView part = std::move(whole);
  TensorRef ref = part.ref.value_or(TensorRef());
  ref.head = head;
  part.ref = ref;
  part.id += std::to_string(head);
  if (part.color.a == 0) part.color = theme.head(head);
  if (ref.tensor == Tensor::w_o) {
    part.grid = part.grid.part({config.head_offset(head), 0, config.d_k, config.d_model});
    part.title = fmt::format("Band {} of {}", head, part.title);
    part.rows.name = kHeadWidth;
    part.gain = run.interventions.gain({ref.layer, head});
  } else {
    part.grid = part.grid.part({0, config.head_offset(head), part.grid.rows(), config.d_k});
    part.title = fmt::format("{}_{{{}}}", ref.tensor == Tensor::z ? "head" : part.title, head);
    part.cols.name = kHeadWidth;
  }
  return part;
}

bool is_available(const Run& run, const TensorRef& ref) {
  if (ref.layer >= run.config().layers || ref.head >= run.config().heads || !run.trace.layers[ref.layer]) return false;
  if (ref.tensor == Tensor::contribution) {
    return ref.layer == run.layer && (ref.head == kAllHeads ? run.mixing.other_contributions.size() > 0
                                                            : run.mixing.contributions.contains(ref.head));
  }
  return ref.tensor != Tensor::attn_out_change || ref.layer == run.layer;
}

TensorView view_of(const std::shared_ptr<const Run>& run, const TensorRef& ref, const Theme& theme) {
  return Viewer(run, ref, theme).view();
}

}  // namespace llmx
