# shellcheck shell=bash
# commands_of PAGE: prints the blocks of that page of the manual which name the calling script, as in
# "<!-- Run by testbench/regress/slurm_test.sh -->". A line that fails ends them, and so does this if
# there is none.
commands_of() {
  local page
  page=$(dirname "${BASH_SOURCE[0]}")/../../$1
  sed -n "\\|^<!-- Run by .*/${0##*/} -->|,/^\`\`\`\$/p" "$page" | grep -v '^<!--\|^```' |
    sed 's/.*/{ &\n} || exit/'
}
