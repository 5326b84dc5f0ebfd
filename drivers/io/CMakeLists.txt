add_library(cairn_io STATIC
  entries.cpp
  hypre_ij.cpp
  layout.cpp
  matrix_market.cpp
  read.cpp
  scanner.cpp
  text_file.cpp
  write.cpp)
target_link_libraries(cairn_io PUBLIC cairn_common)
