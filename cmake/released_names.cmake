# What released programs know under another name. cmake/install.cmake turns this table into headers and aliases.

# moved(OLD NEW): the header OLD is installed as one that includes NEW.
moved(core/error.hpp core/base/error.hpp)
moved(core/families/damped_checkpoint.hpp core/lab/damped_checkpoint.hpp)
moved(core/io/base64.hpp core/base/base64.hpp)
moved(core/io/checksum.hpp core/base/checksum.hpp)
moved(core/io/descriptions.hpp core/families/descriptions.hpp)
moved(core/io/file.hpp core/base/file.hpp)
moved(core/io/http.hpp core/base/http.hpp)
moved(core/io/hub.hpp core/families/hub.hpp)
moved(core/io/json.hpp core/base/json.hpp)
moved(core/io/matrix_file.hpp core/math/matrix_file.hpp)
moved(core/io/pytorch_export.hpp core/model/pytorch_export.hpp)
moved(core/io/safetensors.hpp core/math/safetensors.hpp)
moved(core/io/table.hpp core/base/table.hpp)
moved(core/io/text_file.hpp core/base/text_file.hpp)
moved(core/io/trace_file.hpp core/model/trace_file.hpp)
moved(core/lab/exam.hpp core/lab/tokenized_prompts.hpp)
moved(core/lab/record_csv.hpp core/lab/result_csv.hpp)
moved(core/lab/record_file.hpp core/lab/result_file.hpp)
moved(core/lab/surgery.hpp core/lab/head_edits.hpp)
moved(core/sandbox/recipe.hpp core/families/sandbox_recipe.hpp)
moved(core/system.hpp core/base/system.hpp)
moved(core/text/speller.hpp core/text/subword_model.hpp)
moved(core/text/utf8.hpp core/base/utf8.hpp)

# renamed(HEADER NAMESPACE OLD NEW): the installed HEADER also has the type NEW under the name OLD.
renamed(core/text/subword_model.hpp llmx Speller SubwordModel)
renamed(core/model/pass.hpp llmx Past KeyValueCache)
renamed(core/sandbox/training.hpp llmx::sandbox Exercise TrainingExample)
renamed(core/sandbox/training.hpp llmx::sandbox Regimen TrainingOptions)
renamed(core/lab/comparison.hpp llmx::lab Contest ComparisonKind)
renamed(core/lab/prompt_sets.hpp llmx::lab Reader ModelKind)
renamed(core/lab/experiment.hpp llmx::lab Subject ModelIdentity)
renamed(core/lab/experiment.hpp llmx::lab Plan ExperimentSpec)
renamed(core/lab/experiment.hpp llmx::lab Line ResultRow)
renamed(core/lab/experiment.hpp llmx::lab Record ExperimentResult)
renamed(core/lab/experiment.hpp llmx::lab RecordPtr ResultPtr)
renamed(core/lab/experiment.hpp llmx::lab RecordListener ResultListener)
renamed(core/lab/tokenized_prompts.hpp llmx::lab Exam TokenizedPrompts)
renamed(core/lab/head_edits.hpp llmx::lab Way EditMethod)
renamed(core/lab/head_edits.hpp llmx::lab Operation HeadEdit)
renamed(core/lab/head_edits.hpp llmx::lab Checkup HeadStats)

# declared(HEADER NAMESPACE CODE): for functions and constants, the installed HEADER also has CODE.
declared(core/lab/head_edits.hpp llmx::lab [[
constexpr auto kWayNames = kEditMethodNames;
inline Model operate(const Model& m, Way w, const Operation& o, const Compute& c) { return edit_head(m, w, o, c); }
inline Checkup examine(const Model& m, const std::optional<HeadId>& h, const Compute& c) { return measure_head(m, h, c); }
inline std::string describe_way(Way w, const Operation& o, const Config& c) { return describe_edit(w, o, c); }]])
