#include "app/export/export.hpp"

#include <fmt/format.h>
#include "app/export/film_encoder.hpp"
#include "app/state/map/map_actions.hpp"
#include "app/state/presenting.hpp"

namespace llmx {
namespace {

/// A GIF counts time in hundredths of a second, and browsers slow down any frame that is shorter than two.
constexpr int kFastestGif = 50;

/// Draws frames at even times, the first at the start and the last at the end.
struct EvenFrames {
  FigureRenderer& renderer;
  std::function<void(AppState&, float)> seek;  // 0 to 1
  int frames_per_second;

  void encode(int frames, const std::vector<std::string>& encoding, const fs::path& target,
              const ProgressListener& on_progress) const {
    FilmEncoder encoder(renderer.host(), renderer.size(), frames_per_second, encoding, target, renderer.stop());
    for (int frame = 0; frame < frames; ++frame) {
      renderer.change([&](AppState& state) { seek(state, frame / (frames - 1.0F)); });
      encoder.add(renderer.screen().render(renderer.draw(), renderer.theme().panel));
      if (on_progress) on_progress({"Filming", frame + 1.0, 1.0 * frames});
    }
    encoder.finish();
  }
};

}  // namespace

void export_film(FigureRenderer& renderer, const ExportRequest& request, const ProgressListener& on_progress) {
  const bool is_gif = extension_of(request.path) == "gif";
  const Moment moment = renderer.context().scene.moment;
  const Lesson& lesson = renderer.context().lesson();
  const bool is_one_beat = request.one_beat || renderer.context().state.scene.shows_slide() ||
                           lesson.is_side_beat(moment) || renderer.context().scene.stop();
  const int beats = is_one_beat ? 1 : lesson.beat_count(moment.step);
  const auto seek = [&](AppState& state, float time) {
    if (state.scene.shows_slide()) return;  // nothing moves on it
    state.settings.reduced_motion = false;
    if (state.scene.stop()) {
      state.guide.time = time;
    } else if (state.scene.shows_map()) {
      map_actions::seek(state, time);
    } else if (state.scene.compare()) {
      state.scene.compare()->time = time;
    } else {
      time = std::max(0.001F / beats, time);
      actions::seek(state, is_one_beat ? lesson.within(moment, time) : lesson.at(moment.step, time));
    }
  };
  int rate = request.frames_per_second.value_or(is_gif ? 12 : 30);
  if (is_gif && rate > kFastestGif) {
    rate = kFastestGif;
    request.on_note(fmt::format("The GIF has {} frames a second, since browsers slow down a faster one.", rate));
  }
  const EvenFrames encoder{renderer, seek, rate};
  float seconds = beats * lesson.chapter(moment.step).seconds_per_beat;
  if (renderer.context().scene.compare()) seconds = kSecondsThroughTraining;
  if (renderer.context().scene.stop()) seconds = kSecondsPerStop;
  if (renderer.context().scene.shows_map()) seconds = kSecondsThroughMap;
  const int frames = static_cast<int>(std::lround(seconds * encoder.frames_per_second));

  AtomicFile film(request.path);
  if (is_gif) {
    // The colours come from a few frames beforehand, since ffmpeg would otherwise hold the whole film in memory.
    const AtomicFile colors(request.path.string() + ".colors");
    encoder.encode(4 * beats + 1, {"-vf", "palettegen", "-update", "1", "-c:v", "png", "-f", "image2"},
                   colors.partial_path(), {});
    encoder.encode(frames,
                   {"-f", "png_pipe", "-i", "file:" + colors.partial_path().string(), "-lavfi",
                    "paletteuse=dither=none:diff_mode=rectangle", "-f", "gif"},
                   film.partial_path(), on_progress);
  } else {
    encoder.encode(frames, mp4_encoding(), film.partial_path(), on_progress);
  }
  film.commit();
}

}  // namespace llmx
