#include "app/export/film.hpp"

#include <fmt/format.h>
#include "app/state/map/map_actions.hpp"

namespace llmx {
namespace {

/// Draws frames at even times, the first at the start and the last at the end, and hands them to ffmpeg.
struct FilmEncoder {
  FigureRenderer& renderer;
  std::function<void(AppState&, float)> seek;  // 0 to 1
  int frames_per_second;

  void encode(int frames, const std::vector<std::string>& encoding, const fs::path& target,
              const ProgressListener& on_progress) const {
    const auto [width, height] = renderer.size();
    std::vector<std::string> arguments = {"-xerror",  // or a failed last write would go unreported
                                          "-v",
                                          "error",
                                          "-y",
                                          "-f",
                                          "rawvideo",
                                          "-pix_fmt",
                                          "rgba",
                                          "-s",
                                          fmt::format("{}x{}", width, height),
                                          "-r",
                                          std::to_string(frames_per_second),
                                          "-i",
                                          "pipe:0"};
    arguments.insert(arguments.end(), encoding.begin(), encoding.end());
    arguments.push_back("file:" + target.string());
    const std::unique_ptr<VideoEncoder> ffmpeg = renderer.host().start_video_encoder(arguments);
    bool took_all = true;
    for (int frame = 0; frame < frames && took_all; ++frame) {
      renderer.change([&](AppState& state) { seek(state, frame / (frames - 1.0F)); });
      const Image image = renderer.screen().render(renderer.draw(), renderer.theme().panel);
      took_all = ffmpeg->send(std::as_bytes(std::span(image.pixels)));
      if (on_progress) on_progress({"Filming", frame + 1.0, 1.0 * frames});
    }
    const int status = ffmpeg->finish(renderer.stop());
    throw_if_cancelled(renderer.stop());
    if (status != 0 || !took_all || ffmpeg->errors().find("Error closing file") != std::string::npos)
      throw Error(
          "ffmpeg could not make the film (status {}): {:.400}. Check the free disk space, and how ffmpeg is "
          "installed.",
          status, ffmpeg->errors());
  }
};

}  // namespace

void export_film(FigureRenderer& renderer, const ExportRequest& request, const ProgressListener& on_progress) {
  const bool is_gif = extension_of(request.path) == "gif";
  const Moment moment = renderer.context().scene.moment;
  const Lesson& lesson = renderer.context().lesson();
  const bool is_one_beat = request.one_beat || lesson.is_side_beat(moment) || renderer.context().scene.stop;
  const int beats = is_one_beat ? 1 : lesson.beat_count(moment.step);
  const auto seek = [&](AppState& state, float time) {
    state.settings.reduced_motion = false;
    if (state.scene.stop) {
      state.playback.stop_time = time;
    } else if (state.scene.shows_map()) {
      map_actions::seek(state, time);
    } else if (state.scene.compare) {
      state.scene.compare->time = time;
    } else {
      time = std::max(0.001F / beats, time);
      actions::seek(state, is_one_beat ? lesson.within(moment, time) : lesson.at(moment.step, time));
    }
  };
  const FilmEncoder encoder{renderer, seek, request.frames_per_second.value_or(is_gif ? 12 : 30)};
  float seconds = beats * lesson.chapter(moment.step).seconds_per_beat;
  if (renderer.context().scene.compare) seconds = kSecondsThroughTraining;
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
    // Players want even sides, and half the resolution for colour.
    encoder.encode(frames,
                   {"-vf", "crop=iw-mod(iw\\,2):ih-mod(ih\\,2):0:0,scale=out_color_matrix=bt709,format=yuv420p",
                    "-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1", "-crf", "18",
                    "-qmax", "30", "-movflags", "+faststart", "-f", "mp4"},
                   film.partial_path(), on_progress);
  }
  film.commit();
}

}  // namespace llmx
