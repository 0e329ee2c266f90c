#include "app/export/film_encoder.hpp"

namespace llmx {

FilmEncoder::FilmEncoder(const Host& host, PixelSize size, int frames_per_second,
                         const std::vector<std::string>& encoding, const fs::path& target, std::stop_token stop)
    : stop_(std::move(stop)) {
  // Without -xerror, a failed last write would go unreported.
  std::vector<std::string> arguments = {"-xerror", "-v", "error", "-y", "-f", "rawvideo", "-pix_fmt", "rgba"};
  arguments.insert(arguments.end(), {"-s", fmt::format("{}x{}", size.width, size.height), "-r",
                                     std::to_string(frames_per_second), "-i", "pipe:0"});
  arguments.insert(arguments.end(), encoding.begin(), encoding.end());
  arguments.push_back("file:" + target.string());
  ffmpeg_ = host.start_video_encoder(arguments);
}

void FilmEncoder::add(const Image& frame) {
  throw_if_cancelled(stop_);
  if (!ffmpeg_->send(std::as_bytes(std::span(frame.pixels)))) wait_for_end(false);
}

void FilmEncoder::finish() { wait_for_end(true); }

void FilmEncoder::wait_for_end(bool took_all) {
  const int status = ffmpeg_->finish(stop_);
  throw_if_cancelled(stop_);
  if (status != 0 || !took_all || ffmpeg_->errors().find("Error closing file") != std::string::npos) {
    throw Error(
        "ffmpeg could not make the film (status {}): {:.400}. Check the free disk space, and how ffmpeg is installed.",
        status, ffmpeg_->errors());
  }
}

std::vector<std::string> mp4_encoding() {
  // Players want even sides, and half the resolution for colour. From version 7.1, ffmpeg takes the colour tags from
  // the frames, and no longer from its options.
  const std::string filters =
      "crop=iw-mod(iw\\,2):ih-mod(ih\\,2):0:0,scale=out_color_matrix=bt709,format=yuv420p,"
      "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1";
  return {"-vf",  filters, "-colorspace", "bt709", "-color_primaries", "bt709",      "-color_trc", "iec61966-2-1",
          "-crf", "18",    "-qmax",       "30",    "-movflags",        "+faststart", "-f",         "mp4"};
}

}  // namespace llmx
