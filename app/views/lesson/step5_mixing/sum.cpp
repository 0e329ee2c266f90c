#include "app/views/lesson/pictures.hpp"
#include "app/views/parts/chain.hpp"
#include "app/views/parts/heads.hpp"
#include "app/views/parts/projection.hpp"

// Step 5, beat 4: W^O falls apart into bands, and each head's contribution adds to the output.
namespace llmx::step5 {
namespace {

struct Term {
  std::vector<int> heads;
  bool single;
};

std::vector<Term> terms_of(const Run& run) {
  std::vector<Term> terms;
  Term others{{}, false};
  for (int head = 0; head < run.config().heads; ++head) {
    if (run.mixing.contributions.contains(head)) {
      terms.push_back({{head}, true});
    } else {
      others.heads.push_back(head);
    }
  }
  if (!others.heads.empty()) terms.push_back(others);
  return terms;
}

void draw_term_bands(Stage& stage, const Term& term, const TensorView& whole, const Rect& rect) {
  for (std::size_t i = 0; i < term.heads.size(); ++i) {
    const TensorView view = head_part(stage, whole, stage.run(), term.heads[i], stage.theme);
    Rect band = rect.row(i, term.heads.size());
    stage.canvas.box(view.id + "/strip", band.take_left(kBandStrip - 2, 2),
                     {stage.theme.wash(view.color, 0.3F + 0.7F * std::min(1.0F, std::abs(view.gain)))});
    draw_cells(stage, view, band, {.figure = "bands", .framed = term.single});
  }
}

/// Each at the end of the ribbon from its heatmap.
void draw_term_reports(Stage& stage, const Term& term, const HeadsLayout& heads, const Rect& rect) {
  const TensorView whole = stage.view(Tensor::z);
  for (std::size_t i = 0; i < term.heads.size(); ++i) {
    const int head = term.heads[i];
    const Rect cells = rect.column(i, term.heads.size());
    if (const auto& outlet = heads.outlets[head]) {
      const float opacity = 0.1F + 0.18F * std::min(1.5F, std::abs(stage.run().gain(head)));
      stage.canvas.ribbon(fmt::format("ribbon{}", head), *outlet, cells, stage.theme.head(head).faded(opacity));
    }
    draw_cells(stage, head_part(stage, whole, stage.run(), head, stage.theme), cells,
               {.figure = "reports", .framed = term.single, .marks_token = false});
  }
}

void draw_term_size(Stage& stage, const Term& term, const std::string& id, Rect row) {
  const Run& run = stage.run();
  if (!term.single) {
    stage.canvas.label(id + "/others", row, stage.say("step5.other_heads", {{"count", term.heads.size()}}),
                       stage.note(Align::centre));
    return;
  }
  const int head = term.heads.front();
  const float largest = std::max(1e-9F, std::ranges::max(run.mixing.sizes) * 1.25F);
  const float size = run.mixing.sizes[head];
  const std::string label =
      stage.say("step5.head_size", {{"name", head}, {"size", Markup(short_number(size * std::abs(run.gain(head))))}});
  stage.canvas.label(id + "/size", row.take_left(76), label, {kSmallText, stage.theme.head_ink(head)});
  draw_bar(stage.canvas, id + "/loudness", row.at_most(INFINITY, 8), size * std::abs(run.gain(head)) / largest,
           run.gain(head) != 1 ? std::optional(size / largest) : std::nullopt, stage.theme.head(head));
}

}  // namespace

void sum(Stage& stage, float t) {
  Canvas& canvas = stage.canvas;
  const Run& run = stage.run();

  constexpr float kSignRoom = 20;
  constexpr float kLastSignRoom = 50 + kAxisRoom;
  constexpr float kProductRoom = 24;
  constexpr float kTallestReport = 34;
  constexpr float kLeastRow = 48;  // for the captions beside it
  constexpr float kLeastHeight = 18 + kTallestReport + 16 + 2 * kLeastRow + kProductRoom;
  const float bottom = stage.area.bottom() - kCaptionRoom - (stage.area.w < 760 ? 10.0F : 0.0F);
  const float heads_height = std::min(0.45F * stage.area.h, bottom - stage.area.y - kLeastHeight);
  const HeadsLayout heads = draw_heads(stage, Rect(stage.area).take_top(heads_height), {.compact = true});
  Rect area = Rect::between(stage.area.x, heads.area.bottom() + 18, stage.area.right(), bottom);
  const Rect margin = area.take_left(110, 6);
  const std::vector<Term> terms = terms_of(run);
  const float width =
      std::min(260.0F, (area.w - kLastSignRoom - kSignRoom * (terms.size() - 1.0F)) / (terms.size() + 1));
  const auto band_rows = [&](const Term& term) { return std::ssize(term.heads) * run.config().d_k; };
  const auto band_height = [&](const ShapeScale& at) {
    return std::max(kLeastRow, at.length(band_rows(terms.back())));
  };
  const auto report_height = [&](const ShapeScale& at) { return std::min(at.length(run.length()), kTallestReport); };
  const auto row_height = [&](const ShapeScale& at) { return std::max(kLeastRow, at.length(run.length())); };
  const ShapeScale scale = ShapeScale::largest(run, [&](const ShapeScale& trial) {
    return trial.length(run.config().d_model) <= width &&
           band_height(trial) + kProductRoom + row_height(trial) <=
               std::max(area.h - kTallestReport - 16, 2 * kLeastRow + kProductRoom);
  });
  const Rect report_row = area.take_top(kTallestReport, 16);
  const Rect band_row = area.take_top(band_height(scale), kProductRoom);
  area.h = row_height(scale);
  const TensorView weights = stage.view(Tensor::w_o);
  const TensorView output = stage.view(mixed_output(stage.config()));
  const Rect last_slot{area.x + terms.size() * (width + kSignRoom) - kSignRoom + kLastSignRoom, area.y, width, area.h};
  const Rect total = centred(scale.size(output.grid), last_slot);

  std::vector<std::pair<TensorView, Rect>> drawn;
  for (const Term& term : terms) {
    const int head = term.single ? term.heads.front() : kAllHeads;
    const Rect slot = area.take_left(width, kSignRoom);
    const Rect place = centred(scale.size(output.grid), slot);
    const float height = scale.length(band_rows(term));
    const Rect band{place.x - kBandStrip, band_row.bottom() - height, place.w + kBandStrip, height};
    const TensorView view = stage.view(Tensor::contribution, head);
    const float report_width =
        std::min(place.w, report_height(scale) * scale.length(band_rows(term)) / scale.length(run.length()));
    draw_term_reports(stage, term, heads,
                      Rect::around({place.mid_x(), report_row.mid_y()}, report_width, report_height(scale)));
    canvas.text(view.id + "/times", {place.mid_x(), report_row.bottom() + 8}, "×",
                {kBodyText, stage.theme.muted, Align::centre});
    draw_term_bands(stage, term, weights, band);
    const std::string product = term.single ? stage.say("step5.gain", {{"gain", number(run.gain(head))}}) : "↓";
    canvas.best_fit(view.id + "/product", {place.mid_x(), band.bottom() + 11},
                    {product, fmt::format("× {:.2f} ↓", term.single ? run.gain(head) : 1)},
                    stage.note(Align::centre, width + 12));
    draw_cells(stage, view, place, {.figure = "contributions", .from = Link{fmt::format("z{}", term.heads.front())}});
    draw_term_size(stage, term, view.id, {slot.x, place.bottom() + 5, slot.w, 16});
    if (&term != &terms.back())
      draw_operator(stage, view.id + "/plus", {slot.right() + kSignRoom / 2, place.mid_y()}, "+");
    drawn.emplace_back(view, place);
  }
  draw_row_captions(stage, "reports", stage.view(Tensor::z, 0), stage.say("step5.reports"),
                    {margin.x, report_row.y - 4, margin.w, report_row.h});
  draw_row_captions(stage, "bands", stage.view(Tensor::w_o, 0), stage.say("step5.bands_w_o"),
                    {margin.x, band_row.y, margin.w, band_row.h});
  draw_row_captions(stage, "contributions", output, stage.say("step5.contributions"),
                    {margin.x, area.y, margin.w, area.h});
  draw_legend(stage, "bands/legend", weights.scale, {last_slot.x - kLastSignRoom + 12, band_row.mid_y()}, Align::left,
              140);
  canvas.text("bias", {last_slot.x - kLastSignRoom + 5, total.mid_y()},
              stage.layer_config().output_bias ? "+ ~b~ =" : "=", {kLargeText, stage.theme.muted});
  draw_figure(stage, output, total, {width + 8});
  draw_share_strip(stage, "shares", run.mixing, total);

  // A copy of each contribution slides onto the output, one after another.
  for (std::size_t i = 0; i < drawn.size(); ++i) {
    draw_sliding_copy(stage, drawn[i].first, drawn[i].second, total, ramp(t * drawn.size(), i, i + 1.0F),
                      "contributions");
  }
  // Rounded up to a power of ten.
  const int power = static_cast<int>(std::ceil(std::log10(std::max(1e-9F, run.mixing.sum_error))));
  stage.set_caption({{"error", fmt::format("{:.{}f}", std::pow(10.0, power), std::max(0, -power))}});
}

}  // namespace llmx::step5
