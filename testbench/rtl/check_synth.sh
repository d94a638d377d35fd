#!/usr/bin/env bash
# Synthesises both forms of a design for Zynq UltraScale+, fails on a latch, a loop or a signal
# without exactly one driver, and prints the size.
#   check_synth.sh fpga|vector RTL_FOLDER WORK_FOLDER
set -euo pipefail
design=$1
rtl=$2
work=$3
mkdir -p "$work"

has_slang() { [[ $("$1" -p 'help read_slang' 2>/dev/null) == *"Read SystemVerilog"* ]]; }

yosys=${YOSYS:-yosys}
if ! has_slang "$yosys"; then
  yosys=$work/conda/bin/yosys
  if [[ ! -x $yosys ]]; then
    if ! command -v micromamba >/dev/null; then
      echo "This check needs a Yosys with read_slang, such as conda-forge's; Debian's has none." >&2
      echo "Name one in YOSYS, or install micromamba so that it can be fetched." >&2
      exit 1
    fi
    micromamba create -q -y -p "$work/conda" -c conda-forge yosys
  fi
fi

# Its own coarse step, without the search for shared operators, which is very slow on this design.
coarse='techmap -map +/cmp2lut.v -map +/cmp2lcu.v -D LUT_WIDTH=6; alumacc; opt; memory -nomap; opt_clean'

# elaborate TOP ARGUMENTS [COMMANDS]
elaborate() {
  "$yosys" -q -w "Resizing cell port" -l synth.log -p "
    read_slang -F rtl/$design.f --top $1 $2 --ignore-assertions
    proc; opt_clean; check -assert
    select -assert-none t:\$*latch* t:\$sr
    ${3:-}" >&2
}

# size NAME TOP ARGUMENTS [FIRST COMMANDS]
size() {
  local synth="synth_xilinx -family xcup -top $2 -flatten -noiopad -nowidelut"
  elaborate "$2" "$3" "${4:-}
    $synth -run :coarse; $coarse; $synth -run map_memory:
    select -assert-none t:LD*
    tee -q -o size.txt stat"
  awk -v name="$1" '
    $2 ~ /^LUT[1-6]$/ { luts += $1 }
    $2 ~ /^FD/ { flops += $1 }
    $2 ~ /^DSP/ { dsps += $1 }
    $2 ~ /^RAMB/ { blocks += $1 }
    $2 ~ /^(RAM[0-9]|SRL)/ { rams += $1 }
    END {
      printf "| %s | %d | %d | %d | %d | %d |\n", name, luts, flops, dsps, rams, blocks
      exit luts == 0
    }' size.txt
}

cd "$work"
ln -sfn "$rtl" rtl
echo "| Design | LUTs | Flip-flops | DSP48E2 | LUT RAM cells | Block RAMs |"
echo "|---|---:|---:|---:|---:|---:|"
for form in 0 1; do
  if [[ $design == fpga ]]; then
    size "Int8 = $form" fpga_top "-G Int8=$form"
  else
    # The lanes are all alike, so one pair is mapped in place of all 32.
    elaborate vector_unit "-G Mlu200=$form"
    size "Two lanes, Mlu200 = $form" vector_lanes "-G Mlu200=$form -G Lanes=2"
  fi
done
if [[ $design == vector ]]; then
  size "All but the lanes" vector_unit "--blackboxed-module vector_lanes" \
    "setparam -unset Mlu200 -unset Lanes t:vector_lanes"
fi
