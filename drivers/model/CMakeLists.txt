target_sources(cairn_commands PRIVATE
  calibrate_command.cpp
  cost_fit.cpp
  json_files.cpp
  machine.cpp
  outline.cpp
  predict.cpp
  predict_command.cpp
  probes.cpp
  profile.cpp
  profile_command.cpp
  sample.cpp
  search.cpp
  traffic.cpp
  trial.cpp
  tune_command.cpp
  validate_command.cpp)
if(CAIRN_CUDA)
  set_source_files_properties(probes.cpp TARGET_DIRECTORY cairn_commands PROPERTIES LANGUAGE CUDA)
endif()
