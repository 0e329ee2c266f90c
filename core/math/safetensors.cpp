#include "core/math/safetensors.hpp"

#include <bit>
#include <numeric>

#include "core/base/error.hpp"
#include "core/base/json.hpp"
#include "core/math/kernels.hpp"

namespace llmx {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

constexpr std::uint64_t kHeaderLimit = 100'000'000;
constexpr std::uint64_t kLengthBytes = 8;
constexpr std::uint64_t kLargestSize = std::min<std::uint64_t>(1ULL << 50U, std::numeric_limits<Index>::max());
constexpr std::string_view kAdvice = "Copy or download it again.";

Index count_values(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), Index{1}, std::multiplies());
}

std::optional<Precision> precision_of(std::string_view dtype) {
  if (dtype == "F32") return Precision::float32;
  if (dtype == "F16") return Precision::float16;
  if (dtype == "BF16") return Precision::bfloat16;
  return std::nullopt;
}

Shape read_sizes(const Fields& entry, const char* key) {
  Shape sizes;
  for (const Json& size : entry.array(key)) {
    if (!size.is_number_unsigned() || size.get<std::uint64_t>() > kLargestSize) entry.reject(key, "a list of sizes");
    sizes.push_back(size.get<Index>());
  }
  return sizes;
}

std::string read_header(const File& file) {
  std::string start(std::min<std::uint64_t>(file.size(), 16), '\0');
  file.read(0, std::as_writable_bytes(std::span(start)));
  if (start.starts_with("version https:")) {
    throw Error("{} is a Git LFS pointer, not the weights. Run \"git lfs pull\" in its folder.", file.name());
  }
  if (start.size() < kLengthBytes)
    throw Error("{} is truncated: it has {} bytes. {}", file.name(), start.size(), kAdvice);
  std::uint64_t length = 0;
  std::memcpy(&length, start.data(), sizeof length);
  if (length > kHeaderLimit)
    throw Error("{} is not a safetensors file, or its header is damaged. {}", file.name(), kAdvice);
  if (length > file.size() - kLengthBytes) throw Error("{} is truncated inside its header. {}", file.name(), kAdvice);
  std::string header(length, '\0');
  file.read(kLengthBytes, std::as_writable_bytes(std::span(header)));
  return header;
}

}  // namespace

Index StoredTensor::size() const { return count_values(shape); }

Precision StoredTensor::precision() const {
  if (const auto known = precision_of(dtype)) return *known;
  throw Error("{}: the tensor {} is of type {}. Save the model as float32, float16 or bfloat16.", file->name(), name,
              dtype);
}

Matrix StoredTensor::read() const {
  std::vector<std::byte> bytes(size() * bytes_per_value(precision()));
  file->read(offset, bytes);
  const Index cols = shape.empty() ? 1 : shape.back();
  Matrix values(cols == 0 ? 0 : size() / cols, cols);
  if (values.size() > 0) kernels::widen(bytes.data(), precision(), {values.data(), values.data() + values.size()});
  return values;
}

TensorIndex open_safetensors(const fs::path& path) {
  const auto file = std::make_shared<const File>(path, File::Mode::read);
  const std::string text = read_header(*file);
  const Json header = parse_json(text, "The header of " + file->name());
  if (!header.is_object()) throw Error("The header of {} is damaged. {}", file->name(), kAdvice);
  const std::uint64_t data_start = kLengthBytes + text.size();

  TensorIndex index;
  std::vector<std::pair<Shape, std::string>> ranges;
  for (const auto& [name, value] : header.items()) {
    if (name == "__metadata__") continue;
    const Fields entry(value, fmt::format("The tensor {} in {}", name, file->name()));
    const Shape range = read_sizes(entry, "data_offsets");
    if (range.size() != 2 || range[0] > range[1]) entry.reject("data_offsets", "a start and an end");
    if (data_start + range[1] > file->size()) {
      throw Error("{} is truncated: it has {} bytes, but the tensor {} ends at byte {}. {}", file->name(), file->size(),
                  name, data_start + range[1], kAdvice);
    }
    StoredTensor tensor{file, name, entry.text("dtype"), read_sizes(entry, "shape"), data_start + range[0]};
    // A size of 0 would hide any others from the check on the bytes.
    double span = 1;
    for (const Index size : tensor.shape) span *= static_cast<double>(std::max<Index>(1, size));
    if (span > static_cast<double>(kLargestSize)) entry.reject("shape", "a shape that a file can hold");
    if (const auto precision = precision_of(tensor.dtype)) {
      // In floating point, where a hostile shape cannot wrap round.
      auto bytes = static_cast<double>(bytes_per_value(*precision));
      for (const Index size : tensor.shape) bytes *= static_cast<double>(size);
      if (bytes != static_cast<double>(range[1] - range[0])) {
        throw Error("{} has {} bytes, which does not fit its shape. {}", entry.source(), range[1] - range[0], kAdvice);
      }
    }
    index.emplace(name, std::move(tensor));
    if (range[0] < range[1]) ranges.emplace_back(range, name);
  }
  std::ranges::sort(ranges);
  for (std::size_t at = 1; at < ranges.size(); ++at) {
    if (ranges[at].first[0] < ranges[at - 1].first[1]) {
      throw Error("{} is damaged: the tensors {} and {} overlap. {}", file->name(), ranges[at - 1].second,
                  ranges[at].second, kAdvice);
    }
  }
  return index;
}

SafetensorsWriter::SafetensorsWriter(const fs::path& path, const Layout& layout) : file_(path) {
  OrderedJson header = {{"__metadata__", {{"format", "pt"}}}};  // which transformers looks for
  std::uint64_t end = 0;
  for (const auto& [name, shape] : layout) {
    offsets_[name] = end;
    end += count_values(shape) * sizeof(float);
    header[name] = {{"dtype", "F32"}, {"shape", shape}, {"data_offsets", {offsets_[name], end}}};
  }
  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');
  const std::uint64_t length = text.size();
  file_.write(0, std::as_bytes(std::span(&length, 1)));
  file_.write(kLengthBytes, std::as_bytes(std::span(text)));
  data_start_ = kLengthBytes + length;
}

void SafetensorsWriter::write(const std::string& name, const Matrix& values, Index first) const {
  file_.write(data_start_ + offsets_.at(name) + first * sizeof(float),
              std::as_bytes(std::span(values.data(), values.size())));
}

}  // namespace llmx
