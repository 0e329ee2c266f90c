// The map holds every weight in its true shape, its ribbons follow the model, and its camera can be saved.
#include "app/formats/saved_session.hpp"
#include "app/formats/scene_file.hpp"
#include "app/map/steering.hpp"
#include "app/state/map/map_actions.hpp"
#include "app/state/presenting.hpp"
#include "core/base/json.hpp"
#include "core/sandbox/curriculum.hpp"
#include "tests/app/harness.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("map");

namespace {

constexpr std::array kSmallModels = {"gpt2-tiny",           "families/bert",      "families/distilbert-classifier",
                                     "families/bert-bare",  "families/t5",        "families/t5-gated",
                                     "families/t5-encoder", "families/qwen3",     "families/gemma2",
                                     "families/olmo2",      "families/qwen3-moe", "families/modernbert"};

std::vector<MapMatrix> matrices_of(const MapLayout& layout) {
  std::vector<MapMatrix> all;
  for (const StackLayout& stack : layout.stacks) std::ranges::copy(stack.matrices, std::back_inserter(all));
  for (const LayerLayout& layer : layout.layers) std::ranges::copy(layer.matrices, std::back_inserter(all));
  return all;
}

struct OnMap : Harness {
  OnMap() { perform(map_actions::open); }

  void use(const std::string& name) {
    perform([&](AppState& edited) {
      actions::set_text(edited, "the dog ran", TextOrigin::user);
      edited.work.opening = fixture(name).string();
    });
    REQUIRE_MESSAGE(run().model->name.ends_with(name), name);
    perform(map_actions::open);
  }
  void look_at(const Camera& camera) {
    perform([&](AppState& edited) { map_actions::fly_to(edited, camera, 0); });
  }
  MapWorld world() const { return {state().scene, run()}; }

  std::optional<Element> element(const std::string& id) {
    const Drawing drawing = draw(screen);
    const auto found = std::ranges::find(drawing.elements, id, &Element::id);
    return found == drawing.elements.end() ? std::nullopt : std::optional(*found);
  }
  float ribbon_width(int layer, int head) {
    const auto ribbon = element(fmt::format("map/ribbon{}/head{}", layer, head));
    return ribbon ? std::get<Path>(ribbon->shape).width : 0;
  }

  Offscreen screen{1920, 1080, 1};
};

}  // namespace

TEST_CASE_FIXTURE(OnMap, "every weight of every family is on the map once, and no matrix covers another") {
  for (const std::string name : kSmallModels) {
    CAPTURE(name);
    use(name);
    const Config& config = run().config();
    const std::vector<MapMatrix> all = matrices_of(world().own);
    double cells = 0;
    for (std::size_t i = 0; i < all.size(); ++i) {
      const bool is_drawn_twice = config.tied_embeddings && all[i].is(Tensor::unembedding);
      if (all[i].kind == MapMatrix::Kind::weight && !is_drawn_twice) cells += std::round(all[i].rect.w * all[i].rect.h);
      const auto covers = [&](const MapMatrix& other) {
        return !other.rect.inset(0.01F).intersect(all[i].rect).empty();
      };
      CHECK(std::ranges::none_of(std::span(all).first(i), covers));
    }
    CHECK(cells == count_parameters(config));
  }
}

TEST_CASE_FIXTURE(OnMap, "wherever the camera is, all matrices in view have square cells of one size") {
  for (const std::string name : kSmallModels) {
    use(name);
    int seen = 0;
    for (const MapPart part :
         {MapPart::input, MapPart::attention, MapPart::head, MapPart::mixing, MapPart::feed_forward, MapPart::output}) {
      look_at({.part = part, .head = run().config().head(run().config().depth() - 1, 1)});
      std::optional<float> side;
      for (const Element& matrix : draw(screen).elements) {
        const auto* heatmap = std::get_if<Heatmap>(&matrix.shape);
        if (heatmap == nullptr) continue;
        CAPTURE(matrix.id);
        const float own = matrix.rect.w / heatmap->grid.cols();
        CHECK(matrix.rect.h / heatmap->grid.rows() == doctest::Approx(own).epsilon(1e-3));
        if (matrix.id.find("/enlarged") != std::string::npos) continue;
        CHECK(own == doctest::Approx(side.value_or(own)).epsilon(1e-3));
        side = own;
        ++seen;
      }
    }
    CHECK_MESSAGE(seen > 20, name);
  }
}

