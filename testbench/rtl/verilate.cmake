# Verilates presil's RTL for the benchmark's baselines, as `presil rtl build` does, and gathers the
# result in one file.  cmake -D VERILATOR= -D MODE=cc|sc -D NAME= -D LIST= -D FOLDER= -D MORE=
# -P this
file(REMOVE_RECURSE "${FOLDER}")
execute_process(COMMAND "${VERILATOR}" --${MODE} --prefix ${NAME} --Mdir "${FOLDER}" -O3 --assert
                        --x-assign unique --x-initial unique --output-split 0 ${MORE} -F "${LIST}"
                COMMAND_ERROR_IS_FATAL ANY)
file(GLOB parts RELATIVE "${FOLDER}" "${FOLDER}/*.cpp")
list(TRANSFORM parts REPLACE "(.+)" "#include \"\\1\"\n")
file(WRITE "${FOLDER}/all.cc" ${parts})
