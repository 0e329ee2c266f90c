#pragma once

#include "app/host/host.hpp"
#include "app/render/image.hpp"
#include "app/views/figures.hpp"

namespace llmx {

/// Hands frames to ffmpeg.
class FilmEncoder {
 public:
  /// `encoding` is ffmpeg's options for what it writes.
  FilmEncoder(const Host& host, PixelSize size, int frames_per_second, const std::vector<std::string>& encoding,
              const fs::path& target, std::stop_token stop);

  /// Both throw an Error if ffmpeg fails.
  void add(const Image& frame);
  void finish();

 private:
  void wait_for_end(bool took_all);

  std::unique_ptr<VideoEncoder> ffmpeg_;
  std::stop_token stop_;
};

std::vector<std::string> mp4_encoding();

}  // namespace llmx
