# minja, which runs chat templates. It has no limits of its own, and a template is anyone's program. So the build adds
# calls to the Budget of core/text/chat_template.cpp, and closes the places where a template could crash it.
fetch_source(minja)
file(READ ${minja}/include/minja/minja.hpp header)

function(replace old new)
  string(FIND "${header}" "${old}" found)
  if(found EQUAL -1)
    message(FATAL_ERROR "This minja lacks \"${old}\". Bring cmake/minja.cmake up to date.")
  endif()
  string(REPLACE "${old}" "${new}" header "${header}")
  set(header "${header}" PARENT_SCOPE)
endfunction()
function(after place addition)
  replace("${place}" "${place} ${addition}")
  set(header "${header}" PARENT_SCOPE)
endfunction()

# Every recursion.
foreach(place IN ITEMS "int level = 0, bool to_json = false) const {" "bool operator==(const Value & other) const {"
        "ArgumentsValue & args) const {" "parseExpression(bool allow_if_expr = true) {" "parseLogicalNot() {"
        "parseMathMulDiv() {" "bool fully = false) const {" "void render(std::ostringstream & out, const std::shared_ptr<Context> & context) const {")
  after("${place}" "const Budget::Level deeper;")
endforeach()
replace("return do_evaluate(context);" "const Budget::Level deeper; return Budget::paid(do_evaluate(context));")
after("Expression(const Location & location) : location(location) {" "Budget::count_expression();")

# Whatever can grow, or take long in one step.
after("Value(const std::string & v) : primitive_(v) {" "Budget::spend(v.size());")
after("void push_back(const Value& v) {" "Budget::paid(v);")
after("Value& at(size_t index) {" "Budget::spend(Budget::kStep);")
after("std::string to_str() const {" "Budget::paid(*this);")
after("auto print_indent = [&](int level) {" "Budget::spend(1.0 * level * indent);")
after("auto string_quote = to_json ? '\"' : '\\'';" "Budget::paid(*this);")
after("if (obj.is_array()) {" "Budget::spend(obj.size());")
after("static bool in(const Value & value, const Value & container) {" "Budget::search(value, container);")
after("auto str = obj.get<std::string>();" "for (const auto& argument : vargs.args) Budget::search(argument, obj);")
after("while (end != std::string::npos) {" "Budget::spend(Budget::kStep);")
after("start_pos += after.length();" "Budget::spend(str.size());")
replace("out << text;" "Budget::spend(text.size()); out << text;")
replace("oss << sep;" "Budget::spend(sep.size()), oss << sep;")
replace("std::string indent(args" "Budget::spend(args.get<double>(\"indent\", 0) * (text.size() + 1)); std::string indent(args")

# Containers may hold themselves, or nest deeper than a destructor can follow.
after("array_(array) {" "Budget::keep(array_);")
after("object_(object) {" "Budget::keep(object_);")
after("callable_(callable) {" "Budget::keep(object_); Budget::keep(callable_);")
after("object_ = std::move(object);" "Budget::keep(object_);")
after("array_ = array;" "Budget::keep(array_);")

# Division by zero, and reading what is not there.
replace("/ rhs.get<int64_t>()" "/ divisor(rhs.get<int64_t>())")
replace("% rhs.get<int64_t>()" "% divisor(rhs.get<int64_t>())")
replace("/ r.get<int64_t>()" "/ divisor(r.get<int64_t>())")
replace("% r.get<int64_t>()" "% divisor(r.get<int64_t>())")
replace("result += s[i];" "result += s.at(i);")
replace("for (auto& item : *array_) {" "Budget::spend(Budget::kStep * array_->size()); for (auto& item : ArrayType(*array_)) { Budget::paid(item);")
replace("auto & item = items.at(i);" "auto item = items.at(i);")
replace("auto do_eval = [&]" "auto do_eval = [this, context]")
replace("\"cycle\", Value::callable([&](const std::shared_ptr<Context> &, ArgumentsValue & args)"
        "\"cycle\", Value::callable([cycle_index](const std::shared_ptr<Context> &, ArgumentsValue & args) mutable")
replace("args.args[cycle_index]" "args.args.at(cycle_index)")
after("if (recursive) {" "throw std::runtime_error(\"Recursive loops are not implemented\");")

# std::regex recurses for each character of a match, and would search all the rest for every token.
replace("regex_search(it, end, match, regex)"
        "regex_search(it, it + std::min(end - it, Budget::kLongestToken), match, regex, std::regex_constants::match_continuous)")
replace("std::regex_replace(text, trailing_space_regex, \"\")" "strip(text, \"\", false, true)")
replace("std::regex_replace(text, leading_space_regex, \"\")" "strip(text, \"\", true, false)")

# As Jinja does: it has this test, its white space is Unicode's, and the indent before an expression stays.
after("const auto & name = t->get_name();" "if (name == \"undefined\") return l.is_null();")
after("bool left = true, bool right = true) {" "if (chars.empty()) return without_space(s, left, right);")
replace("options.lstrip_blocks && it != end" "options.lstrip_blocks && it != end && (*it)->type != TemplateToken::Type::Expression")

file(WRITE ${PROJECT_BINARY_DIR}/minja/new.hpp "${header}")
file(COPY_FILE ${PROJECT_BINARY_DIR}/minja/new.hpp ${PROJECT_BINARY_DIR}/minja/minja.hpp ONLY_IF_DIFFERENT)
