#!/usr/bin/env bash
# Fuzzes the safetensors, config and tokenizer readers under ASan and UBSan. Needs the tools that .ci/run installs.
#   tests/fuzz/run.sh [SECONDS]   for each reader; a finding is left in build/fuzz/ as crash-…
set -euo pipefail

root=$(dirname "$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")")
env=$root/.env
fixtures=$root/tests/fixtures
mkdir -p "$root/build/fuzz"/{objects,tokenizer,config,weights}
cd "$root/build/fuzz"

compiler=("$root/.tools/ci/bin/clang" --driver-mode=g++ --no-default-config --target=x86_64-conda-linux-gnu "--gcc-toolchain=$env"
  "--sysroot=$env/x86_64-conda-linux-gnu/sysroot" -std=c++20 -O1 -gline-tables-only "-fsanitize=address,undefined,fuzzer"
  -fno-sanitize-recover=all)
sources=("$root"/core/{base/{system,file,json,text_file,utf8}.cpp,math/*.cpp,model/*.cpp,text/*.cpp}
  "$root"/core/families/{family,checkpoint,gpt2,bert,t5,llama}.cpp "$root/tests/fuzz/readers.cpp")
newest_header=$(find "$root/core" -name '*.hpp' -printf '%T@ %p\n' | sort -n | tail -1 | cut -d ' ' -f 2-)
for source in "${sources[@]}"; do
  object=objects/$(basename "$source" .cpp).o
  [[ $object -nt $source && $object -nt $newest_header ]] || printf '%s\0' "$source" -o "$object"
done | xargs -0 --no-run-if-empty -n 3 -P "$(nproc)" "${compiler[@]}" -c -I "$root" -isystem "$env/include" \
  -isystem "$env/include/eigen3" -DFMT_SHARED -DHWY_COMPILE_ONLY_STATIC '-DLLMX_VERSION=""'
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
for reader in config tokenizer weights; do
  FUZZ_FIXTURES=$fixtures/families ./fuzzer "$reader" "-max_total_time=${1:-120}" -timeout=10 2>&1 | grep -vE '^(#|")'
done
