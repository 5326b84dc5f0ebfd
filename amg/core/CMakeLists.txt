cairn_layer(cairn_core SOURCES ledger.cpp USES fmt::fmt OpenMP::OpenMP_CXX)
target_include_directories(cairn_core PUBLIC ${PROJECT_SOURCE_DIR} include)
