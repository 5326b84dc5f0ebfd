cairn_layer(cairn_c SOURCES interface.cpp option_text.cpp USES cairn_dist)
target_include_directories(cairn_c PUBLIC ../include)
