# Khronos's validators: on the SPIR-V of every variant, and on the calls of the direct Vulkan path, barriers included.
apt_install spirv-tools vulkan-validationlayers
need_scratch
GIVENS_DUMP_SPIRV=$scratch scripts/test --lib -- kernel::tests::variants_for
printf '%s\n' "$scratch"/*.spv | xargs -P "$(nproc)" -I {} sh -c 'spirv-val --target-env vulkan1.1 {} || { echo {}; false; }'

export VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation VK_LOADER_DEBUG=layer GIVENS_TUNING=vulkan.direct=1
export VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT
# shellcheck disable=SC2065 # It is a script, not the shell's `test`.
scripts/test --lib -- --nocapture backend::vulkan:: device::overlap:: with_the_default_tuning >"$scratch/log" 2>&1 ||
    { cat "$scratch/log" && false; }
grep --quiet "Insert.*VK_LAYER_KHRONOS_validation" "$scratch/log"
if grep "Validation Error" "$scratch/log"; then false; fi
