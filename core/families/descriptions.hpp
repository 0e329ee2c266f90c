#pragma once

#include "core/base/json.hpp"
#include "core/families/sandbox_recipe.hpp"
#include "core/model/interventions.hpp"

namespace llmx {

/// Small values as JSON, the same in every file that holds them. A field that is left out has its default.

OrderedJson describe_recipe(const sandbox::Recipe& recipe);
sandbox::Recipe read_recipe(const Fields& fields);
/// The fields of a recipe that say what it learns, and where it was stopped.
void describe_task(const sandbox::Recipe& recipe, OrderedJson& json);
void read_task(const Fields& fields, sandbox::Recipe& recipe);

OrderedJson describe_switches(const Switches& switches);
Switches read_switches(const Fields& fields);

OrderedJson describe_gains(const Gains& gains);
Gains read_gains(const Fields& owner, const char* key);

OrderedJson describe_heads(const std::vector<HeadId>& heads);
std::vector<HeadId> read_heads(const Fields& owner, const char* key);

// An absent list of sites or of edits is an empty one.
Site read_site(const Fields& owner, const char* key, const Json& name);
OrderedJson describe_sites(const std::vector<Site>& sites);
std::vector<Site> read_sites(const Fields& owner, const char* key);
OrderedJson describe_site_edits(const std::vector<Edit>& edits);
std::vector<Edit> read_site_edits(const Fields& owner, const char* key);
HeadId read_head(const Fields& owner, const char* key, const Json& name);

/// Throws an Error unless the file says that it is of this format, in a version up to `newest`.
void check_format(const Fields& file, std::string_view format, int newest);

}  // namespace llmx
