presil_library(util_os SOURCES files.cpp number_range.cpp output_file.cpp process.cpp
               process_tree.cpp shared_segment.cpp
                          spelling.cpp temporary_folder.cpp USES fmt::fmt)
presil_library(util_json_text SOURCES json_text.cpp PRIVATE Boost::json)
