#pragma once

#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

/// What C++20 lacks for lists.
namespace llmx {

template <class List, class Item, class Projection = std::identity>
constexpr bool contains(const List& list, const Item& item, Projection projection = {}) {
  return std::ranges::find(list, item, projection) != std::ranges::end(list);
}

/// function(item), for each item.
template <class List, class Function>
auto mapped(const List& list, Function function) {
  std::vector<std::remove_cvref_t<std::invoke_result_t<Function&, std::ranges::range_reference_t<const List>>>> results;
  results.reserve(std::ranges::size(list));
  for (const auto& item : list) results.push_back(std::invoke(function, item));
  return results;
}

template <class Item, class List = std::vector<Item>>
void append(std::vector<Item>& list, const List& more) {
  list.insert(list.end(), std::ranges::begin(more), std::ranges::end(more));
}

std::string joined(const auto& parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

/// All of it, if it is no longer.
template <class List>
auto first_few(List&& list, std::size_t most) {
  return std::span(list).first(std::min<std::size_t>(most, std::size(list)));
}

/// `count` numbers, from `first` up.
template <class Number>
std::vector<Number> numbers_from(Number first, std::size_t count) {
  std::vector<Number> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

/// The numbers below `count`, by falling merit(number). Equal ones keep their order.
template <class Number, class Merit>
std::vector<Number> ranked(Number count, Merit merit) {
  std::vector<Number> order = numbers_from<Number>(0, count);
  std::ranges::stable_sort(order, std::greater(), merit);
  return order;
}

/// What never changes is shared between threads, and between the steps of undo.
template <class Value>
std::shared_ptr<const Value> share(Value value) {
  return std::make_shared<const Value>(std::move(value));
}

}  // namespace llmx
