#!/usr/bin/env bash
# Fuzzes the readers of files under ASan and UBSan. Needs a build, and the tools that .ci/run installs.
#   tests/fuzz/run.sh [SECONDS [READER…]]   for each reader; a finding is left in build/fuzz/ as crash-…
set -euo pipefail

root=$(dirname "$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")")
env=$root/.env
fixtures=$root/tests/fixtures
readers=(config weights tokenizer template prompts run scan slide)
mkdir -p "$root/build/fuzz"
cd "$root/build/fuzz"
mkdir -p objects "${readers[@]}"

compiler=("$root/.tools/ci/bin/clang" --driver-mode=g++ --no-default-config --target=x86_64-conda-linux-gnu "--gcc-toolchain=$env"
  "--sysroot=$env/x86_64-conda-linux-gnu/sysroot" -std=c++20 -O1 -gline-tables-only "-fsanitize=address,undefined,fuzzer"
  -fno-sanitize-recover=all)
sources=("$root"/core/{base/{system,file,json,table,table_json,text_file,utf8}.cpp,math/*.cpp,model/*.cpp,text/*.cpp}
  "$root"/core/families/{family,checkpoint,rotation,gpt2,gpt_neox,bert,t5,llama,gemma,olmo2,phi3,qwen3_moe,modernbert}.cpp
  "$root"/core/lab/{prompts/{cells,dataset_forms,prompt_files},results/{fields,result_file},corpus/scan_file}.cpp
  "$root"/app/drawing/{markup,html,line_breaks,formulas/{parser,readable,symbols,user_text}}.cpp "$root/tests/fuzz/readers.cpp")
newest_header=$(find "$root/core" "$root/app/drawing" -name '*.hpp' -printf '%T@ %p\n' | sort -n | tail -1 | cut -d ' ' -f 2-)
for source in "${sources[@]}"; do
  object=objects/$(basename "$source" .cpp).o
  [[ $object -nt $source && $object -nt $newest_header ]] || printf '%s\0' "$source" -o "$object"
done | xargs -0 --no-run-if-empty -n 3 -P "$(nproc)" "${compiler[@]}" -c -I "$root" -isystem "$env/include" \
  -isystem "$env/include/eigen3" -isystem "$root/build/minja" -DFMT_SHARED -DHWY_COMPILE_ONLY_STATIC '-DLLMX_VERSION=""'
# The rest comes uninstrumented, from the ordinary build, whose batches hold some of these files again.
"${compiler[@]}" objects/*.o "$root/build/core/libllm-explorer-core.a" -B "$env/x86_64-conda-linux-gnu/bin" -L "$env/lib" "-Wl,-rpath,$env/lib" \
  -lfmt -lhwy -lonig -liconv -lxxhash -lutf8proc -lcurl -lcrypto -Wl,--allow-multiple-definition -o fuzzer

for model in "$fixtures"/families/*/; do
  name=$(basename "$model")
  [[ -f $model/model.safetensors ]] || continue
  { echo "config $name" && cat "$model/config.json"; } >"config/$name"
  { echo "weights $name" && cat "$model/model.safetensors"; } >"weights/$name"
  { echo tokenizer && cat "$model/tokenizer.json"; } >"tokenizer/$name"
done
for cases in "$fixtures"/tokenizers/*.json; do
  { echo tokenizer && "$root/.tools/ci/bin/python" -c 'import json, sys; print(json.dumps(json.load(sys.stdin)["tokenizer"]))' <"$cases"; } \
    >"tokenizer/$(basename "$cases")"
done
seed() { { echo "$2" && cat "$3"; } >"$1/$(basename "$3")"; }
for file in "$fixtures"/chat/*.jinja; do seed template template "$file"; done
for file in "$fixtures"/prompts/*; do seed prompts "prompts ${file##*.}" "$file"; done
rm -f sweep.json heads.json
"$root/build/llm-explorer" sweep --model "$fixtures/gpt2-tiny" --prompts "$fixtures/tiny-prompts.csv" --out sweep.json >/dev/null
head -c 300 "$root/assets/texts/sample.txt" >text.txt
"$root/build/llm-explorer" scan --model "$fixtures/gpt2-tiny" --corpus text.txt --damp 0.1=0 --out heads.json >/dev/null
seed run run sweep.json
seed run run "$fixtures/run-v1.json"
seed scan scan heads.json
seed slide slide "$root/docs/decks.md"

(($# > 1)) && readers=("${@:2}")
for reader in "${readers[@]}"; do
  FUZZ_FIXTURES=$fixtures/families ./fuzzer "$reader" "-max_total_time=${1:-120}" -timeout=10 2>&1 | grep -vE '^(#|")'
done
