#!/bin/sh
# Installs the system libraries that Qt needs on Debian or Ubuntu; without root, it names them.
command -v apt-get >/dev/null || exit 0
wanted="libegl1 libgl1 libxkbcommon0 libdbus-1-3 libfontconfig1 fonts-dejavu-core"
if [ -n "${DISPLAY:-}" ]; then
    wanted="$wanted libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0"
fi
missing=
for package in $wanted; do
    dpkg -s "$package" 2>/dev/null | grep -q "^Status: .* installed" || missing="$missing $package"
done
/sbin/ldconfig -p | grep -q libglib-2.0 || missing="$missing libglib2.0-0" # its package's name varies
[ -n "$missing" ] || exit 0
if [ "$(id -u)" != 0 ]; then
    echo "Qt needs system libraries. Install them with: sudo apt install$missing" >&2
    exit 0
fi
echo "Installing the system libraries that Qt needs:$missing"
# shellcheck disable=SC2086 # one word per package
apt-get update -qq && apt-get install -y -qq $missing