TEST_CASE_FIXTURE(OnMap, "the shapes that stand beside a model are those of the real ones") {
  CHECK(run().config().vocabulary == sandbox::sizes_of({}).vocabulary);
  CHECK(count_parameters(gpt2_sizes()) == 124'439'808);  // as transformers counts them
}

TEST_CASE_FIXTURE(OnMap, "the heads' writes add up to the attention output, less its bias") {
  use("families/qwen3");  // which has no bias
  perform([](AppState& edited) { actions::set_gain(edited, {0, 1}, 0.3F); });
  for (int layer = 0; layer < run().config().depth(); ++layer) {
    const LayerFlow& flow = *run().flow.at(layer);
    Matrix sum = Matrix::Zero(1, run().config().d_model);
    for (int head = 0; head < run().config().heads; ++head)
      sum += run().interventions.gain({layer, head}) * flow.heads.row(head);
    CHECK(largest_difference(sum, (*run().trace.layers[layer])[Hook::attn_out].row(flow.row)) < 1e-4F);
  }
}

TEST_CASE_FIXTURE(OnMap, "a ribbon is as wide as what its head writes, and thins with its gain") {
  look_at({.part = MapPart::attention});
  const Eigen::VectorXf lengths = run().flow.at(0)->heads.rowwise().norm();
  Index loudest = 0;
  const float longest = lengths.maxCoeff(&loudest);
  const HeadId head{0, static_cast<int>(loudest)};
  const float widest = ribbon_width(0, head.index);
  REQUIRE(widest > 10);
  for (int other = 0; other < run().config().heads; ++other)
    CHECK(ribbon_width(0, other) == doctest::Approx(std::max(1.0F, widest * lengths[other] / longest)).epsilon(1e-3));

  perform([&](AppState& edited) { actions::set_gain(edited, head, 0.5F); });
  CHECK(ribbon_width(0, head.index) == doctest::Approx(widest / 2).epsilon(1e-3));
}

TEST_CASE_FIXTURE(OnMap, "damping a head lights what comes after it, and nothing before") {
  use("gpt2-tiny");
  CHECK(std::ranges::none_of(draw(screen).elements, [](const Element& any) { return any.id.ends_with("/glow"); }));
  perform([](AppState& edited) { actions::set_gain(edited, {1, 0}, 0); });
  CHECK(element("map/attn_out@1/glow"));
  CHECK(element("map/mlp_out@1/glow"));
  CHECK_FALSE(element("map/q@1/glow"));
  CHECK_FALSE(element("map/mlp_out@0/glow"));
}

TEST_CASE_FIXTURE(OnMap, "any frame can be held as a camera, and a flight runs from one to the other") {
  use("families/t5");
  const MapWorld map = world();
  Random random(31);
  const auto any_frame = [&] {
    const Rect& all = map.own.bounds;
    return map.within_limits({all.x + random.unit() * all.w, all.y + random.unit() * all.h,
                              kNearestSpan * std::pow(all.w / kNearestSpan, random.unit())});
  };
  const auto is_near = [](const MapFrame& a, const MapFrame& b) {
    return std::max({std::abs(a.x - b.x), std::abs(a.y - b.y), std::abs(a.span - b.span)}) < 1e-3 * a.span;
  };
  for (int trial = 0; trial < 300; ++trial) {
    const MapFrame from = any_frame();
    const MapFrame to = any_frame();
    CHECK(is_near(map.frame_of(map.camera_at(from)), from));
    CHECK(is_near(between(from, to, 0), from));
    CHECK(is_near(between(from, to, 1), to));
    CHECK(between(from, to, random.unit()).span >= 0.999 * std::min(from.span, to.span));
  }
}

