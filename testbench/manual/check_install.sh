#!/usr/bin/env bash
# Proves the README and docs/install.md on fresh Debian 12 systems, which debootstrap makes. It needs
# root and the network, and takes this checkout's last commit. The systems get this one's apt settings.
#   1. An ordinary user clones presil, runs the README's commands, and installs it both ways.
#   2. With the checkout removed, and again on a system that has only the package, the user runs a
#      driver, a kernel, a design of their own, a suite and a CMake project.
set -euo pipefail
if [[ ${1:-} != inside ]]; then
  ((EUID == 0)) || { echo "check install: debootstrap needs root" >&2 && exit 1; }
  command -v debootstrap >/dev/null || apt-get install -y -qq debootstrap
  top=$(mktemp -d)
  trap 'rm -rf --one-file-system "$top"' EXIT
  unshare --mount --pid --fork --kill-child "$0" inside "$top"
  exit
fi
top=$2
checkout=$(realpath "$(dirname "$0")/../..")
# shellcheck source=testbench/support/commands_of.sh
. "$checkout/testbench/support/commands_of.sh"

make_system() {
  local mirror
  # shellcheck disable=SC2016 # apt expands these
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Release: bookworm' | sed -n 1p)
  debootstrap --variant=minbase --include=ca-certificates,git,sudo bookworm "$top/builder" \
    ${mirror:+"$mirror"} >/dev/null
  if [[ -n $mirror ]]; then
    rm "$top/builder/etc/apt/sources.list"
    cp -a /etc/apt "$top/builder/etc"
  fi
  cp /etc/hosts "$top/builder/etc"
  chroot "$top/builder" useradd --create-home user
  echo 'user ALL=(ALL) NOPASSWD:ALL' >"$top/builder/etc/sudoers.d/user"
  echo 'APT::Get::Assume-Yes "true";' >"$top/builder/etc/apt/apt.conf.d/99yes"
  printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$top/builder/usr/sbin/policy-rc.d"
  cp -a "$top/builder" "$top/clean"
  for system in builder clean; do
    mount -t proc proc "$top/$system/proc"
    mount --rbind /dev "$top/$system/dev"
  done
}

# as_user SYSTEM COMMANDS
as_user() {
  chroot --userspec=user:user "$top/$1" env -i -C /home/user HOME=/home/user \
    PATH=/usr/local/bin:/usr/bin:/bin bash -exc "$2" </dev/null
}

# shellcheck disable=SC2016 # the user's shell expands these
readonly tasks='
  cp -r "$(presil --home)/examples" "my work"
  cd "my work"
  presil run --board v1 -- ./residual_add
  presil run --board v1 -- ./missing_flush 2>&1 | grep "main at .*missing_flush.cpp:19"
  presil cc scale.mlu -o app
  ./app >values
  grep -x 102.3 values
  presil rtl copy "my rtl"
  presil rtl build "my rtl" -o my.so
  printf "%s\n" "boards = \"v2\"" "engines = \"lockstep\"" "[[test]]" "name = \"driver\"" \
    "program = [\"./sines-v2\"]" > suite.toml
  presil regress suite.toml --update
  presil regress suite.toml --rtl my.so
  cmake -B out
  cmake --build out
  ctest --test-dir out
  cd ..
  rm -r "my work"'

make_system
git clone --quiet --bare --no-hardlinks "$checkout" "$top/builder/home/user/presil.git"
chroot "$top/builder" chown -R user: /home/user
as_user builder "git clone file:///home/user/presil.git 'a checkout'; cd 'a checkout'
  $(commands_of README.md)
  $(commands_of docs/install.md)
  cp build/presil_*.deb ..; cd ..; rm -rf 'a checkout' presil.git"
echo "== From cmake --install, moved"
as_user builder "sudo apt-get remove presil; mv .local 'my tools'; PATH=\"\$HOME/my tools/bin:\$PATH\"; $tasks"
echo "== From the package, on a system that has never built presil"
cp "$top"/builder/home/user/presil_*.deb "$top/clean/home/user"
as_user clean "sudo apt-get update -qq; sudo apt-get install -qq ./presil_*.deb >/dev/null; $tasks"
echo "check install: passed"
