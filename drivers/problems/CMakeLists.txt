cairn_sources(sources)
add_library(cairn_problems STATIC ${sources})
target_link_libraries(cairn_problems PUBLIC cairn_common)
# Without fused multiply-adds, a point on the edge of a jump falls on the same side on every device.
target_compile_options(cairn_problems PRIVATE
  "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;-Xcompiler=-ffp-contract=off>"
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>")