TEST_CASE_FIXTURE(OnMap, "clicks lead from the whole model to a weight's own digits") {
  const auto follow = [&](const std::string& id) {
    perform(click(draw(screen), id));
    session.advance(10);
    session.settle();
  };
  follow("map/w_o@0");
  follow("map/w_o@0");
  const auto& weights = run().model->transformer;
  const Grid grid(weights, weights->weights.blocks[0].attention.output.weight);
  const Drawing drawing = draw(screen);
  const auto band =
      std::ranges::find_if(drawing.elements, [](const Element& any) { return any.id == "map/w_o@0/head2"; });
  REQUIRE(band != drawing.elements.end());
  const float side = band->rect.w / grid.cols();
  int digits = 0;
  for (const Element& text : drawing.elements) {
    if (!text.id.starts_with(band->id + "/digits")) continue;
    const auto row = static_cast<Index>((text.rect.mid_y() - band->rect.y) / side) + run().config().head_offset(2);
    const auto col = static_cast<Index>((text.rect.mid_x() - band->rect.x) / side);
    CHECK(std::get<Text>(text.shape).text == number(grid.at(row, col), 3));
    ++digits;
  }
  CHECK(digits > 20);
}

TEST_CASE_FIXTURE(OnMap, "a scene, a cue and the saved place keep the camera") {
  const MapView view{.camera = {MapPart::matrix, {0, 0}, Tensor::w_in, 0.25, 0.75, 3.5}, .shows_other = true};
  perform([&](AppState& edited) { edited.scene.screen = view; });

  write_scene(folder / "map.json", state().scene, nullptr, lesson());
  CHECK(read_json_file(folder / "map.json")["format_version"] == 3);
  SceneFile file = read_scene_file((folder / "map.json").string(), lesson());
  CHECK(file.deck.slides.at(0).scene.screen == Screen(view));

  SavedSession(folder / "state.json").keep(state());
  AppState later = first_state();
  SavedSession(folder / "state.json").restore(later, true);
  CHECK(later.scene.screen == Screen(view));

  file.deck.slides[0].scene.screen = Place::steps;
  file.deck.slides[0].script = {{.map = view}};
  write_deck(folder / "deck.json", file.deck, {});
  CHECK(read_json_file(folder / "deck.json")["format_version"] == 3);
  perform([&](AppState& edited) { adopt(edited, read_scene_file((folder / "deck.json").string(), lesson()), 0, 1); });
  CHECK(state().scene.screen == Screen(view));
}

TEST_CASE_FIXTURE(OnMap, "a camera in a file is checked, and one that points at no such layer still draws") {
  const auto read = [&](const std::string& map) {
    write_atomically(
        folder / "scene.json",
        fmt::format(R"({{"format": "llm-explorer-scene", "format_version": 2, "scene": {{"text": "the", "map": {}}}}})",
                    map));
    return read_scene_file((folder / "scene.json").string(), lesson());
  };
  CHECK_REFUSED(read(R"({"at": "heads"})"), "whole, both, input");
  CHECK_REFUSED(read(R"({"at": "dots"})"), "whole, both, input");
  CHECK_REFUSED(read(R"({"zoom": 0})"), "zoom");
  CHECK_REFUSED(read(R"({"time": 2})"), "time");
  perform([&](AppState& edited) { adopt(edited, read(R"({"at": "head", "head": "9.99", "x": -1e6, "zoom": 1e7})")); });
  CHECK(std::isfinite(world().frame_of(state().scene.map_view().camera).x));
  CHECK(element("map/heading"));
}

TEST_SUITE_END();
