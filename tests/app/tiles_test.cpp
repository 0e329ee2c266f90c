// Matrices reach the screen as tiles of floats.
#include "app/render/heatmap_tiles.hpp"
#include "tests/support/support.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("tiles");

namespace {

struct KeptTextures : TextureStore {
  TextureId create(Image /*image*/) override { return ++made; }
  TextureId create(Matrix values) override { return floats.emplace(++made, std::move(values)).first->first; }
  void write(TextureId /*texture*/, int /*x*/, int /*y*/, const Image& /*part*/) override {}
  void destroy(TextureId texture) override { floats.erase(texture); }

  std::size_t bytes() const {
    std::size_t total = 0;
    for (const auto& [id, values] : floats) total += sizeof(float) * values.size();
    return total;
  }

  TextureId made = 0;
  std::map<TextureId, Matrix> floats;
};

constexpr Rect kTileScreen{0, 0, 1600, 900};

Mesh paint_frame(HeatmapTiles& tiles, const Heatmap& heatmap, const Rect& rect) {
  Mesh mesh;
  tiles.paint(mesh, heatmap, rect, kTileScreen, ~Pixel{0});
  tiles.end_frame();
  return mesh;
}

}  // namespace

TEST_CASE("a change of gain or scale, or a small move, makes no texture") {
  KeptTextures store;
  HeatmapTiles tiles(store, HeatmapTiles::kAllAtOnce);
  Random random(21);
  Heatmap heatmap{Grid(random_matrix(random, 300, 300)), signed_scale({}, 1)};
  paint_frame(tiles, heatmap, {0, 0, 400, 400});
  const TextureId made = store.made;
  heatmap.gain = 0.3F;
  heatmap.scale.limit = 5;
  const Mesh mesh = paint_frame(tiles, heatmap, {20, 30, 800, 800});
  CHECK(store.made == made);
  CHECK(mesh.batches.back().shading.value_or(Shading()).gain == 0.3F);
}

TEST_CASE("a lone peak is in the tiles at every distance") {
  Random random(22);
  for (int trial = 0; trial < 12; ++trial) {
    KeptTextures store;
    HeatmapTiles tiles(store, HeatmapTiles::kAllAtOnce);
    Matrix values = Matrix::Zero(1 + random.below(2000), 1 + random.below(2000));
    values(random.below(static_cast<int>(values.rows())), random.below(static_cast<int>(values.cols()))) = -7;
    paint_frame(tiles, {Grid(values), signed_scale({}, 1)}, {0, 0, 1.0F + random.below(900), 1.0F + random.below(900)});
    CHECK(std::ranges::count_if(store.floats, [](const auto& tile) { return tile.second.minCoeff() == -7; }) == 1);
  }
}

TEST_CASE("moving over a very large matrix stays within the budget, and a matrix that is gone frees its tiles") {
  KeptTextures store;
  HeatmapTiles tiles(store, HeatmapTiles::kAllAtOnce);
  constexpr float kSide = 40'000;
  const std::size_t on_screen = sizeof(float) * (1600 + 512) * (900 + 512);
  for (int frame = 0; frame < 20; ++frame) {
    const float shift = 1000.0F * frame;
    paint_frame(tiles, {Grid::identity(static_cast<Index>(kSide)), signed_scale({}, 1)},
                {-shift, -shift, kSide, kSide});
    CHECK(store.bytes() <= HeatmapTiles::kMostSpareBytes + on_screen);
  }
  CHECK(store.made > store.floats.size());

  const std::size_t before = store.bytes();
  paint_frame(tiles, {Grid(Matrix::Zero(500, 500)), signed_scale({}, 1)}, kTileScreen);
  tiles.end_frame();
  CHECK(store.bytes() <= before);
}

TEST_CASE("a frame reads only its share of cells, and later frames finish the picture") {
  KeptTextures store;
  HeatmapTiles tiles(store, 200'000);
  const Heatmap heatmap{Grid(Matrix::Ones(2000, 2000)), signed_scale({}, 1)};
  int frames = 0;
  for (bool is_behind = true; is_behind; is_behind = tiles.is_behind()) {
    paint_frame(tiles, heatmap, {0, 0, 800, 800});
    REQUIRE(++frames < 100);
  }
  CHECK(frames > 5);
  CHECK(std::ranges::all_of(store.floats, [](const auto& tile) { return tile.second.minCoeff() == 1; }));
}

TEST_SUITE_END();
