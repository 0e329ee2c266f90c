// What a deck keeps of a picture's file.
#include "app/drawing/picture_file.hpp"
#include "core/base/base64.hpp"
#include "core/base/json.hpp"
#include "tests/app/file_harness.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("pictures");

// The fixtures are those of pictures/, with Exif, GPS, XMP and IPTC tags, comments and thumbnails that exiftool added,
// and with bytes after their end. Every text in them starts with SECRET.
TEST_CASE("a picture loses its tags, comments and thumbnails, and keeps its pixels upright") {
  int count = 0;
  for (const auto& entry : fs::directory_iterator(fixture("tagged-pictures"))) {
    INFO(entry.path().filename().string());
    const std::string tagged = read_bytes(entry.path());
    REQUIRE(tagged.find("SECRET") != std::string::npos);
    const auto picture = read_picture(entry.path());
    CHECK(picture->bytes.find("SECRET") == std::string::npos);
    CHECK(picture->bytes.find("\xFF\xD8\xFF", 1) == std::string::npos);
    const bool is_turned = entry.path().stem() == "turned";
    CHECK((without_metadata(picture->bytes).bytes != picture->bytes) == is_turned);

    const Image& image = *picture->image;
    REQUIRE((image.width == 32 && image.height == 16));
    CHECK(to_color(image.pixels[2 * 32 + 4]).g < 0.1F);
    for (const int white : {2 * 32 + 28, 13 * 32 + 4}) CHECK(to_color(image.pixels[white]).g > 0.9F);
    const auto reopened = decode_picture("again", picture->bytes, "again");
    CHECK((reopened->bytes == picture->bytes && reopened->image->pixels == image.pixels));
    ++count;
  }
  CHECK(count == 5);
}

TEST_CASE("a comment between a JPEG's scans, and a PNG's chunk of an unknown kind, go too") {
  const std::string jpeg = read_picture(fixture("pictures/progressive.jpg"))->bytes;
  std::string commented = jpeg;
  commented.insert(commented.rfind("\xFF\xDA"), std::string("\xFF\xFE\0\x08SECRET", 10));
  CHECK(decode_picture("a", commented, "a")->bytes == jpeg);

  const std::string png = read_picture(fixture("pictures/clear.png"))->bytes;
  std::string noted = png;
  noted.insert(noted.size() - 12, std::string("\0\0\0\x06prVtSECRET1234", 18));
  CHECK(decode_picture("a", noted, "a")->bytes == png);
}

TEST_CASE("a picture that is cut short or has a wrong byte anywhere is opened or refused") {
  for (const char* name : {"tagged-pictures/turned.jpg", "tagged-pictures/turned.png"}) {
    const std::string whole = read_bytes(fixture(name));
    int refused = 0;
    for (std::size_t at = 0; at < whole.size(); ++at) {
      std::string changed = whole;
      changed[at] = '\xFF';
      for (const std::string& bytes : {whole.substr(0, at), changed}) {
        try {
          decode_picture("a", bytes, "my photo");
        } catch (const Error& error) {
          refused += std::string_view(error.what()).starts_with("my photo") ? 1 : -1'000'000;
        }
      }
    }
    CHECK(refused > 0.9 * whole.size());
  }
}

TEST_CASE_FIXTURE(FileHarness, "a deck that holds a tagged picture is saved without the tags") {
  const Json picture = {{"name", "photo.jpg"}, {"data", to_base64(read_bytes(fixture("tagged-pictures/turned.jpg")))}};
  const Json scene = {{"title", "Photo"}, {"slide", {{"kind", "picture"}, {"picture", picture}}}};
  write_atomically(
      folder / "old.json",
      Json{{"format", "llm-explorer-deck"}, {"format_version", 2}, {"title", "Talk"}, {"scenes", Json::array({scene})}}
          .dump());
  use_file(FileRequest::Kind::open, (folder / "old.json").string());
  use_file(FileRequest::Kind::save_deck, (folder / "new.json").string());
  const std::string stored =
      from_base64(read_json_file(folder / "new.json")["scenes"][0]["slide"]["picture"]["data"].get<std::string>())
          .value_or("");
  CHECK(stored.find("SECRET") == std::string::npos);
  CHECK(decode_picture("a", stored, "a")->image->width == 32);
}

TEST_SUITE_END();
